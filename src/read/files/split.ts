/**
 * Finds where documents and the items of a List begin and end, without parsing them, so that a dump can be parsed one
 * object at a time. If the pieces cannot be parsed separately, the caller parses the whole document.
 */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface DocumentSpan extends Span {
  /** Whether the document is in brackets, that is JSON or YAML in flow style. */
  readonly flow: boolean;
  /** The entries of a top-level `items`, or of a top-level array. In block style each has its dash. */
  readonly items: readonly Span[];
  /** How deep the brackets go. */
  readonly depth: number;
}

const code = (character: string): number => character.charCodeAt(0);
const [LF, CR, SPACE, TAB] = [code('\n'), code('\r'), code(' '), code('\t')];
const [DASH, DOT, HASH, PERCENT, COMMA] = [code('-'), code('.'), code('#'), code('%'), code(',')];
const [QUOTE, APOSTROPHE, BACKSLASH] = [code('"'), code("'"), code('\\')];
const [BRACE, END_BRACE, BRACKET, END_BRACKET] = [code('{'), code('}'), code('['), code(']')];

function isBlank(byte: number | undefined): boolean {
  return byte === SPACE || byte === LF || byte === CR || byte === TAB || byte === undefined;
}

function nextLine(bytes: Buffer, from: number, end: number): number {
  let at = from;
  while (at < end && bytes[at] !== LF) at++;
  return Math.min(at + 1, end);
}

/** Files that were concatenated can each bring a byte order mark. */
function skipByteOrderMark(bytes: Buffer, at: number): number {
  return bytes[at] === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf ? at + 3 : at;
}

/** Yields the text between the lines that start with `---` or `...`. */
function* documents(bytes: Buffer): Generator<Span, void, void> {
  let start = 0;
  for (let line = 0; line < bytes.length; line = nextLine(bytes, line, bytes.length)) {
    const at = skipByteOrderMark(bytes, line);
    const byte = bytes[at];
    if ((byte !== DASH && byte !== DOT) || bytes[at + 1] !== byte || bytes[at + 2] !== byte) continue;
    if (!isBlank(bytes[at + 3])) continue;
    yield { start, end: line };
    start = at + 3;
  }
  yield { start, end: bytes.length };
}

/** Finds the first byte that is not white space, a comment or a directive. */
function firstContent(bytes: Buffer, from: number, end: number): number {
  let at = from;
  while ((at = skipByteOrderMark(bytes, at)) < end) {
    if (bytes[at] === HASH || bytes[at] === PERCENT) at = nextLine(bytes, at, end);
    else if (isBlank(bytes[at])) at++;
    else break;
  }
  return Math.min(at, end);
}

function endOfString(bytes: Buffer, quote: number, end: number): number {
  let at = quote + 1;
  while (at < end && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
  return at;
}

function followsItemsKey(bytes: Buffer, at: number): boolean {
  return /[{,]\s*"?items"?\s*:\s*$/.test(bytes.toString('latin1', Math.max(0, at - 64), at));
}

/** Undefined if the brackets never close, or if only a YAML parser can tell where they do. */
function flowValue(bytes: Buffer, start: number, end: number): DocumentSpan | undefined {
  const items: Span[] = [];
  const itemDepth = bytes[start] === BRACKET ? 1 : 2;
  let [depth, deepest, itemStart] = [0, 0, -1];
  const endItem = (at: number, next: number): void => {
    if (itemStart < 0 || depth !== itemDepth) return;
    if (firstContent(bytes, itemStart, at) < at) items.push({ start: itemStart, end: at });
    itemStart = next;
  };
  for (let at = start; at < end; at++) {
    const byte = bytes[at];
    if (byte === SPACE) continue;
    if (byte === QUOTE) at = endOfString(bytes, at, end);
    else if (byte === COMMA) endItem(at, at + 1);
    else if (byte === BRACE || byte === BRACKET) {
      deepest = Math.max(deepest, ++depth);
      if (depth === itemDepth && byte === BRACKET && (depth === 1 || followsItemsKey(bytes, at))) itemStart = at + 1;
    } else if (byte === END_BRACE || byte === END_BRACKET) {
      endItem(at, -1);
      if (--depth === 0) return { start, end: at + 1, flow: true, items, depth: deepest };
    } else if (byte === APOSTROPHE || byte === HASH) return undefined;
  }
  return undefined;
}

function blockItems(bytes: Buffer, start: number, end: number): Span[] {
  const isKey = (line: number): boolean =>
    bytes[line] === code('i') && /^items: *(#.*)?\s*$/.test(bytes.toString('latin1', line, nextLine(bytes, line, end)));
  let line = start;
  while (line < end && !isKey(line)) line = nextLine(bytes, line, end);
  const starts: number[] = [];
  let indent: number | undefined;
  for (line = nextLine(bytes, line, end); line < end;) {
    let at = line;
    while (bytes[at] === SPACE) at++;
    if (!isBlank(bytes[at]) && bytes[at] !== HASH && at - line <= (indent ??= at - line)) {
      if (at - line < indent || bytes[at] !== DASH || !isBlank(bytes[at + 1])) break;
      starts.push(line);
    }
    line = nextLine(bytes, at, end);
  }
  return starts.map((first, i) => ({ start: first, end: starts[i + 1] ?? line }));
}

/** Yields every document that is not empty. JSON values may follow one another with nothing between them. */
export function* splitDocuments(bytes: Buffer): Generator<DocumentSpan, void, void> {
  for (const { start, end } of documents(bytes)) {
    for (let from = start, at; (at = firstContent(bytes, from, end)) < end;) {
      const value = bytes[at] === BRACE || bytes[at] === BRACKET ? flowValue(bytes, at, end) : undefined;
      const first = skipByteOrderMark(bytes, Math.max(from, value ? at : bytes.lastIndexOf(LF, at) + 1));
      yield value ?? { start: first, end, flow: false, items: blockItems(bytes, first, end), depth: 0 };
      from = value?.end ?? end;
    }
  }
}
