/** Finds evidence in a child's labels and annotations, whose values may give the parent's name, namespace and kind. */
import { quote } from '../../generate/admission/cel.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { isCustom } from '../../inventory/kinds.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { DEFAULT_INSTANCE_LABELS } from '../../model/keys.ts';
import type { Kind } from '../../model/kind.ts';
import { own } from '../../model/object.ts';
import { mapOf, metadataText } from '../expressions.ts';
import { domainOf, hasWord, isCommonKey, isCopyKey, isInGroupOf, mentionsKind, WEIGHT, wordsOf } from './evidence.ts';
import type { ByName, Evidence } from './evidence.ts';

type Pair = readonly [key: string, value: string];

/** The labels or the annotations of one child. */
interface Keys {
  readonly child: CachedObject;
  readonly type: 'label' | 'annotation';
  readonly pairs: readonly Pair[];
}

const OWNER_WORDS = ['owner', 'owning', 'owned', 'parent'];
const IDENTITY_WORDS = ['name', 'cluster', 'instance', 'of', 'for', 'by', 'id'];
const NAMESPACE_ENDING = /[-_.]?(namespace|(?<=[-_./])ns)$/i;
const KIND_ENDING = /[-_.]?(kind|type)$/i;

/** `example.com/db-namespace` goes with `example.com/db-name`. Of several such keys, the closest one counts. */
function companionOf(key: string, ending: RegExp, pairs: readonly Pair[]): Pair | undefined {
  return pairs
    .filter(([other]) => other !== key && ending.test(other) && key.startsWith(other.replace(ending, '') || '/'))
    .sort(([a], [b]) => b.length - a.length)[0];
}

function spells(value: string, { id, kind, plural, shortNames }: Kind): boolean {
  return [id, kind, plural, ...shortNames].some((spelling) => spelling.toLowerCase() === value.toLowerCase());
}

/** Returns undefined if this key is no evidence for a parent of this kind. */
function weightOfKey(key: string, parent: CachedObject): number | undefined {
  const name = key.slice(key.indexOf('/') + 1);
  if (hasWord(name, ['namespace', 'ns'])) return undefined;
  const ofOwner = hasWord(name, OWNER_WORDS);
  // A key that names a Secret or a ConfigMap points at an input.
  const isAboutKind = mentionsKind(name, parent) && /name$/i.test(name) && !/secret|config|account/i.test(name);
  if (!isCustom(parent.kind)) return ofOwner || isAboutKind || parent.kind.group === 'apps' ? WEIGHT.weak : undefined;
  if (mentionsKind(name, parent)) return WEIGHT.named;
  const words = wordsOf(name);
  const ofIdentity = isInGroupOf(key, parent) && IDENTITY_WORDS.includes(words.at(-1) ?? '');
  return ofIdentity || ofOwner || words.join('') === 'clustername' ? WEIGHT.related : WEIGHT.weak;
}

/** What the other keys say of the parent's kind: that it is another one, or which of them gives it. */
function kindGiven(
  key: string,
  parent: CachedObject,
  { pairs }: Keys,
  inventory: Inventory,
): Pair | 'other' | undefined {
  const companion = companionOf(key, KIND_ENDING, pairs);
  if (companion && spells(companion[1], parent.kind)) return companion;
  const { kinds } = inventory.snapshot.cache.catalog;
  if (companion && (/kind$/i.test(companion[0]) || kinds.some(({ kind }) => kind === companion[1]))) return 'other';
  const domain = domainOf(key);
  const givesKind = ([other, value]: Pair): boolean =>
    other !== key && domainOf(other) === domain && value.toLowerCase() === parent.kind.kind.toLowerCase();
  return domain !== '' && isCustom(parent.kind) ? pairs.find(givesKind) : undefined;
}

/** The part of the evidence that makes a rule ask for the kind too. */
function askingForKind([key, value]: Pair, type: Keys['type']): Pick<Evidence, 'narrowing'> {
  return {
    narrowing:
      type === 'label' ? { labels: { [key]: value } } : { where: `${metadataText(type, key)} == ${quote(value)}` },
  };
}

/** A value `namespace/name`. Without a key that gives the kind, only a copy points so at a built-in object. */
function qualifiedEvidence([key, value]: Pair, keys: Keys, parents: ByName, inventory: Inventory): Evidence[] {
  const { child, type } = keys;
  const [namespace = '', name = ''] = value.split('/');
  const text = metadataText(type, key);
  const reference = mapOf({ namespace: `${text}.split('/')[0]`, name: `${text}.split('/')[1]` });
  const matcher = { expression: `${text}.contains('/') ? dyn(${reference}) : dyn('')` };
  return parents.in(namespace, name).flatMap((parent): Evidence[] => {
    const kind = kindGiven(key, parent, keys, inventory);
    const isCopy = parent.kind === child.kind && ['Secret', 'ConfigMap'].includes(child.kind.id);
    const saysCopy = isCopy && (isCopyKey(key) || parent.name === child.name);
    const weight = kind ? WEIGHT.named : saysCopy ? WEIGHT.related : weightOfKey(key, parent);
    if (kind === 'other' || weight === undefined || parent === child) return [];
    const description = `the ${type} ${key} gives the namespace and name of the ${parent.kind.kind}`;
    return [{ child, parent, weight, place: 'key', matcher, description, ...(kind && askingForKind(kind, type)) }];
  });
}

function namedEvidence([key, name]: Pair, keys: Keys, parents: ByName, inventory: Inventory): Evidence[] {
  const { child, type, pairs } = keys;
  const [namespaceKey, namespace] = companionOf(key, NAMESPACE_ENDING, pairs) ?? [];
  const found = namespace ? [...parents.in(namespace, name), ...parents.in('', name)] : parents.seenFrom(child, name);
  const trackingLabels = [...DEFAULT_INSTANCE_LABELS, ...inventory.predictor.argocd.labelKeys];
  return found.flatMap((parent): Evidence[] => {
    const kind = kindGiven(key, parent, keys, inventory);
    // This label holds the Application's name, which the parent only happens to have too.
    const isTracking = trackingLabels.includes(key) && own(parent.labels, key) === name && !kind;
    if (kind === 'other' || isTracking || parent === child || NAMESPACE_ENDING.test(key)) return [];
    const kindKey = kind && KIND_ENDING.test(kind[0]) && kind[1].toLowerCase() === parent.kind.kind.toLowerCase();
    // Any chart may call itself as a kind is called, so the common keys gain nothing from giving the kind.
    const isNamed = kind && !isCommonKey(key) && (KIND_ENDING.test(kind[0]) || hasWord(key, IDENTITY_WORDS));
    const weight = isNamed ? WEIGHT.named : weightOfKey(key, parent);
    if (weight === undefined) return [];
    const placed = parent.namespace ? namespaceKey : undefined;
    const more = [...(placed ? [`${placed} its namespace`] : []), ...(kind ? [`${kind[0]} its kind`] : [])];
    return [
      {
        child,
        parent,
        weight,
        place: 'key',
        matcher: { [type]: { key, ...(placed && { namespaceKey: placed }), ...(kindKey && { kindKey: kind[0] }) } },
        ...(kind && !kindKey && askingForKind(kind, type)),
        needsMark: weight <= WEIGHT.weak && !isInGroupOf(key, parent),
        description: [`the ${type} ${key} names the ${parent.kind.kind}`, ...more].join(', '),
      },
    ];
  });
}

export function keyEvidence(child: CachedObject, parents: ByName, inventory: Inventory): Evidence[] {
  const all = { label: child.labels, annotation: inventory.traceOf(child).annotations };
  return (['label', 'annotation'] as const).flatMap((type) => {
    // Helm's annotations name a release, which release.ts deals with.
    const pairs = Object.entries(all[type]).filter(([key, value]) => value && domainOf(key) !== 'meta.helm.sh');
    return pairs.flatMap((pair) =>
      (pair[1].includes('/') ? qualifiedEvidence : namedEvidence)(pair, { child, type, pairs }, parents, inventory),
    );
  });
}
