/** Decides whether the evidence that one object is the child of another is enough, given who created it. */
import type { CachedObject } from '../model/cached-object.ts';
import { own } from '../model/object.ts';
import { isCommonKey, isInGroupOf, keysOf, mentionsKind, WEIGHT, type Evidence } from './evidence/evidence.ts';
import { isOutputPath } from './evidence/fields.ts';
import type { Inventory } from './inventory.ts';
import { isCustom } from '../model/builtin-kinds.ts';
import { isCommonManager, makerLabelsOf, makerOf, type Maker } from './writers.ts';
import { RELEASE_NAME } from '../model/keys.ts';

/** A child, a possible parent, and all the evidence that connects them. */
interface Pairing {
  readonly child: CachedObject;
  readonly parent: CachedObject;
  readonly maker: Maker;
  readonly evidence: readonly Evidence[];
}

export interface Candidate extends Pairing {
  /** The weight of the strongest evidence. */
  readonly weight: number;
  /** Orders the candidates for one child. */
  readonly score: number;
}

function predatesParent({ child, parent }: Pairing, { traceOf }: Inventory): boolean {
  return traceOf(child).created < traceOf(parent).created;
}

/** An operator may copy Helm's annotations from its parent, so they count only if the parent's differ. */
function isCreatedByHelm({ child, parent }: Pairing, { traceOf }: Inventory): boolean {
  const { writers, annotations } = traceOf(child);
  const release = own(annotations, RELEASE_NAME);
  if (release === undefined) return false;
  return writers.includes('helm') || release !== own(traceOf(parent).annotations, RELEASE_NAME);
}

/** A chart's names and labels follow the release's name, so only a key about the parent itself says more. */
function admissibleUnderHelm(given: Pairing, inventory: Inventory): readonly Evidence[] | undefined {
  const { evidence, maker } = given;
  const keys = evidence.filter(({ weight, place }) => place === 'key' && weight >= WEIGHT.related);
  const release = evidence.filter(({ place }) => place === 'release');
  if (release.length > 0) return [...keys, ...release];
  if (!isCreatedByHelm(given, inventory)) return undefined;
  return maker === 'operator' ? keys : [];
}

function hasNamedAuthor({ child }: Pairing, { traceOf }: Inventory): boolean {
  return traceOf(child).authors.some((author) => !isCommonManager(author));
}

/** Whether the child is another program's, and refers to the parent only because it uses it. */
function onlyUses(given: Pairing, inventory: Inventory): boolean {
  const { maker, evidence } = given;
  if (maker !== 'another' || !evidence.every(({ mayBeUse }) => mayBeUse)) return false;
  // Operators label their children, and one operator may write under a common name as well as under its own.
  return hasNamedAuthor(given, inventory) || !evidence.some(({ matcher }) => matcher?.label);
}

/** Leaves out the evidence that the child's origin speaks against. */
function admissible(given: Pairing, inventory: Inventory): readonly Evidence[] {
  const { child, parent, maker, evidence } = given;
  if (maker === 'person') {
    // A script that runs kubectl copies metadata as an operator does. A renamed duplicate is a person's own object.
    const isDuplicate = child.kind === parent.kind && child.name !== parent.name;
    return isDuplicate ? [] : evidence.filter(({ place }) => place === 'copy');
  }
  const isOlder = predatesParent(given, inventory);
  if (maker === 'operator') return evidence.filter(({ weight }) => weight > WEIGHT.doubtful || !isOlder);
  // People name an input after what reads it, and a status often repeats the spec, so neither says more.
  const isInput = evidence.some(({ place, weight }) => place === 'parent' && weight === WEIGHT.doubtful);
  // A parent also names and reports objects that were there before it, or that another program has made.
  const isOnlyNamed = ({ place }: Evidence): boolean =>
    (place === 'manifest' && isOlder) || (['parent', 'event'].includes(place) && (isOlder || maker === 'another'));
  const rest = evidence.filter((one) => one.weight >= (isInput ? WEIGHT.related : WEIGHT.weak) && !isOnlyNamed(one));
  return onlyUses({ ...given, evidence: rest }, inventory) ? [] : rest;
}

/** Whether the child has the parent's Application, in a way that the other objects of that Application do not explain. */
function sharesApplication({ child, parent, maker, evidence }: Pairing, { predictor }: Inventory): boolean {
  const application = predictor.of(child).claim?.name;
  if (application === undefined || application !== predictor.of(parent).claim?.name) return false;
  // A chart names and labels all that it has after the release, including resources that create nothing.
  return maker === 'alike' || child.name === parent.name || evidence.some(({ place }) => place === 'parent');
}

/** Whether the child has a key in the parent's API group that it has not copied, and that does not just name the parent. */
function hasKeyOfOperator({ child, parent, maker }: Pairing, inventory: Inventory): boolean {
  const inherited = keysOf(parent, inventory);
  return Object.entries(keysOf(child, inventory)).some(
    ([key, value]) =>
      isInGroupOf(key, parent) &&
      !isCommonKey(key) &&
      !Object.hasOwn(inherited, key) &&
      (maker === 'alike' || !value.includes(parent.name)),
  );
}

/** Whether something supports evidence that could be a coincidence, where no field manager proves the operator. */
function isCorroborated(given: Pairing, recurs: boolean, inventory: Inventory): boolean {
  const { child, parent, maker, evidence } = given;
  // Many things are named and labelled after a workload without being its children.
  if (parent.kind.group === 'apps' || maker === 'another') return false;
  if (sharesApplication(given, inventory)) return true;
  if (!isCustom(parent.kind) || predatesParent(given, inventory)) return false;
  const isNamedProgram = hasNamedAuthor(given, inventory);
  const isOutput = evidence.some(({ path }) => path !== undefined && isOutputPath(path));
  if (hasKeyOfOperator(given, inventory)) return true;
  // What the parent names may be an input however often that recurs, and whatever it is called.
  if (evidence.some(({ place }) => place === 'parent')) return isOutput && (maker === 'alike' || isNamedProgram);
  const isLabelledAndNamed = new Set(evidence.map(({ place }) => place)).size > 1;
  if (maker === 'alike') return recurs || isLabelledAndNamed;
  // Among all namespaces, something is bound to be named like a cluster-scoped resource.
  return recurs && isNamedProgram && (parent.namespace !== '' || child.namespace === '');
}

/** @param recurring The evidence whose pattern is also found under another parent. */
export function candidateFrom(
  all: readonly [Evidence, ...Evidence[]],
  recurring: ReadonlySet<Evidence>,
  inventory: Inventory,
): Candidate | undefined {
  const [{ child, parent }] = all;
  const maker = makerOf(child, parent, inventory);
  const given = { child, parent, maker, evidence: all };
  const evidence = admissibleUnderHelm(given, inventory) ?? admissible(given, inventory);
  if (evidence.length === 0) return undefined;
  const weight = Math.max(...evidence.map((one) => one.weight));
  const recurs = evidence.some((one) => recurring.has(one));
  const isProven = weight > WEIGHT.weak || maker === 'operator';
  if (!isProven && !isCorroborated({ ...given, evidence }, recurs, inventory)) return undefined;

  // Each term decides only between candidates that the terms before it leave equal.
  const score =
    100 * weight +
    40 * Number(maker === 'operator') +
    20 * Number(isCustom(parent.kind)) +
    4 * new Set(evidence.map(({ place }) => place)).size +
    2 * Number([child.name, ...makerLabelsOf(child)].some((text) => mentionsKind(text, parent))) +
    Number(recurs);
  return { ...given, evidence, weight, score };
}
