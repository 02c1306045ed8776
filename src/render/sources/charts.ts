/** Downloads charts and their dependencies, and only from repositories that were in use before the change. */
import { copyFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Environment, Programs } from '../programs.ts';
import { joined, Tree } from '../tree.ts';
import { Unrenderable } from '../unrenderable.ts';
import { firstDocument, textsAt } from '../yaml.ts';
import type { Inputs } from './inputs.ts';

const DEPENDENCY_FILES = ['Chart.yaml', 'Chart.lock', 'requirements.yaml', 'requirements.lock'];
const CHART_NAME = /^\w[\w.-]*(\/\w[\w.-]*)*$/;
const NETWORK_VARIABLES = /^((https?|no)_proxy|SSL_CERT_(FILE|DIR))$/i;

export interface ChartOptions {
  /** Chart repositories that may be used although neither a live Application nor the base branch names them. */
  readonly chartRepositories?: readonly string[];
  /** Download nothing. */
  readonly offline?: boolean;
}

export interface Dependencies {
  /** The parsed files that name them, by their names in the chart. */
  readonly files: ReadonlyMap<string, unknown>;
  readonly repositories: readonly string[];
}

/** Takes a chart, and the charts that it depends on through `file://`, as inputs. */
export function addChart(inputs: Inputs, folder: string): Dependencies {
  inputs.add(folder);
  const names = DEPENDENCY_FILES.filter((name) => inputs.tree.resolve(joined(folder, name)).type === 'file');
  const read = (path: string): unknown => firstDocument(inputs.tree.text(path), path);
  const files = new Map(names.map((name) => [name, read(joined(folder, name))]));
  const repositories = new Set<string>();
  for (const repository of textsAt([...files.values()], 'dependencies', 'repository')) {
    const local = /^file:\/\/(.*)/s.exec(repository)?.[1];
    const inside =
      local !== undefined && !posix.isAbsolute(local) && inputs.tree.resolve(joined(folder, local)).type !== 'outside';
    // A place outside does no harm as long as `charts/` has the dependency, as it does in a packaged chart.
    if (inside) inputs.add(joined(folder, local), false);
    else repositories.add(repository);
  }
  return { files, repositories: [...repositories] };
}

/** Argo CD writes an OCI registry without its scheme. */
function normalized(repository: string): string {
  return (repository.includes('://') ? repository : `oci://${repository}`).replace(/\/+$/, '');
}

export class Charts {
  private readonly pulled = new Map<string, Promise<Tree>>();
  private readonly built = new Map<string, Promise<string>>();
  private known?: Promise<Set<string>>;

  /** @param inUse Finds the chart repositories of the live Applications and of the base branch. */
  constructor(
    private readonly programs: Programs,
    private readonly inUse: () => Promise<readonly string[]>,
    private readonly options: ChartOptions,
  ) {}

  /** The files of a chart, which is downloaded once however many Applications use it. */
  pull(repository: string, chart: string, version: string): Promise<Tree> {
    const key = JSON.stringify([repository, chart, version]);
    const pulled = this.pulled.get(key) ?? this.download(normalized(repository), chart, version);
    this.pulled.set(key, pulled);
    return pulled;
  }

  /** Fills `charts/` in a copy of the chart at this path of the tree. Later copies get the files of the first. */
  async buildDependencies(tree: Tree, path: string, copy: string, dependencies: Dependencies): Promise<void> {
    const key = join(tree.root, path);
    const built = this.built.get(key) ?? this.build(copy, dependencies);
    this.built.set(key, built);
    const [archives, folder] = [await built, join(copy, 'charts')];
    mkdirSync(folder, { recursive: true });
    // Helm removes the archives that the dependencies no longer name.
    for (const name of readdirSync(folder)) if (name.endsWith('.tgz')) rmSync(join(folder, name), { recursive: true });
    for (const name of readdirSync(archives)) copyFileSync(join(archives, name), join(folder, name));
  }

  private async build(copy: string, { files, repositories }: Dependencies): Promise<string> {
    for (const repository of repositories) {
      if (!repository.includes('://'))
        throw new Unrenderable(`The chart names the repository ${repository}, whose address only Argo CD knows.`);
      if (repository.startsWith('file:'))
        throw new Unrenderable(`It reads ${repository}, and Kinship reads nothing outside the clone.`);
      await this.permit(repository);
    }
    const odd = textsAt([...files.values()], 'dependencies', 'name').find((name) => !CHART_NAME.test(name));
    if (odd) throw new Unrenderable(`${odd} is not the name of a chart.`);
    // Helm must read the addresses that were checked, even where two YAML parsers would disagree.
    for (const [name, content] of files) writeFileSync(join(copy, name), JSON.stringify(content ?? {}));
    const env = this.environment();
    for (const [index, url] of repositories.entries())
      if (!url.startsWith('oci://'))
        await this.programs.output('helm', ['repo', 'add', '--', `r${index}`, url], copy, env);
    await this.programs.output('helm', ['dependency', 'build', '--skip-refresh', '.'], copy, env);
    const kept = this.programs.newFolder();
    for (const name of readdirSync(join(copy, 'charts')))
      if (name.endsWith('.tgz')) copyFileSync(join(copy, 'charts', name), join(kept, name));
    return kept;
  }

  private async download(repository: string, chart: string, version: string): Promise<Tree> {
    await this.permit(repository);
    if (!CHART_NAME.test(chart)) throw new Unrenderable(`${chart} is not the name of a chart.`);
    const folder = this.programs.newFolder();
    const place = repository.startsWith('oci://') ? [`${repository}/${chart}`] : [`--repo=${repository}`, chart];
    await this.programs.output(
      'helm',
      ['pull', '--untar', `--version=${version}`, ...place],
      folder,
      this.environment(),
    );
    const unpacked = readdirSync(folder).find((name) => readdirSync(join(folder, name)).includes('Chart.yaml'));
    return Tree.ofFolder(join(folder, unpacked ?? ''));
  }

  /** A pull request must not choose the hosts to which the machine that checks it sends requests. */
  private async permit(repository: string): Promise<void> {
    if (this.options.offline) throw new Unrenderable(`It needs a chart from ${repository}, and downloads are off.`);
    this.known ??= this.inUse().then(
      (urls) => new Set([...urls, ...(this.options.chartRepositories ?? [])].map(normalized)),
    );
    if (!/^(https?|oci):\/\//.test(repository) || !(await this.known).has(normalized(repository)))
      throw new Unrenderable(
        `It needs a chart from ${repository}, which no live Application and no chart on the base branch uses.`,
      );
  }

  private environment(): Environment {
    const network = Object.entries(process.env).filter(([name]) => NETWORK_VARIABLES.test(name));
    return { ...Object.fromEntries(network), ...this.programs.isolated() };
  }
}
