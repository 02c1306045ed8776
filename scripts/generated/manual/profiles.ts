/** The table of the shipped DeletionProfiles, with a row for each file. */
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { loadAll } from 'js-yaml';
import type { ProfileDocument, ProfileRuleSpec } from '../../../src/policy/profile/schema.ts';
import { markdownTable } from './table.ts';

function shapeOf({ trigger, children, outside }: ProfileRuleSpec): string {
  if (trigger === 'Edit') return 'on an edit';
  if (outside) return 'outside';
  return children ? 'children' : 'instances';
}

export function profilesTable(): string {
  const rows = readdirSync('profiles')
    .sort()
    .map((file) => {
      const specs = (loadAll(readFileSync(`profiles/${file}`, 'utf8')) as ProfileDocument[]).map(({ spec }) => spec);
      const each = (values: readonly (string | undefined)[]): string => [...new Set(values)].join(', ');
      return [
        `[${basename(file, '.yaml')}](../profiles/${file})`,
        each(specs.map(({ describes }) => describes?.release)),
        each(specs.map(({ describes }) => describes?.checked)),
        each(specs.flatMap(({ rules }) => rules.map(shapeOf)).sort()) || 'nothing',
      ];
    });
  return markdownTable(['Profile', 'Release', 'Checked', 'Deletes'], rows);
}
