/** From the paths that a user gives to the text in them. */
import { createReadStream, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { TextDecoder } from 'node:util';
import { messageOf, UsageError } from '../model/errors.ts';
import { inMebibytes, INPUT_LIMITS } from './limits.ts';

export const STDIN = '-';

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

/** Each file once. A folder gives its YAML and JSON files at any depth, but for hidden ones. */
export function filesIn(paths: readonly string[]): string[] {
  const seen = new Set<string>();
  return [...new Set(paths)].flatMap((path) => (path === STDIN ? [path] : [...walk(path, true, seen)]));
}

/** By its byte order mark, or else by where the zero byte of a first ASCII character is. */
function encodingOf([first, second, third, fourth]: Uint8Array): string {
  if ((first === 0 && second === 0) || (third === 0 && fourth === 0)) return 'utf-32';
  if ((first === 0xff && second === 0xfe) || second === 0) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || first === 0 ? 'utf-16be' : 'utf-8';
}

async function* bytesOf(path: string): AsyncGenerator<Buffer, void, void> {
  const tooLarge = (): UsageError =>
    new UsageError(`${fileName(path)}: it is larger than the limit of ${inMebibytes(INPUT_LIMITS.fileBytes)}`);
  if (path !== STDIN && statSync(path).size > INPUT_LIMITS.fileBytes) throw tooLarge();
  let size = 0;
  let head: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of (path === STDIN ? process.stdin : createReadStream(path)) as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > INPUT_LIMITS.fileBytes) throw tooLarge();
    // The first piece must be long enough to show its encoding.
    if (head) head = Buffer.concat([head, chunk]);
    if (size < 4) continue;
    yield head ?? chunk;
    head = undefined;
  }
  if (head?.length) yield head;
}

/** The file's text, piece by piece, without a byte order mark and with `\n` at the end of each line. */
export async function* textOf(path: string): AsyncGenerator<string, void, void> {
  let decoder: TextDecoder | undefined;
  let carried = '';
  try {
    for await (const bytes of bytesOf(path)) {
      if (!decoder && encodingOf(bytes) === 'utf-32')
        throw new UsageError(`${fileName(path)}: it is not UTF-8 or UTF-16 text`);
      decoder ??= new TextDecoder(encodingOf(bytes));
      const text = carried + decoder.decode(bytes, { stream: true });
      if (text.includes('\0')) throw new UsageError(`${fileName(path)}: it is not UTF-8 or UTF-16 text`);
      carried = /\r{1,2}$/.exec(text.slice(-2))?.[0] ?? '';
      yield text.slice(0, text.length - carried.length).replace(/\r\r\n|\r\n?/g, '\n');
    }
  } catch (error) {
    throw unreadable(path, error);
  }
  yield (carried && '\n') + (decoder?.decode() ?? '');
}
