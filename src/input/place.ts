/** Where in a file something is. Only an error asks, so the slow parser that knows positions runs only then. */
import { isAlias, isMap, isNode, isScalar, isSeq, parseDocument, type Document, type Pair } from 'yaml';
import type { Source } from './files.ts';

export interface Place {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export type Path = readonly (string | number)[];
export type Part = 'key' | 'value';

/** In a larger piece of text, finding the field would take seconds, so the place is the start of the piece. */
const MOST_SEARCHED = 2 << 20;

const documents = new WeakMap<object, Document>();

export function describePlace({ file, line, column }: Place): string {
  return `${file}:${line}:${column}`;
}

/** The place that follows `text`, which starts at a byte of the source. */
export function placeAt({ name, bytes }: Source, start: number, text: string): Place {
  let [line, lineStart] = [1, 0];
  for (let at; (at = bytes.indexOf('\n', lineStart)) >= 0 && at < start; lineStart = at + 1) line++;
  const lines = (bytes.toString('utf8', lineStart, start).replace('\ufeff', '') + text).split('\n');
  return { file: name, line: line + lines.length - 1, column: (lines.at(-1)?.length ?? 0) + 1 };
}

function resolved(node: unknown, document: Document): unknown {
  return isAlias(node) ? node.resolve(document) : node;
}

/** A key of the mapping, or of one that is merged into it. */
function pairIn(node: unknown, key: string, document: Document): Pair | undefined {
  const map = resolved(node, document);
  if (isSeq(map)) return map.items.map((item) => pairIn(item, key, document)).find(Boolean);
  if (!isMap(map)) return undefined;
  const named = (name: string): Pair | undefined => map.items.find((pair) => String(pair.key) === name);
  return named(key) ?? pairIn(named('<<')?.value, key, document);
}

/** Of the field; of its key, if its value is no scalar; or of the nearest field above it that exists. */
export function offsetOf(piece: { readonly text: string }, path: Path, part: Part): number {
  if (piece.text.length > MOST_SEARCHED) return 0;
  const document = documents.get(piece) ?? parseDocument(piece.text, { uniqueKeys: false, prettyErrors: false });
  documents.set(piece, document);
  let [key, node]: unknown[] = [undefined, document.contents];
  let reached = true;
  for (const step of path) {
    const within = resolved(node, document);
    const pair = isSeq(within)
      ? { key: undefined, value: within.items[Number(step)] }
      : pairIn(within, `${step}`, document);
    if (!(reached = Boolean(pair?.key ?? pair?.value))) break;
    [key, node] = [pair?.key, pair?.value];
  }
  const shown = reached && part === 'value' && isScalar(node) && node.source ? node : (key ?? node);
  return (isNode(shown) && shown.range?.[0]) || 0;
}
