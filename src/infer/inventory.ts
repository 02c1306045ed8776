/** What inference is given: all that was read beforehand, and a way to ask for more. read/ provides both. */
import type { Predictor } from '../deletion/predictor.ts';
import type { KindFields } from '../cache/watch-plan.ts';
import type { Snapshot } from '../evaluator/snapshot.ts';
import type { PolicyResult } from '../link/context.ts';
import type { CachedObject, ObjectKey } from '../model/cached-object.ts';
import type { Kind } from '../model/kind.ts';
import { own, type KubeObject } from '../model/object.ts';
import type { Policy } from '../policy/policy.ts';
import type { Trace } from './traces.ts';

/** An operator that Kinship knows of, as data/operators.yaml describes it. */
export interface Operator {
  readonly name: string;
  /** Its file in policies/, without the extension. An operator that has none tolerates no link. */
  readonly policy?: string;
  readonly recognize: Readonly<Record<'groups' | 'labelKeys' | 'annotationKeys', readonly string[]>>;
  /** How the operator itself can be told to keep its children safe. */
  readonly setting?: string;
  /** A cluster has the operator if it serves one of the groups, or a kind in each of the categories. */
  readonly serves: Readonly<Record<'groups' | 'categories', readonly string[]>>;
  readonly ignoring?: IgnoreSetting;
  /** The operator's settings that list which of a parent's keys it copies to the children. */
  readonly inheriting?: Readonly<Record<'labels' | 'annotations', string>>;
}

/** An operator's list of annotations to ignore. A rule of its policy is off until the list has all the keys. */
export interface IgnoreSetting {
  readonly rule: string;
  readonly setting: string;
  /** Where the list can be, in the objects that the rule's `unless` selects. */
  readonly fields: readonly string[];
  readonly keys: readonly string[];
  readonly afterwards: string;
}

export interface Inventory {
  /** Holds the objects of every kind, the cluster's policies, and the shipped policies as if installed in Audit. */
  readonly snapshot: Snapshot;
  readonly predictor: Predictor;
  /** Set if only this namespace was read. */
  readonly namespace?: string;
  readonly operators: readonly Operator[];
  /** The names of the cluster's policies. */
  readonly installed: ReadonlySet<string>;
  /** Maps the name of each shipped policy in the snapshot to its file in policies/, without the extension. */
  readonly shipped: ReadonlyMap<string, string>;
  readonly traceOf: (entry: CachedObject) => Trace;
  /** The result of each policy for the object. The one that takes effect comes first. */
  resultsFor(entry: CachedObject): readonly PolicyResult[];
}

export interface ObjectQuery {
  readonly kind: Kind;
  /** Default: all namespaces. */
  readonly namespace?: string;
  /** It only saves work, so a reader may ignore it. */
  readonly fieldSelector?: string;
}

/** The reads that inference and drafting make beyond the inventory. */
export interface ObjectReader {
  /** Visits each whole object. A kind that cannot be listed has none, and the user is told what was skipped. */
  each(query: ObjectQuery, purpose: string, visit: (object: KubeObject) => void): Promise<void>;
  /** Loads a snapshot with the kinds and fields that these policies need, and the extra ones. */
  load(policies: readonly Policy[], extra?: readonly KindFields[]): Promise<Snapshot>;
}

export function objectAt({ snapshot }: Inventory, key: ObjectKey | undefined): CachedObject | undefined {
  return key && snapshot.store.get(key.kindId, key.namespace, key.name);
}

/** The result of the first policy that found a parent for the object. */
export function resultWithParent(inventory: Inventory, entry: CachedObject): PolicyResult | undefined {
  return inventory.resultsFor(entry).find(({ parent }) => parent);
}

/** Whether the object has one of the label or annotation keys by which the operator is recognized. */
export function hasOperatorKey(inventory: Inventory, { recognize }: Operator, entry: CachedObject): boolean {
  const hasLabel = recognize.labelKeys.some((key) => own(entry.labels, key) !== undefined);
  const { annotations } = inventory.traceOf(entry);
  return hasLabel || recognize.annotationKeys.some((key) => own(annotations, key) !== undefined);
}

/** Prefers the parent's API group: an operator's keys get copied, and one operator may install another's objects. */
export function operatorOf(inventory: Inventory, child: CachedObject, parent?: CachedObject): Operator | undefined {
  const { operators } = inventory;
  const serving = (entry: CachedObject | undefined): Operator | undefined =>
    entry && operators.find(({ recognize }) => recognize.groups.includes(entry.kind.group));
  const isInherited = (operator: Operator): boolean =>
    parent !== undefined && parent.kind !== child.kind && hasOperatorKey(inventory, operator, parent);
  const byKey = operators.find((operator) => hasOperatorKey(inventory, operator, child) && !isInherited(operator));
  return serving(parent) ?? byKey ?? (parent ? undefined : serving(child));
}
