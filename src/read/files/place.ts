/** Finds the line and column of a field, for error messages. */
import { isAlias, isMap, isNode, isScalar, isSeq, type Document, type Pair } from 'yaml';
import type { Source } from './files.ts';

export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export type Path = readonly (string | number)[];
export type Part = 'key' | 'value';

export function describePlace({ file, line, column }: Place): string {
  return `${file}:${line}:${column}`;
}

/** Turns a line and column within the piece of a file that begins at the byte `start` into a place in the file. */
export function placeAt({ name, bytes }: Source, start: number, { line, col } = { line: 1, col: 1 }): Place {
  let [linesBefore, lineStart] = [0, 0];
  for (let at; (at = bytes.indexOf('\n', lineStart)) >= 0 && at < start; lineStart = at + 1) linesBefore++;
  const columnsBefore = line === 1 ? bytes.toString('utf8', lineStart, start).replace('\ufeff', '').length : 0;
  return { file: name, line: linesBefore + line, column: columnsBefore + col };
}

/** Finds a key in the mapping, or in a mapping that is merged into it. */
function pairIn(node: unknown, key: string, document: Document): Pair | undefined {
  if (isAlias(node)) return pairIn(node.resolve(document), key, document);
  if (isSeq(node)) return node.items.map((item) => pairIn(item, key, document)).find(Boolean);
  if (!isMap(node)) return undefined;
  const named = (name: string): Pair | undefined =>
    node.items.find((pair) => isScalar(pair.key) && pair.key.source === name);
  return named(key) ?? pairIn(named('<<')?.value, key, document);
}

/** The offset of a scalar value, or else of the field's key. A missing field gives the nearest field above it. */
export function offsetOf(document: Document, path: Path, part: Part): number {
  let [key, node]: unknown[] = [undefined, document.contents];
  let reached = true;
  for (const step of path) {
    const within = isAlias(node) ? node.resolve(document) : node;
    const pair = isSeq(within) ? { key: null, value: within.get(step, true) } : pairIn(within, `${step}`, document);
    if (!(reached = Boolean(pair?.key ?? pair?.value))) break;
    [key, node] = [pair?.key, pair?.value];
  }
  const shown = reached && part === 'value' && isScalar(node) && node.source ? node : (key ?? node);
  return (isNode(shown) && shown.range?.[0]) || 0;
}
