/** What is known of custom kinds without a cluster: those that the shipped policies name. */
import known from '../../data/kinds.json' with { type: 'json' };
import { BUILTIN_KINDS } from './builtin-kinds.ts';
import { Catalog } from './catalog.ts';
import { defineKind, type Kind } from './kind.ts';
import { own, type Dictionary } from './object.ts';

function kindsIn(table: Readonly<Record<string, Dictionary>>, namespaced: boolean): Kind[] {
  return Object.entries(table).flatMap(([apiVersion, plurals]) => {
    const [group = '', version = ''] = apiVersion.split('/');
    return Object.entries(plurals).map(([kind, plural]) => defineKind({ group, version, kind, plural, namespaced }));
  });
}

/** The catalog for work without a cluster. The generators also fall back on it for a kind that is not installed yet. */
export const KNOWN_KINDS = new Catalog([
  ...BUILTIN_KINDS.kinds,
  ...kindsIn(known.namespaced, true),
  ...kindsIn(known.cluster, false),
]);

/** The label on the ClusterRoles that an operator makes for reading each kind of the category. */
export function readerLabel(category: string): string | undefined {
  return own<string>(known.categoryReaders, category);
}
