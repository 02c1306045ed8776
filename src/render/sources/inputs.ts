/**
 * What one source reads. The same list says whether a change reaches the source, and which files its renderer is
 * given. So a renderer cannot depend on a file that the list lacks without failing.
 */
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inMebibytes } from '../../read/files/files.ts';
import { RENDER_LIMITS } from '../limits.ts';
import { describeUnreadable, type Resolved, type Tree } from '../tree.ts';
import { Unrenderable } from '../unrenderable.ts';

export class Inputs {
  /** A change at, above or below one of these paths may change the result. They need not exist. */
  readonly watched = new Set<string>();
  /** The URLs that Argo CD would fetch. */
  readonly remotes: string[] = [];
  /** Whether it could read any file of the repository, as a program that Kinship does not run can. */
  unbounded = false;
  private readonly copied = new Set<string>();
  private refusal?: string;

  constructor(readonly tree: Tree) {}

  /** Notes why the source cannot be rendered. The search for inputs goes on, since the change may reach none. */
  refuse(reason: string): void {
    this.refusal ??= reason;
  }

  refuseRemote(url: string): void {
    this.remotes.push(url);
    this.refuse(`It reads ${url}, and Kinship reads nothing outside the clone.`);
  }

  refuseProgram(reason: string): void {
    this.unbounded = true;
    this.refuse(reason);
  }

  throwIfRefused(): void {
    if (this.refusal) throw new Unrenderable(this.refusal);
  }

  /** Follows a path, and takes the links on the way as inputs, but not what it leads to. */
  locate(path: string, required = true): Resolved {
    const resolved = this.tree.resolve(path);
    for (const link of resolved.links) this.take(link);
    if (resolved.type === 'file' || resolved.type === 'folder') return resolved;
    if (resolved.type === 'outside') this.unbounded = true;
    else this.watched.add(resolved.path);
    if (required || resolved.type !== 'missing') this.refuse(describeUnreadable(path, resolved));
    return resolved;
  }

  /** Takes a file, or a folder with all that is in it. */
  add(path: string, required = true): Resolved {
    const resolved = this.locate(path, required);
    if ((resolved.type !== 'file' && resolved.type !== 'folder') || this.copied.has(resolved.path)) return resolved;
    this.take(resolved.path);
    for (const inner of this.tree.walk(resolved.path)) {
      if (this.tree.typeOf(inner) === 'file') this.copied.add(inner);
      else if (this.tree.typeOf(inner) !== 'folder') this.add(inner, false);
    }
    return resolved;
  }

  /** Copies the inputs. No copy is executable, and each link leads straight to a place within the folder. */
  copyTo(folder: string): void {
    this.throwIfRefused();
    let room: number = RENDER_LIMITS.sourceBytes;
    for (const path of this.copied) {
      const [type, copy] = [this.tree.typeOf(path), join(folder, path)];
      mkdirSync(type === 'folder' ? copy : dirname(copy), { recursive: true });
      if (type === 'link') symlinkSync(join(folder, this.tree.resolve(path).path), copy);
      if (type !== 'file') continue;
      const bytes = this.tree.bytes(path);
      if ((room -= bytes.length) < 0)
        throw new Unrenderable(`Its files are larger than the limit of ${inMebibytes(RENDER_LIMITS.sourceBytes)}.`);
      writeFileSync(copy, bytes);
    }
  }

  private take(path: string): void {
    this.watched.add(path);
    this.copied.add(path);
  }
}
