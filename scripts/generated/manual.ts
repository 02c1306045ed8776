/** The references in the manual. Each stands between `<!-- generated: NAME -->` and `<!-- end -->`. */
import { readdirSync, readFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { fieldTables } from './manual/fields.ts';
import { commandsTable, flagsTable } from './manual/flags.ts';
import { metricsTable } from './manual/metrics.ts';
import { policiesTable, profilesList } from './manual/operators.ts';

const SECTION = /(<!-- generated: (\S+) -->)[^]*?(<!-- end -->)/g;

export async function manualFiles(): Promise<Record<string, string>> {
  const sections: Readonly<Record<string, string>> = {
    ...fieldTables(),
    commands: await commandsTable(),
    flags: await flagsTable(),
    metrics: metricsTable(),
    policies: policiesTable(),
    profiles: profilesList(),
  };
  const sectionNamed = (name: string, page: string): string => {
    if (!sections[name]) throw new Error(`${page} asks for the generated section ${name}, which does not exist.`);
    return sections[name];
  };
  const files: Record<string, string> = {};
  for (const page of readdirSync('docs').flatMap((file) => (file.endsWith('.md') ? `docs/${file}` : []))) {
    const text = readFileSync(page, 'utf8');
    if (!text.match(SECTION)) continue;
    const filled = text.replace(
      SECTION,
      (_, start: string, name: string, end: string) => `${start}\n\n${sectionNamed(name, page)}\n\n${end}`,
    );
    files[page] = await format(filled, { ...(await resolveConfig(page)), filepath: page });
  }
  return files;
}
