import type { Entry } from '../model/entry.ts';
import type { Kind } from '../model/kind.ts';
import type { MatcherOf } from '../policy/policy.ts';
import type { Reading } from '../policy/template.ts';
import { choose } from './membership.ts';
import type { Outcome, Search } from './outcome.ts';
import { chooseClaimant } from './reach.ts';

/** The namespace to look in, `*` for all, or undefined if this reading cannot apply. */
function namespaceFor(kind: Kind, { namespace }: Reading, { child, rule }: Search): string | undefined {
  if (namespace === undefined) return kind.namespaced ? child.namespace || '*' : '';
  if (!kind.namespaced) return namespace === child.namespace ? '' : undefined;
  return namespace === child.namespace || !child.namespace || rule.spec.crossNamespace ? namespace : undefined;
}

/** Looks up each name that the child's could have been made from, so the cost does not grow with the number of parents. */
export function matchName({ templates }: MatcherOf<'name'>, search: Search): Outcome | undefined {
  const { child, parents, view } = search;
  const readings: Reading[] = [];
  for (const template of templates) {
    const more = template.read(child.name);
    if (!more)
      return { type: 'refused', reason: 'Ambiguous', message: `"${template.source}" fits the name in too many ways` };
    readings.push(...more);
  }
  if (readings.length === 0) return undefined;

  const { kinds, gap: kindsGap } = view.kindsOf(parents);
  if (kindsGap) return { type: 'unknown', gap: kindsGap };
  const candidates: Entry[] = [];
  const pointedAt = new Set<Entry>();
  for (const reading of readings) {
    for (const kind of kinds) {
      const namespace = namespaceFor(kind, reading, search);
      if (namespace === undefined) continue;
      const gap = view.gap(kind.id, namespace === '*' ? undefined : namespace);
      // Most readings of a name are wrong, and give namespaces that do not exist.
      if (gap?.outOfScope) continue;
      if (gap) return { type: 'unknown', gap };
      const found =
        namespace === '*'
          ? view.named(kind.id, reading.parent)
          : [view.get(kind.id, namespace, reading.parent) ?? []].flat();
      candidates.push(...found.filter(({ uid }) => uid !== child.uid));
      if (reading.namespace !== undefined) found.forEach((parent) => pointedAt.add(parent));
    }
  }
  return candidates.some((parent) => pointedAt.has(parent))
    ? choose(candidates, search)
    : chooseClaimant(candidates, search);
}
