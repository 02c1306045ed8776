/** Finds every file that a kustomization reads, and refuses what would make Kustomize fetch or run something. */
import { posix } from 'node:path';
import { isRecord } from '../../model/object.ts';
import { joined } from '../tree.ts';
import { documentsIn, fieldName, fieldsAt, firstDocument, textsAt } from '../yaml.ts';
import type { Inputs } from './inputs.ts';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

/** Kustomize takes these for URLs, even where a folder of that name exists. */
const REMOTE = /^([a-z][a-z\d+.-]*:|[^/]*@|github\.com[/:])/i;
const BASE_FIELDS = ['resources', 'bases', 'components'];
const PLUGIN_FIELDS = ['generators', 'transformers', 'validators'];
const FILE_FIELDS = [
  'crds',
  'configurations',
  'openapi.path',
  'patches.path',
  'patchesJson6902.path',
  'replacements.path',
];
const KNOWN_FIELDS = new Set(
  [
    ...[...BASE_FIELDS, ...PLUGIN_FIELDS, ...FILE_FIELDS].map((path) => path.replace(/\..*/, '')),
    ...['apiVersion', 'kind', 'metadata', 'namePrefix', 'nameSuffix', 'namespace', 'commonLabels', 'labels'],
    ...['commonAnnotations', 'patchesStrategicMerge', 'images', 'imageTags', 'replicas', 'vars', 'sortOptions'],
    ...['configMapGenerator', 'secretGenerator', 'generatorOptions', 'buildMetadata', 'helmGlobals', 'helmCharts'],
  ].map(fieldName),
);

/** A chart that Kustomize would download into `folder`. */
export interface WantedChart {
  readonly repository: string;
  readonly name: string;
  readonly version: string;
  readonly folder: string;
}

export class Kustomizations {
  /** Each kustomization as it was read and checked, by its path. */
  readonly files = new Map<string, Record<string, unknown>>();
  readonly charts: WantedChart[] = [];
  usesHelm = false;
  private readonly visited = new Set<string>();

  constructor(private readonly inputs: Inputs) {}

  /**
   * Returns the path of the folder's kustomization.
   * @param user The folder of the kustomization that takes this one's resources as its generators or transformers.
   */
  addFolder(folder: string, user?: string): string | undefined {
    const found = KUSTOMIZATION_NAMES.map((name) => this.inputs.add(joined(folder, name), false));
    const files = found.filter(({ type }) => type === 'file').map(({ path }) => path);
    if (files.length !== 1) this.inputs.refuse(`The folder ${folder || '.'} must have exactly one kustomization.`);
    const [file] = files;
    if (file === undefined || this.visited.has(JSON.stringify([folder, user]))) return file;
    this.visited.add(JSON.stringify([folder, user]));
    const content = firstDocument(this.inputs.tree.text(file), file) ?? {};
    if (!isRecord(content)) this.inputs.refuse(`${file} is not a kustomization.`);
    else {
      this.files.set(file, content);
      if (user === undefined) this.addFields(folder, content);
      else this.addPluginList(folder, content, user);
    }
    return file;
  }

  addFields(folder: string, content: Record<string, unknown>): void {
    const strange = Object.keys(content).find((key) => !KNOWN_FIELDS.has(fieldName(key)));
    if (strange)
      this.inputs.refuseProgram(
        `The kustomization in ${folder || '.'} has a field that Kinship does not know: ${strange}.`,
      );
    for (const base of BASE_FIELDS.flatMap((field) => textsAt(content, field))) {
      const path = this.pathOf(folder, base);
      const resolved = path === undefined ? undefined : this.inputs.locate(path);
      if (resolved?.type === 'folder') this.addFolder(resolved.path);
      if (resolved?.type === 'file') this.inputs.add(resolved.path);
    }
    this.addFiles(
      folder,
      FILE_FIELDS.flatMap((path) => textsAt(content, ...path.split('.'))),
    );
    this.addPatches(folder, textsAt(content, 'patchesStrategicMerge'));
    this.addGenerated(folder, [...fieldsAt(content, 'configMapGenerator'), ...fieldsAt(content, 'secretGenerator')]);
    for (const entry of PLUGIN_FIELDS.flatMap((field) => textsAt(content, field))) this.addPlugins(folder, entry);
    for (const chart of fieldsAt(content, 'helmCharts')) this.addChart(folder, chart, fieldsAt(content, 'helmGlobals'));
  }

  private pathOf(folder: string, entry: string): string | undefined {
    if (!REMOTE.test(entry) && !posix.isAbsolute(entry)) return joined(folder, entry);
    this.inputs.refuseRemote(entry);
    return undefined;
  }

  private addFiles(folder: string, entries: readonly string[]): void {
    for (const path of entries.map((entry) => this.pathOf(folder, entry)))
      if (path !== undefined) this.inputs.add(path);
  }

  private addPatches(folder: string, entries: readonly string[]): void {
    this.addFiles(
      folder,
      entries.filter((entry) => !this.isInline(folder, entry)),
    );
  }

  /** Kustomize tries as a path what it cannot read as an object, so inline text must be harmless as a path too. */
  private isInline(folder: string, entry: string): boolean {
    if (!/\n|: |^\s*\{/.test(entry)) return false;
    if (
      /^(\/|(https?|ssh|file|git):|[\w-]+@|github\.com)/i.test(entry) ||
      this.inputs.tree.resolve(joined(folder, entry)).type !== 'missing'
    )
      this.inputs.refuse(`An inline entry of the kustomization in ${folder || '.'} could be taken for a path.`);
    return true;
  }

  private addGenerated(folder: string, generators: unknown): void {
    const files = textsAt(generators, 'files').map((entry) => entry.replace(/^[^=]*=/, ''));
    this.addFiles(folder, [...files, ...textsAt(generators, 'envs'), ...textsAt(generators, 'env')]);
  }

  /** A kustomization that changed the configurations could put any path into them after they were checked. */
  private addPluginList(folder: string, content: Record<string, unknown>, user: string): void {
    if (Object.keys(content).some((key) => !['apiVersion', 'kind', 'resources'].includes(key)))
      this.inputs.refuseProgram(
        `The kustomization in ${folder || '.'} builds transformers, which Kinship cannot check.`,
      );
    for (const entry of textsAt(content, 'resources')) this.addPlugins(folder, entry, user);
  }

  /** The paths in a configuration start from the kustomization that uses it. */
  private addPlugins(folder: string, entry: string, user = folder): void {
    if (this.isInline(folder, entry))
      return this.addConfigurations(user, Buffer.from(entry), `the kustomization in ${folder || '.'}`);
    const path = this.pathOf(folder, entry);
    const resolved = path === undefined ? undefined : this.inputs.locate(path);
    if (resolved?.type === 'folder') this.addFolder(resolved.path, user);
    if (resolved?.type !== 'file') return;
    this.inputs.add(resolved.path);
    this.addConfigurations(user, this.inputs.tree.text(resolved.path), resolved.path);
  }

  private addConfigurations(folder: string, text: Buffer, name: string): void {
    for (const plugin of documentsIn(text, name)) {
      const builtIn = isRecord(plugin) && plugin.apiVersion === 'builtin' && !/Helm|List$/.test(String(plugin.kind));
      if (!builtIn) this.inputs.refuseProgram(`A Kustomize plugin is configured in ${name}, and Kinship runs none.`);
      const paths = [['path'], ['targetFilePath'], ['replacements', 'path']].flatMap((path) =>
        textsAt(plugin, ...path),
      );
      this.addFiles(folder, paths);
      this.addPatches(folder, textsAt(plugin, 'paths'));
      this.addGenerated(folder, plugin);
    }
  }

  private addChart(folder: string, chart: unknown, globals: unknown): void {
    this.usesHelm = true;
    const [names, versions, repositories] = [textsAt(chart, 'name'), textsAt(chart, 'version'), textsAt(chart, 'repo')];
    const [homes, releases] = [textsAt(globals, 'chartHome'), textsAt(chart, 'releaseName')];
    // Kustomize puts these into paths and into Helm's arguments. With a home of its own, Helm would load plugins.
    const plain = [...names, ...versions, ...releases].every((word) => /^\w[\w.+-]*$/.test(word));
    const once = [names, versions, repositories, homes].every((texts) => texts.length < 2);
    if (
      !plain ||
      !once ||
      textsAt(globals, 'configHome').length > 0 ||
      textsAt(chart, 'nameTemplate').join().includes('{{')
    )
      return this.inputs.refuseProgram(
        `The kustomization in ${folder || '.'} gives Helm settings that Kinship does not pass on.`,
      );
    this.addFiles(folder, [...textsAt(chart, 'valuesFile'), ...textsAt(chart, 'additionalValuesFiles')]);
    const [[name = ''], [version = ''], [repository]] = [names, versions, repositories];
    const home = this.pathOf(folder, homes[0] ?? 'charts');
    if (home === undefined) return;
    const path = joined(home, repository && version ? `${name}-${version}` : '', name);
    const resolved = this.inputs.add(path, !repository);
    if (repository && resolved.type === 'missing') this.charts.push({ repository, name, version, folder: path });
  }
}
