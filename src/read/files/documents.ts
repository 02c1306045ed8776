/** Yields every value in a file that could be an object, including the items of Lists and arrays. */
import { isRecord } from '../../model/object.ts';
import { splitDocuments, type DocumentSpan } from './split.ts';
import { INPUT_LIMITS, type Source } from './files.ts';
import { BadInput, Fragment, TOO_DEEP, UNKNOWN_ALIAS, type Content } from './fragment.ts';
import { placeAt, type Path } from './place.ts';

export interface Item {
  readonly value: unknown;
  readonly fragment: Fragment;
  /** The path to the value within its fragment. */
  readonly path: Path;
}

type List = Readonly<Record<string, unknown>> & { readonly kind: string };

function isList(value: unknown): value is List {
  if (!isRecord(value) || typeof value.kind !== 'string' || !value.kind.endsWith('List')) return false;
  return Array.isArray(value.items) || (!value.items && !(isRecord(value.metadata) && value.metadata.name));
}

/** The items of a typed list, as the API server sends it, do not have their own `apiVersion` and `kind`. */
function* flatten(value: unknown, fragment: Fragment, path: Path, list?: List): Generator<Item, void, void> {
  if (Array.isArray(value)) {
    for (const [i, item] of value.entries()) yield* flatten(item, fragment, [...path, i], list);
  } else if (isList(value)) {
    yield* flatten(value.items, fragment, [...path, 'items'], value);
  } else if (list && list.kind !== 'List' && isRecord(value)) {
    yield { value: { apiVersion: list.apiVersion, kind: list.kind.slice(0, -4), ...value }, fragment, path };
  } else if (value !== null && value !== undefined) {
    yield { value, fragment, path };
  }
}

/** Parses the document without its items. Returns undefined unless it is a List or an array. */
function envelopeOf(source: Source, document: DocumentSpan, content: Content): List | undefined {
  const { start, end, items, flow } = document;
  const [first, last] = [items[0], items.at(-1)];
  if (!first || !last || first.start - start + end - last.end > INPUT_LIMITS.documentBytes[content]) return undefined;
  const text = source.bytes.toString('utf8', start, first.start) + source.bytes.toString('utf8', last.end, end);
  try {
    const value = new Fragment(source, document, content, text).parse(flow);
    return Array.isArray(value) ? { kind: 'List' } : isList(value) ? value : undefined;
  } catch (error) {
    if (error instanceof BadInput) return undefined;
    throw error;
  }
}

function* itemsOf(source: Source, document: DocumentSpan, content: Content): Generator<Item, void, void> {
  if (document.depth > INPUT_LIMITS.nesting) throw new BadInput(placeAt(source, document.start), TOO_DEEP);
  const list = envelopeOf(source, document, content);
  let done = 0;
  try {
    for (const span of list ? document.items : []) {
      const fragment = new Fragment(source, span, content);
      for (const item of flatten(fragment.parse(document.flow), fragment, [], list)) {
        yield item;
        done++;
      }
    }
    if (list) return;
  } catch (error) {
    // An item may use an anchor of another.
    if (!(error instanceof BadInput) || error.reason !== UNKNOWN_ALIAS) throw error;
  }
  const whole = new Fragment(source, document, content);
  for (const item of flatten(whole.parse(document.flow), whole, [])) if (done-- <= 0) yield item;
}

/** Yields an error for a document that cannot be parsed, and goes on with the next one. */
export function* itemsIn(source: Source, content: Content): Generator<Item | BadInput, void, void> {
  for (const document of splitDocuments(source.bytes)) {
    try {
      yield* itemsOf(source, document, content);
    } catch (error) {
      if (!(error instanceof BadInput)) throw error;
      yield error;
    }
  }
}
