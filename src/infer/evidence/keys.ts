/** Finds evidence in a child's labels and annotations, whose values may give the parent's name, namespace and kind. */
import { fitsKind } from '../../match/pointer.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import type { Kind } from '../../model/kind.ts';
import { own } from '../../model/object.ts';
import { listed } from '../../model/text.ts';
import { quote } from '../../policy/cel/write.ts';
import { mapOf, metadataText } from '../expressions.ts';
import type { Inventory } from '../inventory.ts';
import { isCustom } from '../../model/builtin-kinds.ts';
import {
  domainOf,
  hasWord,
  isCommonKey,
  isCopyKey,
  isInGroupOf,
  mentionsKind,
  trackingLabelsOf,
  WEIGHT,
  wordsOf,
} from './evidence.ts';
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
const GROUP_ENDING = /[-_.]?group$/i;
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

/** Whether the key says that its value made the object, as `owner-name` and `created-by` do. */
function saysOwner(key: string): boolean {
  return hasWord(key.slice(key.indexOf('/') + 1), [...OWNER_WORDS, 'by']);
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
  const [, group] = companionOf(key, GROUP_ENDING, pairs) ?? [];
  if (group?.includes('.') && group !== parent.kind.group) return 'other';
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

/** The ways in which one value can give more than a name. */
const LAYOUTS = [
  ['namespace', 'name'],
  ['kind', 'name'],
  ['kind', 'namespace', 'name'],
  ['namespace', 'kind', 'name'],
];

function qualifiedMatcher(text: string, separator: string, layout: readonly string[]): Evidence['matcher'] {
  const parts = `${text}.split(${quote(separator)})`;
  const reference = mapOf(Object.fromEntries(layout.map((part, i) => [part, `${parts}[${i}]`])));
  return { expression: `size(${parts}) == ${layout.length} ? dyn(${reference}) : dyn('')` };
}

/** A value such as `namespace/name`. Unless the kind is given too, only a copy points so at a built-in object. */
function qualifiedEvidence([key, value]: Pair, keys: Keys, parents: ByName, inventory: Inventory): Evidence[] {
  const { child, type } = keys;
  const separator = ['/', '_', ':', '.'].find((one) => value.includes(one));
  const parts = separator ? value.split(separator) : [];
  return LAYOUTS.filter(({ length }) => length === parts.length).flatMap((layout) => {
    const { namespace, kind: stated, name = '' } = Object.fromEntries(layout.map((part, i) => [part, parts[i]]));
    const found = namespace === undefined ? parents.seenFrom(child, name) : parents.in(namespace, name);
    return found.flatMap((parent): Evidence[] => {
      const kind = kindGiven(key, parent, keys, inventory);
      if (kind === 'other' || parent === child || !fitsKind({ name, kind: stated }, parent.kind)) return [];
      const isCopy = parent.kind === child.kind && ['Secret', 'ConfigMap'].includes(child.kind.id);
      const saysCopy = isCopy && (isCopyKey(key) || parent.name === child.name);
      const givesKind = kind !== undefined || (stated !== undefined && (isCustom(parent.kind) || saysOwner(key)));
      const weight = givesKind ? WEIGHT.named : saysCopy ? WEIGHT.related : weightOfKey(key, parent);
      if (weight === undefined) return [];
      const mayBeUse = !(kind ?? (saysCopy || saysOwner(key)));
      const description = `the ${type} ${key} gives the ${listed(layout)} of the ${parent.kind.kind}`;
      const matcher = qualifiedMatcher(metadataText(type, key), separator ?? '', layout);
      const asking = kind && askingForKind(kind, type);
      return [{ child, parent, weight, place: 'key', mayBeUse, matcher, description, ...asking }];
    });
  });
}

/** Whether the key that gives a name and the one that gives a kind belong together. */
function identifiesWith(key: string, [kindKey]: Pair): boolean {
  // Any chart may call itself as a kind is called, so the common keys gain nothing from giving the kind.
  return !isCommonKey(key) && (KIND_ENDING.test(kindKey) || hasWord(key, IDENTITY_WORDS));
}

/** The key, if a matcher can read the kind from it. It cannot read a plural or a short name. */
function kindKeyIn([key, value]: Pair = ['', ''], { kind }: CachedObject): string | undefined {
  return KIND_ENDING.test(key) && value.toLowerCase() === kind.kind.toLowerCase() ? key : undefined;
}

function namedEvidence([key, name]: Pair, keys: Keys, parents: ByName, inventory: Inventory): Evidence[] {
  const { child, type, pairs } = keys;
  if (NAMESPACE_ENDING.test(key)) return [];
  const [namespaceKey, namespace] = companionOf(key, NAMESPACE_ENDING, pairs) ?? [];
  const found = namespace ? [...parents.in(namespace, name), ...parents.in('', name)] : parents.seenFrom(child, name);
  const trackingLabels = trackingLabelsOf(inventory);
  // Such a label holds the Application's name, which the parent only happens to have too.
  const isTracking = ({ labels }: CachedObject): boolean => trackingLabels.includes(key) && own(labels, key) === name;
  return found.flatMap((parent): Evidence[] => {
    const kind = kindGiven(key, parent, keys, inventory);
    if (kind === 'other' || parent === child || (!kind && isTracking(parent))) return [];
    const weight = kind && identifiesWith(key, kind) ? WEIGHT.named : weightOfKey(key, parent);
    // A child that gives a namespace means no cluster-scoped object, unless the key is clearly about that one.
    if (weight === undefined || (weight <= WEIGHT.weak && namespace && !parent.namespace)) return [];
    const placed = parent.namespace ? namespaceKey : undefined;
    const kindKey = kindKeyIn(kind, parent);
    const more = [...(placed ? [`${placed} its namespace`] : []), ...(kind ? [`${kind[0]} its kind`] : [])];
    return [
      {
        child,
        parent,
        weight,
        place: 'key',
        mayBeUse: !placed && !saysOwner(key),
        matcher: { [type]: { key, ...(placed && { namespaceKey: placed }), ...(kindKey && { kindKey }) } },
        ...(kind && !kindKey && askingForKind(kind, type)),
        needsMark: weight <= WEIGHT.weak && !isInGroupOf(key, parent),
        description: [`the ${type} ${key} names the ${parent.kind.kind}`, ...more].join(', '),
      },
    ];
  });
}

/** An operator may keep its children in its own namespace, and give only the name of a parent in another one. */
function distantEvidence([key, name]: Pair, { child, type, pairs }: Keys, parents: ByName): Evidence[] {
  if (companionOf(key, NAMESPACE_ENDING, pairs) || parents.seenFrom(child, name).length > 0) return [];
  return parents
    .in('*', name)
    .filter((parent) => parent !== child && isCustom(parent.kind) && weightOfKey(key, parent) === WEIGHT.named)
    .map((parent) => ({
      child,
      parent,
      weight: WEIGHT.doubtful,
      place: 'key',
      mayBeUse: true,
      matcher: { expression: mapOf({ name: metadataText(type, key), namespace: quote('*') }) },
      description: `the ${type} ${key} names the ${parent.kind.kind}, but not its namespace`,
    }));
}

/** No matcher finds an object by its UID alone, so this supports other evidence, or a rule names the objects. */
function uidEvidence([key, uid]: Pair, { child, type }: Keys, parents: ByName): Evidence[] {
  const parent = parents.withUid(uid);
  if (!parent || parent === child || !isCustom(parent.kind)) return [];
  const description = `the ${type} ${key} has the UID of the ${parent.kind.kind}`;
  return [{ child, parent, weight: WEIGHT.named, place: 'key', mayBeUse: !saysOwner(key), description }];
}

export function keyEvidence(child: CachedObject, parents: ByName, inventory: Inventory): Evidence[] {
  const all = { label: child.labels, annotation: inventory.traceOf(child).annotations };
  return (['label', 'annotation'] as const).flatMap((type) => {
    // Helm's annotations name a release, which release.ts deals with.
    const pairs = Object.entries(all[type]).filter(([key, value]) => value && domainOf(key) !== 'meta.helm.sh');
    return pairs.flatMap((pair) =>
      [namedEvidence, qualifiedEvidence, distantEvidence, uidEvidence].flatMap((find) =>
        find(pair, { child, type, pairs }, parents, inventory),
      ),
    );
  });
}
