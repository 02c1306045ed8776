/** What `doctor` reports for each cluster, and whether the run fails. */
import type { ArgoCd } from '../../argocd/argocd.ts';
import type { GuardedRoot } from './checks/guard.ts';
import { ADVISORIES, type Finding, type Risk } from './finding.ts';
import type { Installing } from './install.ts';

export interface ClusterReport {
  /** The name of the kubeconfig's context. */
  readonly context: string;
  readonly findings: readonly Finding[];
  /** How many findings the baseline has left out. */
  readonly accepted: number;
  readonly objects: number;
  readonly argocd?: Pick<ArgoCd, 'method' | 'labelKeys'> & { readonly applications?: number };
  /** Undefined for saved objects, and if the policies could not be listed. */
  readonly installing?: Installing;
  /** What the deletion guard protects, or would. */
  readonly guarded?: readonly GuardedRoot[];
  /** What could not be read. */
  readonly skipped: readonly string[];
  /** Why the cluster could not be checked at all. Only a run on several clusters goes on after that. */
  readonly failure?: string;
}

export interface ExitPolicy {
  /** The risks that fail the run. Default: all but the `ADVISORIES`. */
  readonly failOn?: readonly Risk[];
  readonly strict?: boolean;
}

export function failsRun({ findings, skipped, failure }: ClusterReport, { failOn, strict }: ExitPolicy): boolean {
  if (failure !== undefined || (strict && skipped.length > 0)) return true;
  return findings.some(({ risk }) => failOn?.includes(risk) ?? !ADVISORIES.includes(risk));
}
