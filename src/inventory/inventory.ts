/** One look at a whole cluster: what `doctor` and `suggest` both start from. */
import type { Predictor } from '../argocd/prediction.ts';
import type { Snapshot } from '../evaluator/snapshot.ts';
import type { Client } from '../kube/client.ts';
import type { PolicyResult } from '../link/context.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { hasOperatorKey, type Operator } from './operators.ts';
import type { Trace } from './traces.ts';

export interface Inventory {
  /** It has every kind, the cluster's policies, and the shipped ones as if they were installed in Audit. */
  readonly snapshot: Snapshot;
  readonly predictor: Predictor;
  /** The only one that was read. */
  readonly namespace?: string;
  readonly operators: readonly Operator[];
  /** The names of the cluster's policies. */
  readonly installed: ReadonlySet<string>;
  /** The file in policies/, without its extension, of each shipped policy that the snapshot has. */
  readonly shipped: ReadonlyMap<string, string>;
  traceOf(entry: CachedObject): Trace;
  /** What the policies make of the object, the winner first. */
  resultsFor(entry: CachedObject): readonly PolicyResult[];
}

/** The parent's API group says most: an operator's keys get copied, and one operator installs another's resources. */
export function operatorOf(
  inventory: Inventory,
  child: CachedObject,
  parent: CachedObject | undefined,
): Operator | undefined {
  const { operators } = inventory;
  const serving = (entry: CachedObject | undefined): Operator | undefined =>
    entry && operators.find(({ recognize }) => recognize.groups.includes(entry.kind.group));
  const { annotations } = inventory.traceOf(child);
  const marking = operators.find(
    (operator) =>
      hasOperatorKey(operator, child, annotations) &&
      !(
        parent &&
        parent.kind !== child.kind &&
        hasOperatorKey(operator, parent, inventory.traceOf(parent).annotations)
      ),
  );
  return serving(parent) ?? marking ?? (parent ? undefined : serving(child));
}

export interface Inspection {
  readonly inventory: Inventory;
  readonly client: Client;
  /** For the cluster that Argo CD runs in. It may be `client`. */
  readonly argoCdClient: Client;
  readonly argoCdNamespace: string;
  readonly onSkip: (note: string) => void;
}
