/** Describes the kinds that a policy names and the cluster does not serve. */
import type { View } from '../match/view.ts';
import { kindId } from '../model/kind.ts';
import { parseKindName, type Resolution } from '../policy/kinds.ts';
import { setsOf, type ObjectSet, type Policy } from '../policy/policy.ts';

type KindLookup = Pick<View, 'kindsOf' | 'catalog'>;

/** Every child of a policy asks this, and a resolution lasts as long as its catalog. */
const misspellings = new WeakMap<Resolution, string[]>();

/** A sentence for each kind that is served under a name which differs only in case. No wait would mend that. */
function misspellingsIn(set: ObjectSet, view: KindLookup): string[] {
  const resolution = view.kindsOf(set);
  const sentences =
    misspellings.get(resolution) ??
    resolution.missing.flatMap((text) => {
      const { kind, group } = parseKindName(text);
      const meant = view.catalog.kinds.find(
        (one) => one.kind.toLowerCase() === kind.toLowerCase() && one.group === (group?.toLowerCase() ?? one.group),
      );
      if (!meant || meant.id === kindId(kind, group ?? meant.group)) return [];
      return `the cluster does not serve ${text}, but it serves ${meant.id}: correct the spelling`;
    });
  misspellings.set(resolution, sentences);
  return sentences;
}

export function misspeltKinds(policy: Policy, view: KindLookup): string[] {
  return [...new Set(setsOf(policy).flatMap((set) => misspellingsIn(set, view)))];
}

/** Set if the cluster serves none of the set's kinds. */
export function whyUnserved(set: ObjectSet, view: KindLookup): string | undefined {
  const { kinds, missing } = view.kindsOf(set);
  if (kinds.length > 0 || missing.length === 0) return undefined;
  return misspellingsIn(set, view)[0] ?? `the cluster does not serve ${missing.join(' or ')}`;
}

/** The misspellings that leave the policy without any parent, or one of its rules without any child. */
export function disablingMisspellings({ parent, rules }: Policy, view: KindLookup): string[] {
  const sets = [...(parent ? [parent] : []), ...rules.map(({ children }) => children)];
  return [...new Set(sets.flatMap((set) => (view.kindsOf(set).kinds.length > 0 ? [] : misspellingsIn(set, view))))];
}
