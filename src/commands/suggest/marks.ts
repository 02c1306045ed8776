/** Finds what an operator's children have in common, and an object that someone makes by hand would lack. */
import {
  domainOf,
  isCommonKey,
  trackingLabelsOf,
  type Evidence,
  type Narrowing,
} from '../../infer/evidence/evidence.ts';
import { hasAnnotation, isWrittenBy } from '../../infer/expressions.ts';
import type { Inventory } from '../../infer/inventory.ts';
import { CONTROL_PLANE } from '../../infer/traces.ts';
import { MAKER_KEY } from '../../infer/writers.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { own } from '../../model/object.ts';
import type { LabelSelector, ObjectSetSpec } from '../../policy/schema/sets.ts';

/** The values of these labels change with an upgrade, or from one object to the next. */
const VOLATILE_KEY = /version|chart|hash|revision|uid|checksum|generation|time/i;
/** A timestamp, a hash or a UID. */
const VOLATILE_VALUE = /(?=[a-f]*\d)[\da-f]{8}/;

function lasts(key: string, value = ''): boolean {
  return !VOLATILE_KEY.test(key) && !VOLATILE_VALUE.test(value);
}

function sharedBy<T>(lists: readonly (readonly T[])[]): T[] {
  const [first = [], ...rest] = lists;
  return first.filter((item) => rest.every((list) => list.includes(item)));
}

function operatorAnnotations(child: CachedObject, { traceOf }: Inventory): string[] {
  return Object.keys(traceOf(child).annotations).filter((key) => !isCommonKey(key));
}

function sharedWriter(children: readonly CachedObject[], { traceOf }: Inventory): Narrowing[] {
  const programsOf = (child: CachedObject): string[] =>
    traceOf(child).authors.flatMap((writer) => (CONTROL_PLANE.test(writer) ? [] : writer.replace(/\/.*/s, '/')));
  return sharedBy(children.map(programsOf))
    .slice(0, 1)
    .map((writer) => ({ where: isWrittenBy(writer) }));
}

export interface OperatorMarks {
  /** A label that names the operator, which a rule has even if it needs no mark. */
  readonly maker: readonly Narrowing[];
  /** The other marks, the best first. Labels come before conditions, because admission can rely on them. */
  readonly others: readonly Narrowing[];
}

/** What the operator has copied from a parent is no mark, because the next parent may not have it. */
export function operatorMarksOf(evidence: readonly Evidence[], inventory: Inventory): OperatorMarks {
  const tracking = trackingLabelsOf(inventory);
  const children = evidence.map(({ child }) => child);
  const ownKeys = ({ child, parent }: Evidence): string[] =>
    Object.keys(child.labels).filter((key) => own(parent.labels, key) !== child.labels[key] && !tracking.includes(key));
  const keys = sharedBy(evidence.map(ownKeys));
  const constant = Object.entries(children[0]?.labels ?? {}).filter(
    ([key, value]) =>
      keys.includes(key) &&
      lasts(key, value) &&
      evidence.every(
        ({ child, parent }) =>
          child.labels[key] === value &&
          (MAKER_KEY.test(key) || !(value.includes(parent.name) || value === parent.namespace)),
      ),
  );
  const annotations = sharedBy(
    evidence.map(({ child, parent }) =>
      operatorAnnotations(child, inventory).filter((key) => !operatorAnnotations(parent, inventory).includes(key)),
    ),
  );
  const isOperators = (key: string): boolean => domainOf(key) !== '' && !isCommonKey(key);
  const withKey = (some: readonly string[]): Narrowing[] => some.slice(0, 1).map((key) => ({ labelKeys: [key] }));
  const withLabel = (pairs: typeof constant): Narrowing[] =>
    pairs.slice(0, 1).map(([key, value]) => ({ labels: { [key]: value } }));
  const shared = sharedBy(children.map(({ labels }) => Object.keys(labels)));
  return {
    maker: withLabel(constant.filter(([key, value]) => MAKER_KEY.test(key) && value !== 'Helm')),
    others: [
      ...withLabel(constant.filter(([key]) => isOperators(key))),
      ...(constant.length > 0 ? [{ labels: Object.fromEntries(constant) }] : []),
      ...withKey(keys.filter(isOperators)),
      ...annotations.slice(0, 1).map((key) => ({ where: hasAnnotation(key) })),
      ...sharedWriter(children, inventory),
      // A StatefulSet's claims have nothing but the labels of its selector.
      ...withKey(shared.filter((key) => !tracking.includes(key))),
      ...withKey(shared.filter((key) => tracking.includes(key))),
    ],
  };
}

/** All that the objects share and that will last, for a rule that has no matcher to narrow it. */
export function tightestNarrowing(objects: readonly CachedObject[], inventory: Inventory): Narrowing {
  const keys = sharedBy(objects.map(({ labels }) => Object.keys(labels)));
  const [{ labels } = { labels: {} }] = objects;
  const isConstant = (key: string): boolean =>
    lasts(key, own(labels, key)) && objects.every((object) => object.labels[key] === own(labels, key));
  const isMarked = keys.some((key) => !trackingLabelsOf(inventory).includes(key));
  const [annotation] = sharedBy(objects.map((object) => operatorAnnotations(object, inventory)));
  const [writer] = isMarked ? [] : sharedWriter(objects, inventory);
  return {
    labels: Object.fromEntries(Object.entries<string>(labels).filter(([key]) => isConstant(key))),
    labelKeys: keys.filter((key) => !isConstant(key)),
    where: annotation === undefined ? writer?.where : hasAnnotation(annotation),
  };
}

/** A rule's `children`. */
export function childrenSpec(kindId: string, ...narrowings: readonly (Narrowing | undefined)[]): ObjectSetSpec {
  const matchLabels = Object.fromEntries(narrowings.flatMap((one) => Object.entries(one?.labels ?? {})));
  const keys = narrowings.flatMap((one) => one?.labelKeys ?? []).filter((key) => !Object.hasOwn(matchLabels, key));
  const selector: LabelSelector = {
    ...(Object.keys(matchLabels).length > 0 && { matchLabels }),
    ...(keys.length > 0 && { matchExpressions: keys.map((key) => ({ key, operator: 'Exists' })) }),
  };
  const where = [...new Set(narrowings.flatMap((one) => one?.where ?? []))].join(' && ');
  return { kinds: [kindId], ...(Object.keys(selector).length > 0 && { selector }), ...(where && { where }) };
}
