/** The files of one revision. Every read goes through here, and none can leave the repository or enter `.git`. */
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join, posix } from 'node:path';
import { inMebibytes } from '../read/files/files.ts';
import { toUtf8 } from '../model/encoding.ts';
import { messageOf } from '../model/errors.ts';
import { RENDER_LIMITS } from './limits.ts';
import { Unrenderable } from './unrenderable.ts';

export type EntryType = 'file' | 'folder' | 'link' | 'submodule';

export interface Resolved {
  /** The path without links. The root is the empty path. */
  readonly path: string;
  readonly type: 'file' | 'folder' | 'submodule' | 'missing' | 'outside';
  /** The symbolic links that were followed on the way. */
  readonly links: readonly string[];
}

const MOST_LINKS = 40;

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** Joins and cleans as Go does, before any link is followed. A result that starts with `..` is outside. */
export function joined(...parts: string[]): string {
  return posix
    .join('.', ...parts)
    .replace(/\/$/, '')
    .replace(/^\.$/, '');
}

export function isWithin(path: string, folder: string): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}

export class Tree {
  private readonly types = new Map<string, EntryType>([['', 'folder']]);
  private readonly children = new Map<string, string[]>();

  /** @param paths The files that count. Those that are not on the disk are left out, and a folder is a submodule. */
  constructor(
    readonly root: string,
    paths: Iterable<string>,
  ) {
    const isFolder = (path: string): boolean =>
      this.types.has(path)
        ? this.types.get(path) === 'folder'
        : isFolder(folderOf(path)) && this.stat(path) === 'folder';
    for (const path of paths) {
      const type = !this.types.has(path) && isFolder(folderOf(path)) && this.stat(path);
      if (type) this.add(path, type === 'folder' ? 'submodule' : type);
    }
    for (const names of this.children.values()) names.sort();
  }

  /** Everything in a folder that need not be in Git. */
  static ofFolder(root: string): Tree {
    const filesIn = (folder: string): string[] =>
      readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
        if (entry.name === '.git') return [];
        return entry.isDirectory() ? filesIn(joined(folder, entry.name)) : [joined(folder, entry.name)];
      });
    return new Tree(root, filesIn(''));
  }

  typeOf(path: string): EntryType | undefined {
    return this.types.get(path);
  }

  /** The entries of a folder, in the order of their names. */
  list(folder: string): readonly string[] {
    return this.children.get(folder) ?? [];
  }

  /** The entries at every depth. Links are not followed. */
  walk(folder: string): string[] {
    return this.list(folder).flatMap((path) => [path, ...this.walk(path)]);
  }

  resolve(start: string): Resolved {
    const [ahead, links] = [start.split('/'), [] as string[]];
    let path = '';
    for (let step; (step = ahead.shift()) !== undefined;) {
      if (step === '..' && path === '') return { path, type: 'outside', links };
      const next = joined(path, step);
      const type = this.types.get(next);
      if (type === undefined || type === 'submodule') return { path: next, type: type ?? 'missing', links };
      if (type === 'link') {
        const target = readlinkSync(join(this.root, next));
        if (links.push(next) > MOST_LINKS || posix.isAbsolute(target)) return { path, type: 'outside', links };
        ahead.unshift(...target.split('/'));
      } else path = next;
    }
    return { path, type: this.types.get(path) === 'file' ? 'file' : 'folder', links };
  }

  bytes(path: string): Buffer {
    const resolved = this.resolve(path);
    if (resolved.type !== 'file') throw new Unrenderable(describeUnreadable(path, resolved));
    const file = join(this.root, resolved.path);
    if (lstatSync(file).size > RENDER_LIMITS.fileBytes)
      throw new Unrenderable(`${path} is larger than the limit of ${inMebibytes(RENDER_LIMITS.fileBytes)}.`);
    return readFileSync(file);
  }

  /** The file as UTF-8. */
  text(path: string): Buffer {
    const bytes = this.bytes(path);
    try {
      return toUtf8(bytes);
    } catch (error) {
      throw new Unrenderable(`${path} cannot be read, because ${messageOf(error)}.`);
    }
  }

  private stat(path: string): 'file' | 'folder' | 'link' | undefined {
    const stats = lstatSync(join(this.root, path), { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) return 'link';
    if (stats?.isDirectory()) return 'folder';
    return stats?.isFile() ? 'file' : undefined;
  }

  private add(path: string, type: EntryType): void {
    const parent = folderOf(path);
    if (!this.types.has(parent)) this.add(parent, 'folder');
    this.types.set(path, type);
    if (!this.children.get(parent)?.push(path)) this.children.set(parent, [path]);
  }
}

export function describeUnreadable(path: string, resolved: Resolved): string {
  switch (resolved.type) {
    case 'outside':
      return `${path} leads out of the repository, or into a loop of symbolic links.`;
    case 'submodule':
      return `${resolved.path} is a Git submodule, which Kinship does not read.`;
    case 'missing':
      return `${path} does not exist in the repository.`;
    default:
      return `${path || '.'} is a ${resolved.type}, which is not expected there.`;
  }
}
