/** Where a command's objects come from: a cluster, or saved files. */
import type { LivePolicy } from '../cache/policies.ts';
import type { Evaluation } from '../evaluator/evaluation.ts';
import type { Snapshot } from '../evaluator/snapshot.ts';
import type { SavedObject } from './files/objects.ts';
import type { Catalog } from '../model/catalog.ts';
import type { Policy } from '../policy/policy.ts';

export type ReportProgress = (text: string) => void;

export interface ObjectSource {
  readonly catalog: Catalog;
  /** The policies from the POLICY arguments. */
  readonly given: readonly Policy[];
  /** The policies that are in the cluster, or among the saved objects. */
  readonly live: readonly LivePolicy[];
  /** The user may not list the cluster's policies, so `live` is empty. */
  readonly policiesForbidden?: boolean;
  /** The objects of `--from`. */
  readonly saved?: readonly SavedObject[];
  /** The message to show if there are neither given nor live policies. */
  readonly noPolicy: string;
  /** The namespace of `-n`, or else of the kubeconfig's context. Saved objects have no context. */
  readonly namespace: string | undefined;
  fill(snapshot: Snapshot): Promise<void> | void;
  evaluate(snapshot: Snapshot): Promise<Evaluation[]> | Evaluation[];
  /** Warnings about what could not be known. Call it after `evaluate`. */
  notes(snapshot: Snapshot, evaluations: readonly Evaluation[]): string[];
}
