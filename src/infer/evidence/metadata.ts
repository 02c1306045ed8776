/** Finds evidence in what a child has copied from its parent, and in its name. */
import type { ObjectKey, CachedObject } from '../../model/cached-object.ts';
import { TRACKING_ID } from '../../model/keys.ts';
import { kindId } from '../../model/kind.ts';
import { parseTrackingId } from '../../model/tracking-id.ts';
import { objectAt, type Inventory } from '../inventory.ts';
import { isCustom } from '../../model/builtin-kinds.ts';
import { WEIGHT, type ByName, type Evidence } from './evidence.ts';

/** A hash, or the five characters with which the API server completes a `generateName`. */
const GENERATED = /^((?=.*\d.*[a-z])[a-z0-9]{5,}|[bcdfghj-np-tv-xz24-9]{5})$/;

export function copyEvidence(child: CachedObject, inventory: Inventory): Evidence[] {
  const copiedFrom = (source: ObjectKey | undefined, what: string, matcher?: Evidence['matcher']): Evidence[] => {
    const parent = objectAt(inventory, source);
    if (!parent || parent === child) return [];
    const description = `the ${what} is a copy of the parent's`;
    return [{ child, parent, weight: WEIGHT.copy, place: 'copy', matcher, description }];
  };
  const id = parseTrackingId(child.annotations[TRACKING_ID]);
  return [
    ...copiedFrom(id && { ...id, kindId: kindId(id.kind, id.group) }, 'tracking-id', { trackingId: {} }),
    ...copiedFrom(inventory.traceOf(child).copyOf, 'last-applied-configuration'),
  ];
}

/** The child's copied tracking-id names the parent's namesake in another namespace, which may not have been read. */
export function isAboutNamesake({ child, parent }: Evidence): boolean {
  const id = child.namespace === parent.namespace ? undefined : parseTrackingId(child.annotations[TRACKING_ID]);
  if (id?.name !== parent.name || kindId(id.kind, id.group) !== parent.kind.id) return false;
  return parent.namespace !== '' && id.namespace !== parent.namespace;
}

/** Turns part of a name into a template: numbers become `{n}`, and words that look generated become `*`. */
function generalized(tokens: readonly string[], namespace: string | undefined): string {
  const text = tokens.join('');
  const parts = namespace ? text.split(new RegExp(`(?<![a-z0-9])${namespace}(?![a-z0-9])`)) : [text];
  const generalize = (word: string): string => (/^\d+$/.test(word) ? '{n}' : GENERATED.test(word) ? '*' : word);
  return parts.map((part) => part.replace(/[^-._:]+/g, generalize)).join('{namespace}');
}

/** Besides a custom resource, a workload can be a parent, as an operator's own Deployment is. */
export function nameEvidence(child: CachedObject, parents: ByName): Evidence[] {
  // Words are at the even indexes, and separators at the odd ones.
  const tokens = child.name.split(/([-._:])/);
  const evidence: Evidence[] = [];
  for (let from = 0; from < tokens.length; from += 2) {
    for (let to = from, name = tokens[from] ?? ''; to < tokens.length; name += `${tokens[++to]}${tokens[++to]}`) {
      for (const parent of parents.in('*', name)) {
        if (parent === child || !(isCustom(parent.kind) || parent.kind.group === 'apps')) continue;
        const isElsewhere = parent.namespace !== '' && parent.namespace !== child.namespace;
        const namespace = isElsewhere ? parent.namespace : undefined;
        const around = [tokens.slice(0, from), tokens.slice(to + 1)].map((part) => generalized(part, namespace));
        const template = around.join('{parent}');
        // A name reaches into another namespace only if it says which.
        if (isElsewhere && child.namespace && !template.includes('{namespace}')) continue;
        const [matcher, description] = [{ name: { templates: [template] } }, `the name is ${template}`];
        evidence.push({ child, parent, weight: WEIGHT.weak, place: 'name', matcher, needsMark: true, description });
      }
    }
  }
  return evidence;
}
