/** Where a command's objects come from: a cluster, or saved files. */
import type { LivePolicy } from '../cache/policies.ts';
import type { Evaluation } from '../evaluator/evaluation.ts';
import type { Snapshot } from '../evaluator/snapshot.ts';
import type { Catalog } from '../model/catalog.ts';
import type { Policy } from '../policy/policy.ts';

export type ReportProgress = (text: string) => void;

export interface ObjectSource {
  readonly catalog: Catalog;
  /** Those of the POLICY arguments. */
  readonly given: readonly Policy[];
  /** The policies that are in the cluster, or among the saved objects. */
  readonly live: readonly LivePolicy[];
  /** What to say if there are neither. */
  readonly noPolicy: string;
  /** That of `-n`, or else of the kubeconfig's context. Saved objects have no context. */
  readonly namespace: string | undefined;
  fill(snapshot: Snapshot): Promise<void> | void;
  evaluate(snapshot: Snapshot): Promise<Evaluation[]> | Evaluation[];
  /** What could not be known, once the snapshot is assessed. */
  notes(snapshot: Snapshot, evaluations: readonly Evaluation[]): string[];
}
