/** Everything that `doctor` and `suggest` have read from a cluster before they start their analysis. */
import type { Predictor } from '../argocd/placement.ts';
import type { Snapshot } from '../evaluator/snapshot.ts';
import type { Client } from '../kube/client.ts';
import type { PolicyResult } from '../link/context.ts';
import type { CachedObject, ObjectKey } from '../model/cached-object.ts';
import { own } from '../model/object.ts';
import type { Operator } from '../read/operators.ts';
import type { Trace } from './traces.ts';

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

export interface Inspection {
  readonly inventory: Inventory;
  readonly client: Client;
  /** For the cluster that Argo CD runs in. It may be `client`. */
  readonly argoCdClient: Client;
  readonly argoCdNamespace: string;
  readonly onSkip: (note: string) => void;
}
