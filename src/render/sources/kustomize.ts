/** Runs `kustomize edit` and `kustomize build` as Argo CD does, on a copy of the files that they need. */
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { own, type Dictionary } from '../../model/object.ts';
import { manifestsIn, type Manifest } from '../manifests.ts';
import type { Programs } from '../programs.ts';
import type { KustomizeOptions } from '../spec.ts';
import { joined } from '../tree.ts';
import { Unrenderable } from '../unrenderable.ts';
import { capabilitiesFor, substituted, type BuildEnvironment } from './build-environment.ts';
import type { Inputs } from './inputs.ts';
import { Kustomizations } from './kustomization.ts';

/** The other options of `kustomize build` enable plugins or name files and programs, and are left out. */
const HARMLESS_OPTIONS =
  /(?<=^|\s)--(?:(?:load[-_]restrictor|reorder)[=\s]+\w+|enable-(?:helm|managedby-label)(?:=\w+)?)(?=\s|$)/g;

function editsFor(options: KustomizeOptions, components: readonly string[], env: BuildEnvironment): string[][] {
  const edit = (command: string, values: readonly string[], flags: Record<string, boolean> = {}): string[][] =>
    values.some(Boolean)
      ? [['edit', ...command.split(' '), ...Object.keys(flags).filter((flag) => flags[flag]), '--', ...values]]
      : [];
  const pairs = (dictionary: Dictionary, substitute: boolean): string[] =>
    Object.entries(dictionary).map(([key, value]) => `${key}:${substitute ? substituted(value, env) : value}`);
  return [
    ...edit('set nameprefix', [options.namePrefix]),
    ...edit('set namesuffix', [options.nameSuffix]),
    ...edit(
      'set image',
      options.images.map((image) => substituted(image, env)),
    ),
    ...edit(
      'set replicas',
      options.replicas.map(({ name, count }) => `${name}=${count}`),
    ),
    ...edit('add label', pairs(options.commonLabels, true), {
      '--force': options.forceCommonLabels,
      '--without-selector': options.labelWithoutSelector,
      '--include-templates': options.labelIncludeTemplates,
    }),
    ...edit('add annotation', pairs(options.commonAnnotations, options.commonAnnotationsEnvsubst), {
      '--force': options.forceCommonAnnotations,
    }),
    ...edit('set namespace', [options.namespace]),
    ...edit('add component', components),
  ];
}

/** Kustomize calls this in place of Helm, which may then neither download nor follow the references of a schema. */
function writeHelmCommand(programs: Programs, path: string): void {
  const script = `#!${process.execPath}
const args = process.argv.slice(2);
if (args[0] === 'template') args.push('--skip-schema-validation');
else if (args[0] !== 'version') process.exit(1);
const options = { stdio: 'inherit', timeout: ${programs.seconds * 1000}, killSignal: 'SIGKILL' };
process.exit(require('node:child_process').spawnSync(${JSON.stringify(programs.pathOf('helm'))}, args, options).status ?? 1);
`;
  writeFileSync(path, script, { mode: 0o700 });
}

function buildFlags(options: KustomizeOptions, usesHelm: boolean, scratch: string, env: BuildEnvironment): string[] {
  const configured = own(env.settings, 'kustomize.buildOptions') ?? '';
  const flags = (configured.match(HARMLESS_OPTIONS) ?? []).map((flag) => flag.replace(/[=\s]+/, '='));
  if (!usesHelm) return flags.filter((flag) => !flag.startsWith('--enable-helm'));
  if (configured.includes('--helm-command'))
    throw new Unrenderable('kustomize.buildOptions in argocd-cm names a Helm command, which Kinship does not run.');
  const { kubeVersion, apiVersions } = capabilitiesFor(options, env);
  const command = join(scratch, 'helm.cjs');
  writeHelmCommand(env.programs, command);
  const apis = apiVersions.map((version) => `--helm-api-versions=${version}`);
  return [...flags, `--helm-command=${command}`, `--helm-kube-version=${kubeVersion}`, ...apis];
}

/** Finds the inputs, and returns the function that renders them. */
export function planKustomize(
  inputs: Inputs,
  folder: string,
  options: KustomizeOptions,
  env: BuildEnvironment,
): () => Promise<Manifest[]> {
  const found = new Kustomizations(inputs);
  const top = found.addFolder(folder);
  const components = options.components.filter(
    (path) => !options.ignoreMissingComponents || inputs.locate(joined(folder, path), false).type !== 'missing',
  );
  found.addFields(folder, { components, patches: options.patches });
  return async () => {
    const { programs, charts } = env;
    const scratch = programs.newFolder();
    const root = join(scratch, 'repository');
    inputs.copyTo(root);
    // Kustomize must read the paths that were checked, even where two YAML parsers would disagree.
    for (const [path, content] of found.files) {
      const patches = path === top && options.patches.length > 0 && [content.patches ?? [], options.patches].flat();
      writeFileSync(join(root, path), JSON.stringify(patches ? { ...content, patches } : content));
    }
    try {
      const flags = buildFlags(options, found.usesHelm, scratch, env);
      for (const chart of found.charts) {
        const { root: pulled } = await charts.pull(chart.repository, chart.name, chart.version);
        mkdirSync(join(root, chart.folder), { recursive: true });
        cpSync(pulled, join(root, chart.folder), { recursive: true });
      }
      const isolated = programs.isolated();
      for (const args of editsFor(options, components, env))
        await programs.output('kustomize', args, join(root, folder), isolated);
      const output = await programs.output('kustomize', ['build', join(root, folder), ...flags], root, isolated);
      return manifestsIn(output, "Kustomize's output");
    } finally {
      rmSync(scratch, { recursive: true });
    }
  };
}
