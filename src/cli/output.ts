/** What every command prints with. Results go to standard output; notes about the run go to standard error. */
import { Option } from 'commander';
import picocolors from 'picocolors';
import { Document, Scalar, visit } from 'yaml';

export type Format = 'text' | 'json' | 'yaml';

export function outputFlag(formats: readonly string[] = ['text', 'json', 'yaml']): Option {
  return new Option('-o, --output <format>', 'the format').choices(formats).default(formats[0]);
}

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

function colorsFor(stream: NodeJS.WriteStream): ReturnType<typeof picocolors.createColors> {
  return picocolors.createColors(isTerminal(stream) && !process.env.NO_COLOR);
}

export const colors = colorsFor(process.stdout);

/** Characters that move the cursor, start an escape sequence, break a line or turn the direction of writing. */
const UNSAFE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029\ufeff\ufffe\uffff]/gu;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Text from a cluster or a file, as one line that a terminal shows and does not obey. Apply it before any colour. */
export function harmless(text: string): string {
  return text.replace(UNSAFE, (character) => (character === '\n' ? '\\n' : escaped(character)));
}

/** The same for text of several lines. */
export function harmlessLines(text: string): string {
  return text.split('\n').map(harmless).join('\n');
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

export function print(lines: readonly string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`);
}

export function warn(message: string): void {
  process.stderr.write(`${colorsFor(process.stderr).yellow('warning:')} ${harmless(message)}\n`);
}

/** Both printers leave some unsafe characters as they are, and only ever inside double quotes. */
function withEscapes(printed: string): string {
  return printed.replace(UNSAFE, (character) => ('\n\t'.includes(character) ? character : escaped(character)));
}

export function toJson(value: unknown): string {
  return `${withEscapes(JSON.stringify(value, undefined, 2))}\n`;
}

/** Go's reader takes more for a number than either version of YAML does, and PyYAML cannot read a bare `=`. */
const MISTAKABLE = /^(?:[-+]?\.?_*\d[\w.:+-]*|[-+]?\.(?:inf|nan)|=|<<|~|y|n|yes|no|on|off|true|false|null)$/i;

/** A document that reads the same as YAML 1.1 and 1.2. Comments can be added to its nodes before `toYaml` prints it. */
export function yamlDocument(value: unknown): Document {
  const document = new Document(value, { compat: 'yaml-1.1', aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value !== 'string') return;
      const text = node.value.replaceAll('\n', '');
      if (MISTAKABLE.test(node.value) || harmless(text) !== text) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document;
}

/** One document for each value, or for each result of `yamlDocument`, after a comment of any number of lines. */
export function toYaml(documents: readonly unknown[], comment?: string): string {
  const heading = comment?.split('\n').map((line) => `${`# ${harmless(line)}`.trimEnd()}\n`) ?? [];
  const texts = documents.map((one) => (one instanceof Document ? one : yamlDocument(one)).toString({ lineWidth: 0 }));
  return heading.join('') + withEscapes(texts.join('---\n'));
}

export function printYaml(documents: readonly unknown[], comment?: string): void {
  process.stdout.write(toYaml(documents, comment));
}

/** One value, in the format of `-o`. */
export function printData(value: unknown, format: Exclude<Format, 'text'>): void {
  process.stdout.write(format === 'json' ? toJson(value) : toYaml([value]));
}
