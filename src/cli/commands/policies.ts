import { readFileSync } from 'node:fs';
import { Command } from 'commander';
import { parseAllDocuments } from 'yaml';
import { hintAtShipped, openingComment, shippedFiles } from '../../read/files/shipped.ts';
import { UsageError } from '../../model/errors.ts';
import { harmless } from '../../model/text.ts';
import { colors, outputFlag, print, printData, type Format } from '../render/output.ts';

interface Flags {
  readonly output: Format;
}

function documentsIn(file: string): { metadata: { name: string } }[] {
  return parseAllDocuments(readFileSync(file, 'utf8')).map((one) => one.toJS() as { metadata: { name: string } });
}

function list({ output }: Flags): void {
  const rows = [...shippedFiles()].map(([name, file]) => ({
    name,
    policies: documentsIn(file).map(({ metadata }) => metadata.name),
    ...openingComment(file),
  }));
  if (output !== 'text') return printData(rows, output);
  const width = Math.max(...rows.map(({ name }) => name.length)) + 2;
  print([
    colors.bold(`${'NAME'.padEnd(width)}WRITTEN FOR`),
    ...rows.map(({ name, read }) => name.padEnd(width) + read.replace(/\.( .*)?$/, '')),
    '',
    '`kinship policies NAME` prints one, and `kinship plan NAME` shows what it would change.',
  ]);
}

/** YAML is printed as it was written, because its comments say what the policy covers. */
function show(names: readonly string[], { output }: Flags): void {
  const shipped = shippedFiles();
  const files = [...new Set(names)].map((name) => {
    const file = shipped.get(name);
    if (!file) throw new UsageError(`${harmless(name)}: no such shipped policy${hintAtShipped(name)}`);
    return file;
  });
  if (output === 'json') printData({ apiVersion: 'v1', kind: 'List', items: files.flatMap(documentsIn) }, output);
  else process.stdout.write(files.map((file) => readFileSync(file, 'utf8')).join('---\n'));
}

export function policiesCommand(): Command {
  return new Command('policies')
    .description('List the policies that come with Kinship, or print the named ones. It needs no cluster.')
    .argument('[name...]', 'shipped policies to print')
    .addOption(outputFlag())
    .addHelpText('after', '\nExamples:\n  kinship policies\n  kinship policies cert-manager > cert-manager.yaml')
    .action((names: string[], flags: Flags) => (names.length > 0 ? show(names, flags) : list(flags)));
}
