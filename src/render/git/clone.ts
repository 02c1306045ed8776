/** A clone with a change in its working tree: whose it is, which branch the change is for, and what it touches. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../model/errors.ts';
import { groupBy } from '../../model/group-by.ts';
import { counted, harmless, listed } from '../../model/text.ts';
import type { Programs } from '../programs.ts';
import { folderOf, Tree } from '../tree.ts';
import { Unrenderable, withoutCredentials } from '../unrenderable.ts';
import { Git } from './git.ts';
import { repositoryId, repositoryName } from './repository-url.ts';

export interface CloneOptions {
  /** The branch that the change is for. By default it is the remote's. */
  readonly base?: string;
  /** Further URLs under which Argo CD reads this repository. */
  readonly repositoryUrls?: readonly string[];
}

export interface Revision {
  readonly tree: Tree;
  readonly commit: string;
}

interface Remote {
  readonly name: string;
  readonly ids: ReadonlySet<string>;
}

interface Difference {
  readonly commit: string;
  readonly files: ReadonlySet<string>;
  /** The folders that the change adds or removes. */
  readonly folders: readonly string[];
}

function refuse(message: string): never {
  throw new UsageError(harmless(withoutCredentials(message)));
}

/** Chooses the remote that Argo CD reads. In the clone of a fork, that is not `origin`. */
async function findRemote(
  git: Git,
  inUse: readonly string[],
  more: readonly string[],
  notes: string[],
): Promise<Remote> {
  // The first has the URLs as they were typed, and the second after `insteadOf`.
  const typed = (await git.optional('config', '--get-regexp', '^remote\\..*\\.url$')) ?? '';
  const used = (await git.optional('remote', '--verbose')) ?? '';
  const lines = [...typed.matchAll(/^remote\.(.+?)\.url (.*)$/gm), ...used.matchAll(/^(.+)\t(.*) \(fetch\).*$/gm)];
  const remotes = [...groupBy(lines, ([, name = '']) => name)]
    .map(([name, found]) => ({ name, urls: [...found.map(([, , url = '']) => url), ...more] }))
    .sort((a, b) => Number(b.name === 'origin') - Number(a.name === 'origin'));
  for (const { name, urls } of remotes) {
    const [ids, paths] = [new Set(urls.map(repositoryId)), urls.map((url) => repositoryName(url).path)];
    // Argo CD may know the server by another name, such as that of its Service, and so may the user's SSH settings.
    const alike = new Set(inUse.filter((url) => paths.includes(repositoryName(url).path)).map(repositoryId));
    if (alike.size === 0) continue;
    for (const id of alike)
      if (!ids.has(id)) notes.push(`${id} has the path of the remote ${name}, and is taken to be the same repository.`);
    return { name, ids: new Set([...ids, ...alike]) };
  }
  const urls = new Set(remotes.flatMap((remote) => remote.urls));
  return refuse(
    urls.size > 0
      ? `no Application or ApplicationSet reads ${listed(urls, 'or')}`
      : `${git.folder}: the clone has no remote`,
  );
}

/** A clone made by a CI system does not record the default branch, so the remote is asked. */
async function defaultBranchOf(git: Git, remote: string): Promise<string | undefined> {
  const recorded = await git.optional('symbolic-ref', '--quiet', `refs/remotes/${remote}/HEAD`);
  if (recorded) return recorded.slice(`refs/remotes/${remote}/`.length);
  const answer = await git.optional('ls-remote', '--symref', '--', remote, 'HEAD').catch(() => undefined);
  return /^ref: refs\/heads\/(\S+)\tHEAD/.exec(answer ?? '')?.[1];
}

async function workingTree(git: Git): Promise<Tree> {
  const entries = await git.records(['ls-files', '-z', '-t', '--cached', '--others', '--exclude-standard']);
  const tree = new Tree(
    git.folder,
    entries.map((entry) => entry.slice(2).replace(/\/$/, '')),
  );
  if (entries.some((entry) => entry.startsWith('M ')))
    refuse(`${git.folder}: a merge has left conflicts: resolve them first`);
  if (entries.some((entry) => entry.startsWith('S ') && !tree.typeOf(entry.slice(2))))
    refuse(`${git.folder}: the checkout is sparse, so files would seem deleted: run git sparse-checkout disable`);
  return tree;
}

function commitOf(git: Git, name: string): Promise<string | undefined> {
  return git.optional('rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`);
}

async function differenceFrom(git: Git, tree: Tree, base: string, notes: string[]): Promise<Difference | undefined> {
  const name = base.replace('refs/remotes/', '');
  const tip = await commitOf(git, base);
  const commit = tip && (await git.optional('merge-base', tip, 'HEAD'));
  if (!commit) {
    notes.push(`The clone lacks the history of ${name}, so every file counts as changed. Fetch it to render less.`);
    return undefined;
  }
  const [committed, pending, before, behind] = await Promise.all([
    git.records(['diff-tree', '-r', '-z', '--name-only', '--no-renames', '--ignore-submodules=none', commit, 'HEAD']),
    git.records(['status', '-z', '--porcelain', '--no-renames', '--untracked-files=all', '--ignore-submodules=dirty']),
    git.records(['ls-tree', '-r', '-d', '-z', '--name-only', commit]),
    commit === tip ? undefined : git.optional('rev-list', '--count', `${commit}..${tip}`),
  ]);
  if (behind)
    notes.push(
      `The working tree lacks ${counted(Number(behind), 'commit')} of ${name}. Merge or rebase for an exact answer.`,
    );
  const isFolder = (path: string): boolean => tree.typeOf(path) === 'folder' || tree.typeOf(path) === 'submodule';
  const old = new Set(before);
  const folders = [
    ...before.filter((path) => !isFolder(path)),
    ...tree.walk('').filter((path) => isFolder(path) && !old.has(path)),
  ];
  return {
    commit,
    folders,
    files: new Set([...committed, ...pending.map((line) => line.slice(3).replace(/\/$/, ''))]),
  };
}

function withParents(path: string): string[] {
  return path === '' ? [''] : [path, ...withParents(folderOf(path))];
}

export class Clone {
  private readonly revisions = new Map<string, Promise<Revision>>();
  private readonly holdingChanges: ReadonlySet<string>;

  private constructor(
    private readonly git: Git,
    private readonly programs: Programs,
    private readonly remote: Remote,
    readonly base: string,
    private readonly baseIsDefault: boolean,
    readonly working: Revision,
    /** Undefined if the clone cannot tell, and then everything counts as changed. */
    readonly difference: Difference | undefined,
    readonly notes: readonly string[],
  ) {
    this.holdingChanges = new Set([...(difference?.files ?? [])].flatMap(withParents));
  }

  /** @param inUse The URL of every repository that a live Application or ApplicationSet reads. */
  static async open(
    programs: Programs,
    folder: string,
    inUse: readonly string[],
    options: CloneOptions,
  ): Promise<Clone> {
    const [root = ''] = await new Git(programs, folder).records(['rev-parse', '--show-toplevel']);
    const git = new Git(programs, root.replace(/\n$/, ''));
    await git.turnOffFilters();
    const notes: string[] = [];
    const remote = await findRemote(git, inUse, options.repositoryUrls ?? [], notes);
    const [tree, head, defaultBranch] = await Promise.all([
      workingTree(git),
      commitOf(git, 'HEAD'),
      defaultBranchOf(git, remote.name),
    ]);
    const named = options.base?.replace(/^refs\/(heads|remotes)\//, '');
    const base = named?.startsWith(`${remote.name}/`) ? named.slice(remote.name.length + 1) : named || defaultBranch;
    if (!base) refuse(`the default branch of the remote ${remote.name} is not known: name the branch with --base`);
    if (!defaultBranch) notes.push(`The remote's default branch is not known, so HEAD is taken to mean ${base}.`);
    const difference = await differenceFrom(git, tree, `refs/remotes/${remote.name}/${base}`, notes);
    const working = { tree, commit: head ?? '' };
    return new Clone(git, programs, remote, base, base === (defaultBranch ?? base), working, difference, notes);
  }

  isAt(url: string): boolean {
    return this.remote.ids.has(repositoryId(url));
  }

  /** Whether a source or generator with this URL and revision will get the change when it is merged. */
  isFollowedBy(url: string, revision: string): boolean {
    const branch = revision.replace(/^refs\/heads\//, '');
    return this.isAt(url) && (branch === '' || branch === 'HEAD' ? this.baseIsDefault : branch === this.base);
  }

  /** Whether the URL of a remote base or a value file may lead back into this repository. */
  mayServe(url: string): boolean {
    return [...this.remote.ids].some((id) => url.toLowerCase().includes(id.slice(id.indexOf('/') + 1)));
  }

  /** Whether the change is at this path, below it, or in a link or submodule above it. */
  touches(path: string): boolean {
    const { difference } = this;
    return (
      !difference || this.holdingChanges.has(path) || withParents(path).some((above) => difference.files.has(above))
    );
  }

  /** The files that Argo CD will read there after the merge. */
  async revision(url: string, revision: string): Promise<Revision> {
    if (this.isFollowedBy(url, revision)) return this.working;
    if (!this.isAt(url)) throw new Unrenderable(`It reads ${url}, and Kinship reads nothing outside the clone.`);
    const found = this.revisions.get(revision) ?? this.checkOut(revision || 'HEAD');
    this.revisions.set(revision, found);
    return found;
  }

  /** The URLs that the charts and kustomizations of the base branch give as chart repositories. */
  async chartRepositories(): Promise<string[]> {
    if (!this.difference) return [];
    const files = ['*Chart.yaml', '*requirements.yaml', '*kustomization.y*ml', '*Kustomization'];
    const search = [
      'grep',
      '-h',
      '--no-color',
      '--no-textconv',
      '-F',
      '-e',
      'repo',
      this.difference.commit,
      '--',
      ...files,
    ];
    const lines = (await this.git.optional(...search)) ?? '';
    return [...lines.matchAll(/\brepo(?:sitory)?"?: *["']?(\w+:\/\/[^\s"',}]+)/g)].map(([, url = '']) => url);
  }

  /** Unpacks another branch, a tag or a commit into a temporary folder, with an index of its own. */
  private async checkOut(revision: string): Promise<Revision> {
    const { git } = this;
    const name = revision.replace(/^refs\/(heads|tags)\//, '');
    const names = [
      `refs/remotes/${this.remote.name}/${name}`,
      `refs/tags/${name}`,
      ...(/^[\da-f]{7,64}$/.test(name) ? [name] : []),
    ];
    const commit = /[~^:@*]/.test(name)
      ? undefined
      : (await Promise.all(names.map((one) => commitOf(git, one)))).find(Boolean);
    if (!commit) throw new Unrenderable(`It reads the revision ${revision}, which the clone does not have.`);
    const scratch = this.programs.newFolder();
    const [root, env] = [join(scratch, 'files'), { GIT_INDEX_FILE: join(scratch, 'index') }];
    mkdirSync(root);
    await git.records(['read-tree', '--no-sparse-checkout', commit], env);
    await git.records(['checkout-index', '--all', `--prefix=${root}/`], env);
    return { tree: new Tree(root, await git.records(['ls-files', '-z'], env)), commit };
  }
}
