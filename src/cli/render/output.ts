/** What every command prints with. Results go to standard output; notes about the run go to standard error. */
import { Option } from 'commander';
import { dump, FAILSAFE_SCHEMA, Type, type DumpOptions } from 'js-yaml';
import picocolors from 'picocolors';
import { Document, Scalar, visit } from 'yaml';
import { harmless, harmlessLines } from '../../model/text.ts';

export type Format = 'text' | 'json' | 'yaml';

export function outputFlag(formats: readonly string[] = ['text', 'json', 'yaml']): Option {
  const flag = new Option('-o, --output <format>', 'the format').choices(formats).default(formats[0]);
  const choose = flag.parseArg?.bind(flag);
  // kubectl also takes `-o=json`, whose value commander reads as `=json`.
  return flag.argParser((text: string, earlier: string) => choose?.(text.replace(/^=/, ''), earlier) ?? text);
}

export function isTerminal(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

function colorsFor(stream: NodeJS.WriteStream): ReturnType<typeof picocolors.createColors> {
  return picocolors.createColors(isTerminal(stream) && !process.env.NO_COLOR);
}

export const colors = colorsFor(process.stdout);

export function print(lines: readonly string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`);
}

export function warn(message: string): void {
  process.stderr.write(`${colorsFor(process.stderr).yellow('warning:')} ${harmless(message)}\n`);
}

/** JSON.stringify leaves some control characters as they are. They occur only in strings, so they can be escaped. */
export function toJson(value: unknown): string {
  return `${harmlessLines(JSON.stringify(value, undefined, 2))}\n`;
}

/** Strings to quote: Go's YAML parser reads more as numbers than YAML does, and PyYAML cannot read a bare `=`. */
const MISTAKABLE =
  /^(?:[-+]?\.?_*\d[\w.:+-]*|[-+]?\.(?:inf|nan)|[-+]?\.|[-+]?\.?e[-+]?\d+|=|<<|~|y|n|yes|no|on|off|true|false|null)$/i;

/** Nearly every key and name is such a text, in which YAML gives no character a meaning. */
const SIMPLE = /^[A-Za-z](?:[\w./, -]*\w)?$/;

/**
 * js-yaml quotes each string that an implicit type would take for its own, and writes that type's values as they are.
 * One type for JSON's scalars and for simple texts spares it the standard types, and a scan of each character.
 */
function quoting(needsQuotes: (text: string) => boolean): DumpOptions {
  const scalars = new Type('!scalar', {
    kind: 'scalar',
    resolve: needsQuotes,
    predicate: (value: unknown) =>
      typeof value === 'string'
        ? SIMPLE.test(value) && !needsQuotes(value)
        : value === null || typeof value === 'number' || typeof value === 'boolean',
    represent: (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value)),
  });
  const schema = FAILSAFE_SCHEMA.extend({ implicit: [scalars] });
  return { schema, lineWidth: -1, noRefs: true, noCompatMode: true, quotingType: '"' };
}

const QUOTE_MISTAKABLE = quoting((text) => MISTAKABLE.test(text));
const QUOTE_ALL = { ...quoting(() => true), forceQuotes: true };

/** Writes plain data, much faster than `toYaml`. A control character can be escaped only within quotes. */
export function toPlainYaml(value: unknown): string {
  const text = dump(value, QUOTE_MISTAKABLE);
  return harmlessLines(text) === text ? text : harmlessLines(dump(value, QUOTE_ALL));
}

/** A document that reads the same as YAML 1.1 and 1.2. Comments can be added to its nodes before `toYaml` prints it. */
export function yamlDocument(value: unknown): Document {
  const document = new Document(value, { compat: 'yaml-1.1', aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value !== 'string') return;
      // In a block scalar, text of only spaces and line feeds would lose its spaces.
      if (MISTAKABLE.test(node.value) || !node.value.trim() || harmlessLines(node.value) !== node.value)
        node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document;
}

/** Writes the comment, and then one YAML document for each value or result of `yamlDocument`. */
export function toYaml(documents: readonly unknown[], comment?: string): string {
  const heading = comment?.split('\n').map((line) => `${`# ${harmless(line)}`.trimEnd()}\n`) ?? [];
  const texts = documents.map((one) => (one instanceof Document ? one : yamlDocument(one)).toString({ lineWidth: 0 }));
  return heading.join('') + harmlessLines(texts.join('---\n'));
}

export function printYaml(documents: readonly unknown[], comment?: string): void {
  process.stdout.write(toYaml(documents, comment));
}

/** A long list is printed this many items at a time, so that its whole text is never in memory. */
const BATCH = 100;

/** Prints one value in the format that `-o` chose. */
export function printData(value: unknown, format: Exclude<Format, 'text'>): void {
  if (!Array.isArray(value) || value.length <= BATCH) {
    process.stdout.write(format === 'json' ? toJson(value) : toYaml([value]));
    return;
  }
  for (let at = 0; at < value.length; at += BATCH) {
    const batch = value.slice(at, at + BATCH);
    const [before, after] = [at === 0 ? '[' : ',', at + BATCH < value.length ? '' : '\n]\n'];
    process.stdout.write(format === 'json' ? before + toJson(batch).slice(1, -3) + after : toPlainYaml(batch));
  }
}

/** Prints the answer about one named object as it is, and those about several as a list. */
export function printOneOrList(values: readonly object[], format: Exclude<Format, 'text'>): void {
  printData(values.length === 1 ? values[0] : values, format);
}
