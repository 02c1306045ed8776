/**
 * Parses the JSON of a list as it arrives, so that no more than one item is in memory. It only finds where each item
 * ends, and leaves the rest to JSON.parse: @streamparser/json, which does all of it in JavaScript, is ten times slower.
 */
import { isRecord, parseJson, type KubeObject } from '../model/object.ts';
import { Unreachable } from './errors.ts';

export interface ListMeta {
  readonly resourceVersion: string;
  readonly continue?: string;
}

const [QUOTE, BACKSLASH, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = [34, 92, 123, 125, 91, 93];
/** An item is inside the list's braces, and inside the brackets of `items`. */
const ITEM_DEPTH = 2;
const ITEMS_BEGIN = /"items"\s*:\s*\[$/;

function notAList(): Unreachable {
  return new Unreachable('the server sent something that is not a list in JSON: is it a Kubernetes API server?');
}

export class ListParser {
  /** The list's text without its items. */
  private envelope = '';
  /** The part of the current item that came in earlier chunks. */
  private partial = '';
  private depth = 0;
  private inString = false;
  private inItems = false;
  /** This is 1 if the last chunk ended between a backslash and the character that it escapes. */
  private skip = 0;

  constructor(private readonly take: (item: KubeObject) => void) {}

  write(chunk: string): void {
    /** Where the text begins that has not been kept or dropped yet. */
    let from = 0;
    let at = this.skip;
    while ((at = this.nextBoundary(chunk, at)) < chunk.length) {
      const code = chunk.charCodeAt(at++);
      if (!this.inItems) {
        this.envelope += chunk.slice(from, at);
        this.inItems = this.depth === ITEM_DEPTH && ITEMS_BEGIN.test(this.envelope);
        from = at;
      } else if (code === OPEN_BRACE || code === OPEN_BRACKET) {
        from = at - 1;
      } else if (this.depth === ITEM_DEPTH) {
        this.emit(this.partial + chunk.slice(from, at));
      } else {
        this.inItems = false;
        from = at - 1;
      }
    }
    this.skip = at - chunk.length;
    if (!this.inItems) this.envelope += chunk.slice(from);
    else if (this.depth > ITEM_DEPTH) this.partial += chunk.slice(from);
  }

  /** Throws unless the whole of a list has arrived. A part of one would make the other objects look deleted. */
  end(): ListMeta {
    const list = parseJson(this.envelope);
    if (!isRecord(list) || !isRecord(list.metadata) || list.kind === 'Status') throw notAList();
    return list.metadata as unknown as ListMeta;
  }

  /** Finds the next bracket or brace that is not inside an item, and counts it. Without one, it runs off the end. */
  private nextBoundary(chunk: string, start: number): number {
    let { depth, inString } = this;
    let at = start;
    for (; at < chunk.length; at++) {
      const code = chunk.charCodeAt(at);
      if (code === QUOTE) inString = !inString;
      else if (inString) at += code === BACKSLASH ? 1 : 0;
      else if ((code === OPEN_BRACE || code === OPEN_BRACKET) && depth++ <= ITEM_DEPTH) break;
      else if ((code === CLOSE_BRACE || code === CLOSE_BRACKET) && --depth <= ITEM_DEPTH) break;
    }
    this.depth = depth;
    this.inString = inString;
    return at;
  }

  private emit(text: string): void {
    this.partial = '';
    const item = parseJson(text);
    if (!isRecord(item) || !isRecord(item.metadata)) throw notAList();
    this.take(item as unknown as KubeObject);
  }
}
