/** Renders one Application's sources as Argo CD's repository server does, and tells whether the change reaches them. */
import { own, valuesAt, type Dictionary, type KubeObject } from '../model/object.ts';
import type { Clone, Revision } from './git/clone.ts';
import type { Manifest } from './manifests.ts';
import type { Programs } from './programs.ts';
import type { BuildEnvironment, Capabilities } from './sources/build-environment.ts';
import type { Charts } from './sources/charts.ts';
import { planDirectory } from './sources/directory.ts';
import { planHelm, type References } from './sources/helm.ts';
import { Inputs } from './sources/inputs.ts';
import { KUSTOMIZATION_NAMES } from './sources/kustomization.ts';
import { planKustomize } from './sources/kustomize.ts';
import {
  NO_HELM_OPTIONS,
  NO_KUSTOMIZE_OPTIONS,
  specOf,
  withOverrides,
  type ApplicationSource,
  type Spec,
} from './spec.ts';
import { joined, Tree } from './tree.ts';
import { asUnknown, Unrenderable } from './unrenderable.ts';
import { fixedFolder } from './wildcard.ts';
import { firstDocument } from './yaml.ts';
import { trackingNameOf } from '../argocd/application.ts';

const GENERATE_PATHS = 'argocd.argoproj.io/manifest-generate-paths';

export interface Context extends Capabilities {
  readonly clone: Clone;
  readonly programs: Programs;
  readonly charts: Charts;
  readonly settings: Dictionary;
  readonly argoCdNamespace: string;
}

type SourceType = 'helm' | 'kustomize' | 'directory' | 'plugin';

interface Plan {
  /** What it reads in its own repository, and in those that it refers to. */
  readonly inputs: readonly Inputs[];
  readonly usesRevision: boolean;
  readonly render: () => Manifest[] | Promise<Manifest[]>;
}

export function sourcesOf({ source, sources, sourceHydrator }: Spec): ApplicationSource[] {
  if (sourceHydrator) return [sourceHydrator.drySource];
  return sources ?? (source ? [source] : []);
}

/** Without a type in the spec, the files decide, and a kustomization wins over a chart. */
function typeOf(
  source: ApplicationSource,
  inputs: Inputs,
  folder: string,
  wasPlugin: boolean,
  settings: Dictionary,
): SourceType {
  const enabled = (type: SourceType): boolean => own(settings, `${type}.enable`) !== 'false';
  const [named, second] = (['helm', 'kustomize', 'directory', 'plugin'] as const).filter((type) => source[type]);
  if (second) inputs.refuse(`A source cannot have both ${named} and ${second}.`);
  if (named) return enabled(named) ? named : 'directory';
  if (wasPlugin) return 'plugin';
  const has = (name: string): boolean => inputs.add(joined(folder, name), false).type === 'file';
  if (KUSTOMIZATION_NAMES.filter(has).length > 0 && enabled('kustomize')) return 'kustomize';
  return has('Chart.yaml') && enabled('helm') ? 'helm' : 'directory';
}

export class ApplicationRenderer {
  private readonly spec: Spec;
  private readonly sources: readonly ApplicationSource[];

  constructor(
    private readonly application: KubeObject,
    private readonly context: Context,
  ) {
    this.spec = specOf(application);
    this.sources = sourcesOf(this.spec);
  }

  /** Whether the change to the files may change the manifests. It downloads nothing, and in doubt says yes. */
  async isReached(): Promise<boolean> {
    const { clone } = this.context;
    if (!this.sources.some((source) => this.followsChange(source))) return false;
    if (!clone.touches('')) return false;
    try {
      for (const source of this.sources.filter((one) => this.hasManifests(one))) {
        const own = this.followsChange(source);
        if (!own && !this.referredTo(source).some((other) => this.followsChange(other))) continue;
        // Of a source that is elsewhere, only the files that it takes from the clone can change.
        const plan = await this.plan(
          source,
          own ? await clone.revision(source.repoURL, source.targetRevision) : undefined,
        );
        if (plan.usesRevision || plan.inputs.slice(own ? 0 : 1).some((inputs) => this.isTouched(inputs, source)))
          return true;
      }
      return false;
    } catch (error) {
      return Boolean(asUnknown(error));
    }
  }

  /** The manifests of all sources in their order. Of two for one object, Argo CD applies the later. */
  async render(): Promise<Manifest[]> {
    const { clone, charts } = this.context;
    if (this.sources.length === 0) throw new Unrenderable('It has no source.');
    const manifests: Manifest[][] = [];
    for (const source of this.sources.filter((one) => this.hasManifests(one))) {
      const { repoURL, chart, targetRevision } = source;
      const revision = chart
        ? { tree: await charts.pull(repoURL, chart, targetRevision), commit: targetRevision }
        : await clone.revision(repoURL, targetRevision);
      const plan = await this.plan(source, revision);
      for (const inputs of plan.inputs) inputs.throwIfRefused();
      manifests.push(await plan.render());
    }
    return manifests.flat();
  }

  /** Whether the working tree has no folder for one of its sources. Argo CD then refuses to sync it. */
  lacksFolder(): boolean {
    const { tree } = this.context.clone.working;
    const isMissing = (source: ApplicationSource): boolean =>
      this.followsChange(source) && tree.resolve(joined(source.path)).type === 'missing';
    return !this.spec.sourceHydrator && this.sources.some(isMissing);
  }

  private followsChange({ repoURL, targetRevision, chart }: ApplicationSource): boolean {
    return !chart && this.context.clone.isFollowedBy(repoURL, targetRevision);
  }

  private hasManifests({ path, chart, repoURL }: ApplicationSource): boolean {
    return !this.spec.sources || Boolean(path || chart) || repoURL.startsWith('oci://');
  }

  private referredTo({ helm = NO_HELM_OPTIONS }: ApplicationSource): ApplicationSource[] {
    const files = [...helm.valueFiles, ...helm.fileParameters.map(({ path }) => path)];
    return this.sources.filter(({ ref }) => ref && files.some((file) => file.startsWith(`$${ref}/`)));
  }

  /** A plugin or Jsonnet may read any file, unless the Application says which ones matter. */
  private isTouched({ watched, remotes, unbounded }: Inputs, source: ApplicationSource): boolean {
    const { clone } = this.context;
    const declared = own(this.application.metadata.annotations, GENERATE_PATHS)?.split(';').filter(Boolean);
    const rooted = (path: string): string => fixedFolder(joined(path.startsWith('/') ? '' : source.path, path));
    const bounds = declared?.length ? [source.path, ...declared.map((path) => rooted(path.trim()))] : [''];
    const paths = [...watched, ...(unbounded ? bounds.map((path) => joined(path)) : [])];
    return paths.some((path) => clone.touches(path)) || remotes.some((url) => clone.mayServe(url));
  }

  private async plan(given: ApplicationSource, revision: Revision | undefined): Promise<Plan> {
    const inputs = new Inputs(revision?.tree ?? new Tree('', []));
    const env = this.environment(given, revision?.commit ?? '');
    if (given.path.startsWith('/')) inputs.refuse(`The path ${given.path} must not start with a slash.`);
    const located = inputs.locate(given.chart || !revision ? '' : joined(given.path));
    if (located.type === 'file') {
      inputs.add(located.path);
      inputs.refuse(`${given.path} is not a folder.`);
    }
    if (located.type !== 'folder') return { inputs: [inputs], usesRevision: false, render: () => [] };
    // Argo CD does not follow such a link when it looks for files, but its renderers do.
    if (located.links.includes(joined(given.path)) && !given.helm && !given.kustomize)
      inputs.refuse(`${given.path} is a symbolic link, in which Argo CD finds no manifests.`);
    const folder = located.path;

    let source = given;
    for (const name of ['.argocd-source.yaml', `.argocd-source-${env.variables.ARGOCD_APP_NAME}.yaml`]) {
      const { type, path } = inputs.add(joined(folder, name), false);
      if (type === 'file') source = withOverrides(source, firstDocument(inputs.tree.text(path), path), path);
    }
    const referenced = new Map<string, Inputs>();
    for (const { ref, repoURL, targetRevision } of this.referredTo(source))
      referenced.set(`$${ref}`, new Inputs((await this.context.clone.revision(repoURL, targetRevision)).tree));
    if (this.spec.sourceHydrator)
      inputs.refuse('Its manifests come from the source hydrator, which Kinship does not run.');

    const type = typeOf(source, inputs, folder, this.wasPlugin(given), env.settings);
    return {
      inputs: [inputs, ...referenced.values()],
      usesRevision: revision !== undefined && JSON.stringify(source).includes('ARGOCD_APP_REVISION'),
      render: planSource(type, source, inputs, folder, (name) => referenced.get(name), env),
    };
  }

  /** A plugin can claim a folder by its files, which only the Application's status shows. */
  private wasPlugin(source: ApplicationSource): boolean {
    const types = valuesAt(this.application, ['status', this.spec.sources ? 'sourceTypes' : 'sourceType']);
    return types.length === this.sources.length
      ? types[this.sources.indexOf(source)] === 'Plugin'
      : types.includes('Plugin');
  }

  private environment(source: ApplicationSource, commit: string): BuildEnvironment {
    const { name, namespace = '' } = this.application.metadata;
    const variables = {
      ARGOCD_APP_NAME: trackingNameOf({ namespace, name, controllerNamespace: this.context.argoCdNamespace }),
      ARGOCD_APP_NAMESPACE: this.spec.destination.namespace,
      ARGOCD_APP_PROJECT_NAME: this.spec.project,
      ARGOCD_APP_REVISION: commit,
      ARGOCD_APP_REVISION_SHORT: commit.slice(0, 7),
      ARGOCD_APP_REVISION_SHORT_8: commit.slice(0, 8),
      ARGOCD_APP_SOURCE_REPO_URL: source.repoURL,
      ARGOCD_APP_SOURCE_PATH: source.path,
      ARGOCD_APP_SOURCE_TARGET_REVISION: source.targetRevision,
    };
    return { ...this.context, name, namespace: this.spec.destination.namespace, variables };
  }
}

function planSource(
  type: SourceType,
  source: ApplicationSource,
  inputs: Inputs,
  folder: string,
  references: References,
  env: BuildEnvironment,
): Plan['render'] {
  switch (type) {
    case 'helm':
      return planHelm(inputs, folder, source.helm ?? NO_HELM_OPTIONS, references, env);
    case 'kustomize':
      return planKustomize(inputs, folder, source.kustomize ?? NO_KUSTOMIZE_OPTIONS, env);
    case 'directory':
      return planDirectory(inputs, folder, source.directory);
    case 'plugin':
      inputs.refuseProgram('A config management plugin renders it, and Kinship runs none.');
      return () => [];
  }
}
