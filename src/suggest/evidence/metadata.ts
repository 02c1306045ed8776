/** Finds evidence in a child's metadata: what was copied from the parent, its labels, its annotations and its name. */
import type { ObjectKey, CachedObject } from '../../model/cached-object.ts';
import { DEFAULT_INSTANCE_LABELS, TRACKING_ID } from '../../model/keys.ts';
import { kindId } from '../../model/kind.ts';
import { own, type Dictionary } from '../../model/object.ts';
import { parseTrackingId } from '../../model/tracking-id.ts';
import { mentionsKind, WEIGHT, wordsOf, type ByName, type Evidence } from './evidence.ts';
import { isCustom } from '../../inventory/kinds.ts';
import { objectAt, type Inventory } from '../../inventory/inventory.ts';

const OWNER_WORDS = ['owner', 'owning', 'owned', 'parent'];

function copyEvidence(child: CachedObject, inventory: Inventory): Evidence[] {
  const copiedFrom = (source: ObjectKey | undefined, what: string, matcher?: Evidence['matcher']): Evidence[] => {
    const parent = objectAt(inventory, source);
    if (!parent || parent === child) return [];
    return [{ child, parent, weight: WEIGHT.copy, matcher, description: `the ${what} is a copy of the parent's` }];
  };
  const id = parseTrackingId(child.annotations[TRACKING_ID]);
  return [
    ...copiedFrom(id && { ...id, kindId: kindId(id.kind, id.group) }, 'tracking-id', { trackingId: {} }),
    ...copiedFrom(inventory.traceOf(child).copyOf, 'last-applied-configuration'),
  ];
}

/** Returns undefined if this key is no evidence for a parent of this kind. */
function weightOfKey(key: string, parent: CachedObject): number | undefined {
  const [name = '', domain = ''] = key.split('/').reverse();
  const words = wordsOf(name);
  if (words.includes('namespace') || words.includes('ns')) return undefined;
  const ofOwner = words.some((word) => OWNER_WORDS.includes(word));
  if (!isCustom(parent.kind)) return ofOwner ? WEIGHT.weak : undefined;
  if (mentionsKind(name, parent)) return WEIGHT.named;
  const { group } = parent.kind;
  const ofGroup = domain !== '' && (`.${group}`.endsWith(`.${domain}`) || domain.endsWith(`.${group}`));
  const ofIdentity = ['name', 'cluster', 'instance', 'of', 'for', 'by', 'id'].includes(words.at(-1) ?? '');
  return (ofGroup && ofIdentity) || ofOwner || words.join('') === 'clustername' ? WEIGHT.related : WEIGHT.weak;
}

function keyEvidence(
  child: CachedObject,
  type: 'label' | 'annotation',
  values: Dictionary,
  parents: ByName,
  inventory: Inventory,
): Evidence[] {
  const pairs = Object.entries(values).filter(([, value]) => value);
  const namespaceKeys = pairs.filter(([key]) => /(namespace|[-_./]ns)$/i.test(key));
  const trackingLabels = [...DEFAULT_INSTANCE_LABELS, ...inventory.predictor.argocd.labelKeys];
  return pairs.flatMap(([key, name]) => {
    // `example.com/db-namespace` goes with `example.com/db-name`, and not with any other label.
    const [namespaceKey, namespace] =
      namespaceKeys.find(([other]) => key.startsWith(other.replace(/[-_.]?(namespace|ns)$/i, '') || '/')) ?? [];
    const found = namespace ? [...parents.in(namespace, name), ...parents.in('', name)] : parents.seenFrom(child, name);
    return found.flatMap((parent): Evidence[] => {
      const weight = weightOfKey(key, parent);
      // This label holds the Application's name, which the parent only happens to have too.
      const isTracking = trackingLabels.includes(key) && own(parent.labels, key) === name;
      if (weight === undefined || isTracking || parent === child) return [];
      const placed = parent.namespace ? namespaceKey : undefined;
      const description = `the ${type} ${key} names the ${parent.kind.kind}${placed ? `, and ${placed} its namespace` : ''}`;
      return [
        { child, parent, weight, matcher: { [type]: { key, ...(placed && { namespaceKey: placed }) } }, description },
      ];
    });
  });
}

/** Turns part of a name into a template: numbers become `{n}`, and words that look generated become `*`. */
function generalized(tokens: readonly string[], namespace: string | undefined): string {
  const text = tokens
    .map((token) => (/^\d+$/.test(token) ? '{n}' : /^(?=.*\d.*[a-z])[a-z0-9]{5,}$/.test(token) ? '*' : token))
    .join('');
  return namespace ? text.replace(new RegExp(`(?<![a-z0-9])${namespace}(?![a-z0-9])`), '{namespace}') : text;
}

function nameEvidence(child: CachedObject, parents: ByName): Evidence[] {
  // Words are at the even indexes, and separators at the odd ones.
  const tokens = child.name.split(/([-._:])/);
  const evidence: Evidence[] = [];
  for (let from = 0; from < tokens.length; from += 2) {
    for (let to = from, name = tokens[from] ?? ''; to < tokens.length; name += `${tokens[++to]}${tokens[++to]}`) {
      for (const parent of parents.seenFrom(child, name).filter(({ kind }) => isCustom(kind))) {
        const namespace = child.namespace ? undefined : parent.namespace;
        const around = [tokens.slice(0, from), tokens.slice(to + 1)].map((part) => generalized(part, namespace));
        const template = around.join('{parent}');
        const matcher = { name: { templates: [template] } };
        evidence.push({ child, parent, weight: WEIGHT.weak, matcher, description: `the name is ${template}` });
      }
    }
  }
  return evidence;
}

export function metadataEvidence(child: CachedObject, parents: ByName, inventory: Inventory): Evidence[] {
  return [
    ...copyEvidence(child, inventory),
    ...keyEvidence(child, 'label', child.labels, parents, inventory),
    ...keyEvidence(child, 'annotation', inventory.traceOf(child).annotations, parents, inventory),
    ...nameEvidence(child, parents),
  ];
}
