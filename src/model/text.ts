/** Helpers for messages: counts, lists, and users' text made safe for a terminal. */

/** Characters that move the cursor, start an escape sequence or turn the direction of writing. A line feed is none. */
// eslint-disable-next-line no-control-regex
const UNSAFE = /[\0-\t\v-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/g;

/** Escapes control characters as JSON and YAML do, and keeps line breaks. */
export function harmlessLines(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Turns users' text into one line that a terminal displays and does not execute. Apply it before adding colour. */
export function harmless(text: string): string {
  return harmlessLines(text).replaceAll('\n', '\\n');
}

/** `1 child`, `2 children`. */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? one : many}`;
}

/** `a, b and c`. Of many, the first few and a count. */
export function listed(names: Iterable<string>, conjunction = 'and'): string {
  const all = [...names];
  const shown = all.length > 12 ? [...all.slice(0, 10), `${all.length - 10} more`] : all;
  return shown.length > 1 ? `${shown.slice(0, -1).join(', ')} ${conjunction} ${shown.at(-1)}` : shown.join();
}

/** Orders texts by their code units, so that the order is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** A command as one line for a shell, in which no word is read as anything but text. */
export function shellLine(words: readonly string[]): string {
  const quoted = words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`));
  return harmless(quoted.join(' '));
}
