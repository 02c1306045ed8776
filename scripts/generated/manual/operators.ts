/** The references of the shipped policies and profiles, with an entry for each file. */
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { loadAll } from 'js-yaml';
import { groupBy } from '../../../src/model/group-by.ts';
import type { ProfileDocument } from '../../../src/policy/profile/schema.ts';
import type { PolicyDocument, PolicySpec } from '../../../src/policy/schema/schema.ts';
import { markdownTable, withCode } from './table.ts';

interface Shipped<Document extends { spec: unknown }> {
  readonly link: string;
  readonly specs: readonly Document['spec'][];
}

function shippedIn<Document extends { spec: unknown }>(folder: string): Shipped<Document>[] {
  return readdirSync(folder)
    .sort()
    .map((file) => ({
      link: `[${basename(file, '.yaml')}](../${folder}/${file})`,
      specs: (loadAll(readFileSync(`${folder}/${file}`, 'utf8')) as Document[]).map(({ spec }) => spec),
    }));
}

const MOST_KINDS = 3;

function kindsIn(sets: readonly PolicySpec['parent'][]): string {
  const all = sets.flatMap((set) => [
    ...(set?.kinds ?? []).map((kind) => (kind.startsWith('*') ? kind : kind.replace(/\..*/, ''))),
    ...(set?.categories ?? []).map((category) => `every ${category}`),
  ]);
  const names = [...new Set(all)];
  return withCode(names.slice(0, MOST_KINDS).join(', ') + (names.length > MOST_KINDS ? ', …' : ''));
}

export function policiesTable(): string {
  const rows = shippedIn<PolicyDocument>('policies').map(({ link, specs }) => {
    const rules = specs.flatMap((spec) => spec.rules);
    const links = new Set(rules.map((rule) => (rule.link === 'None' ? 'Health' : rule.link)));
    const [parents, children] = [specs.map(({ parent }) => parent), rules.map((rule) => rule.children)];
    return [link, kindsIn(parents), kindsIn(children), [...links].sort().join(', ')];
  });
  return markdownTable(['Policy', 'Parents', 'Children', 'Links'], rows);
}

/** The worst comes first, and a profile stands under the first that is true of it. */
const HEADINGS = {
  outside: 'Can destroy something outside the cluster',
  objects: 'Can delete objects',
  edits: 'Can destroy data only after an edit',
  nothing: 'Delete only through ownerReferences',
};

function worstIn(specs: readonly ProfileDocument['spec'][]): string {
  const all = specs.flatMap(({ rules }) => rules);
  const onDeletion = all.filter(({ trigger }) => trigger !== 'Edit');
  if (onDeletion.some(({ outside }) => outside)) return 'outside';
  if (onDeletion.length > 0) return 'objects';
  return all.length > 0 ? 'edits' : 'nothing';
}

export function profilesList(): string {
  const byWorst = groupBy(shippedIn<ProfileDocument>('profiles'), ({ specs }) => worstIn(specs));
  const entryOf = ({ link, specs }: Shipped<ProfileDocument>): string => {
    const wasRun = specs.some(({ describes }) => describes?.checked === 'Run');
    const releases = [...new Set(specs.map(({ describes }) => describes?.release))];
    return `${wasRun ? `**${link}**` : link} ${releases.join('/')}`;
  };
  return Object.entries(HEADINGS)
    .map(([worst, heading]) => `- ${heading}: ${(byWorst.get(worst) ?? []).map(entryOf).join(', ')}.`)
    .join('\n');
}
