/** Users' text, made fit for a terminal. */

/** Characters that move the cursor, start an escape sequence or turn the direction of writing. A line feed is none. */
// eslint-disable-next-line no-control-regex
const UNSAFE = /[\0-\t\v-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/g;

/** As JSON and YAML spell them. Lines stay lines. */
export function harmlessLines(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Text from a cluster or a file, as one line that a terminal shows and does not obey. Apply it before any colour. */
export function harmless(text: string): string {
  return harmlessLines(text).replaceAll('\n', '\\n');
}
