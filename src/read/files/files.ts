/** Reads the files, folders and standard input that a user names. */
import { createReadStream, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { toUtf8 } from '../../model/encoding.ts';
import { messageOf, UsageError } from '../../model/errors.ts';

const MIB = 1024 * 1024;

/** Input that exceeds one of these limits is refused before it can take much time or memory. */
export const INPUT_LIMITS = {
  /** Room for 100,000 objects of 10 KiB. */
  fileBytes: 1024 * MIB,
  /** One object, or a List that cannot be read item by item. The parser for policies needs far more memory. */
  documentBytes: { objects: 32 * MIB, policies: 4 * MIB },
  nesting: 100,
  /** Aliases may grow a document to this many times its size, plus the allowance. */
  aliasGrowth: 20,
  aliasAllowance: MIB,
  /** How often a file of policies may use one anchor, counting uses through other anchors. */
  aliasUses: 10_000,
} as const;

export function inMebibytes(bytes: number): string {
  return `${bytes / MIB} MiB`;
}

const STDIN = '-';
const [LF, CR] = [10, 13];

/** A file's text as UTF-8. A Buffer takes no room on the heap and, unlike a string, can exceed 512 MiB. */
export interface Source {
  readonly name: string;
  readonly bytes: Buffer;
}

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'no such file or folder',
  ENOTDIR: 'no such file or folder',
  EACCES: 'permission denied',
  EISDIR: 'it is a folder',
  ELOOP: 'its symbolic links form a loop',
};

export function fileName(path: string): string {
  return path === STDIN ? '<stdin>' : path;
}

function unreadable(path: string, error: unknown): UsageError {
  if (error instanceof UsageError) return error;
  const { code = '' } = error as NodeJS.ErrnoException;
  return new UsageError(`${fileName(path)}: ${CAUSES[code] ?? messageOf(error)}`);
}

function* walk(path: string, named: boolean, seen: Set<string>): Generator<string, void, void> {
  const wanted = named || /\.(ya?ml|json)$/i.test(path);
  try {
    const stats = statSync(path, { throwIfNoEntry: wanted });
    if (!stats || !(stats.isDirectory() || named || (wanted && stats.isFile()))) return;
    // A shell's <(…) is a link to a pipe, which has no real path.
    const identity = stats.isFile() || stats.isDirectory() ? realpathSync(path) : path;
    if (seen.has(identity)) return;
    seen.add(identity);
    if (!stats.isDirectory()) return yield path;
    for (const name of readdirSync(path).sort()) {
      if (!name.startsWith('.') && name !== 'node_modules') yield* walk(join(path, name), false, seen);
    }
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** Lists each file once. A folder gives its YAML and JSON files at any depth, except hidden ones. */
export function filesIn(paths: readonly string[]): string[] {
  const seen = new Set<string>();
  return [...new Set(paths)].flatMap((path) => (path === STDIN ? [path] : [...walk(path, true, seen)]));
}

function tooLarge(): Error {
  return new Error(`it is larger than the limit of ${inMebibytes(INPUT_LIMITS.fileBytes)}`);
}

/** No text starts with three zero bytes, so an endless stream of them is refused at once. */
async function drain(stream: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > INPUT_LIMITS.fileBytes) throw tooLarge();
    chunks.push(chunk);
    if (chunks.length === 1 && chunk.includes('\0\0\0')) break;
  }
  return Buffer.concat(chunks);
}

/** Standard input is kept, because a command may read both policies and objects from it. */
let stdin: Promise<Buffer> | undefined;

function bytesAt(path: string): Buffer | Promise<Buffer> {
  if (path === STDIN) return (stdin ??= drain(process.stdin));
  const stats = statSync(path);
  if (stats.size > INPUT_LIMITS.fileBytes) throw tooLarge();
  return stats.isFile() ? readFileSync(path) : drain(createReadStream(path));
}

async function read(path: string): Promise<Source> {
  try {
    const bytes = toUtf8(await bytesAt(path));
    if (!bytes.includes(LF)) for (let at = 0; (at = bytes.indexOf(CR, at)) >= 0;) bytes[at] = LF;
    return { name: fileName(path), bytes };
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** Reads files, folders and `-`, one file at a time. */
export async function* sourcesIn(paths: readonly string[]): AsyncGenerator<Source, void, void> {
  for (const path of filesIn(paths)) yield await read(path);
}

/** Reads one file, or `-`, and turns its line endings into `\n`. */
export async function readText(path: string): Promise<string> {
  return new TextDecoder().decode((await read(path)).bytes).replace(/\r+\n/g, '\n');
}
