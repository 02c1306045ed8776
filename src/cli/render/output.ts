/** What every command prints with. Results go to standard output; notes about the run go to standard error. */
import { Option } from 'commander';
import picocolors from 'picocolors';
import { Document, Scalar, visit } from 'yaml';
import { harmless, harmlessLines } from '../../model/text.ts';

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

export function print(lines: readonly string[]): void {
  if (lines.length > 0) process.stdout.write(`${lines.join('\n')}\n`);
}

export function warn(message: string): void {
  process.stderr.write(`${colorsFor(process.stderr).yellow('warning:')} ${harmless(message)}\n`);
}

/** Both printers leave some unsafe characters as they are, but only inside double quotes, where an escape means the same. */
export function toJson(value: unknown): string {
  return `${harmlessLines(JSON.stringify(value, undefined, 2))}\n`;
}

/** Go's reader takes more for a number than either version of YAML does, and PyYAML cannot read a bare `=`. */
const MISTAKABLE = /^(?:[-+]?\.?_*\d[\w.:+-]*|[-+]?\.(?:inf|nan)|=|<<|~|y|n|yes|no|on|off|true|false|null)$/i;

/** A document that reads the same as YAML 1.1 and 1.2. Comments can be added to its nodes before `toYaml` prints it. */
export function yamlDocument(value: unknown): Document {
  const document = new Document(value, { compat: 'yaml-1.1', aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value !== 'string') return;
      // As a block, text of nothing but spaces and line feeds would lose its spaces.
      if (MISTAKABLE.test(node.value) || !node.value.trim() || harmlessLines(node.value) !== node.value)
        node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document;
}

/** One document for each value, or for each result of `yamlDocument`, after a comment of any number of lines. */
export function toYaml(documents: readonly unknown[], comment?: string): string {
  const heading = comment?.split('\n').map((line) => `${`# ${harmless(line)}`.trimEnd()}\n`) ?? [];
  const texts = documents.map((one) => (one instanceof Document ? one : yamlDocument(one)).toString({ lineWidth: 0 }));
  return heading.join('') + harmlessLines(texts.join('---\n'));
}

export function printYaml(documents: readonly unknown[], comment?: string): void {
  process.stdout.write(toYaml(documents, comment));
}

/** A long list is printed this many items at a time, so that its text is never held whole. */
const BATCH = 100;

/** One value, in the format of `-o`. */
export function printData(value: unknown, format: Exclude<Format, 'text'>): void {
  if (!Array.isArray(value) || value.length <= BATCH) {
    process.stdout.write(format === 'json' ? toJson(value) : toYaml([value]));
    return;
  }
  for (let at = 0; at < value.length; at += BATCH) {
    const batch = value.slice(at, at + BATCH);
    const [before, after] = [at === 0 ? '[' : ',', at + BATCH < value.length ? '' : '\n]\n'];
    process.stdout.write(format === 'json' ? before + toJson(batch).slice(1, -3) + after : toYaml([batch]));
  }
}
