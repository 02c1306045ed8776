import { BUILTIN_GROUPS } from '../../src/model/builtin-kinds.ts';
import { readPolicies } from '../../src/read/files/policies.ts';
import { kindId } from '../../src/model/kind.ts';
import { parseKindName } from '../../src/policy/kinds.ts';

/** The custom kinds that the shipped policies name as parents. The controller lends no tracking-id to these. */
export async function parentKindFiles(): Promise<Record<string, string>> {
  const kinds = (await readPolicies(['policies']))
    .flatMap(({ parent }) => parent?.spec.kinds ?? [])
    .map(parseKindName)
    .flatMap(({ kind, group = '' }) => (kind === '*' || BUILTIN_GROUPS.has(group) ? [] : kindId(kind, group)));
  return { 'data/parent-kinds.json': `${JSON.stringify([...new Set(kinds)].sort(), null, 2)}\n` };
}
