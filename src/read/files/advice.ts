/** Warns about settings that are valid, but that the author of a policy is unlikely to want. */
import { isDataKind } from '../../model/data.ts';
import { BUILTIN_KINDS } from '../../model/builtin-kinds.ts';
import { kindId, type Kind } from '../../model/kind.ts';
import { parseKindName, resolveKinds } from '../../policy/kinds.ts';
import type { Policy, Problem, Rule } from '../../policy/policy.ts';
import type { ObjectSetSpec } from '../../policy/schema/sets.ts';
import { isNarrowed } from '../../policy/selector.ts';
import type { Path } from './place.ts';
import { closestKind, didYouMean, kindsSpelled } from './spelling.ts';

const GROUPS = new Set(BUILTIN_KINDS.kinds.map(({ group }) => group));

/** Finds the built-in kind that a name misspells. Custom groups are skipped, as only a cluster knows their kinds. */
function meantKind(text: string): Kind | undefined {
  const { kind, group } = parseKindName(text);
  if (kind === '*' || (group?.includes('.') && !GROUPS.has(group))) return undefined;
  const served = resolveKinds({ kinds: [kindId(kind, group ?? '')] }, BUILTIN_KINDS);
  if (served.missing.length === 0) return undefined;
  const meant = kindsSpelled(text, BUILTIN_KINDS)[0] ?? closestKind(text, BUILTIN_KINDS);
  return meant ?? kindsSpelled(kind, BUILTIN_KINDS)[0];
}

function kindWarnings(set: ObjectSetSpec | undefined, path: Path): Problem[] {
  return (set?.kinds ?? []).flatMap((text, i) => {
    const meant = meantKind(text);
    const message = `${text} is no built-in kind, so Kinship would wait for a CRD${didYouMean(meant?.id)}`;
    return meant ? [{ path: [...path, 'kinds', i], message }] : [];
  });
}

function ruleWarnings({ spec, link, deletes, matchers }: Rule, path: Path): Problem[] {
  const problems = (['children', 'requires', 'unless'] as const).flatMap((set) =>
    kindWarnings(spec[set], [...path, set]),
  );
  const warn = (field: string, message: string): number => problems.push({ path: [...path, field], message });
  const { kinds } = resolveKinds({ kinds: spec.children.kinds }, BUILTIN_KINDS);
  const data = kinds.find(isDataKind);
  if (link === 'Owner' && data) {
    const risk = deletes ? 'deletes the data with its parent, and in' : 'loses the data in';
    warn('link', `Owner on a ${data.kind} ${risk} a restore that keeps ownerReferences; prefer Tracking`);
  }
  const searching = matchers.find(({ type }) => type === 'name' || type === 'parentField' || type === 'event');
  const global = kinds.find(({ namespaced }) => !namespaced);
  if (searching && global && !isNarrowed(spec.children)) {
    const effect = `the ${searching.type} matcher links none without selector or where`;
    warn('children', `${global.kind} is cluster-scoped, so ${effect}`);
  }
  if (spec.health?.longRunning && kinds.length === spec.children.kinds?.length && !kinds.some(({ id }) => id === 'Pod'))
    warn('health', 'longRunning is for Pods, and the rule selects none');
  return problems;
}

export function adviceOn({ parent, rules }: Policy): Problem[] {
  return [
    ...kindWarnings(parent?.spec, ['spec', 'parent']),
    ...rules.flatMap((rule, i) => ruleWarnings(rule, ['spec', 'rules', i])),
  ];
}
