import type { CachedObject } from '../../model/cached-object.ts';
import { compareText } from '../../model/text.ts';

/** Every risk that `doctor` reports, the most serious first. */
export const RISKS = [
  'Prune',
  'Delete',
  'ControllerDown',
  'PolicyNotReady',
  'ForbiddenOwner',
  'DeadOwner',
  'MissingInstanceLabel',
  'AnchorInApplication',
  'NoAdmission',
  'MistakenForGit',
  'OwnerOnData',
  'ConfirmationStands',
  'EmptySyncAllowed',
  'ManifestWaits',
  'DeletionWaits',
  'StaleOperation',
  'NeverPruned',
  'ExtraInstanceLabel',
  'UnhealthyChild',
  'HiddenByProject',
  'Hidden',
  'StuckProgressing',
  'HealthNotIgnored',
  'AnchorOnly',
  'HelmConflict',
  'Leftover',
] as const;

export type Risk = (typeof RISKS)[number];

/** A healthy cluster can have these, so they fail a run only if `--fail-on` asks for it. */
export const ADVISORIES: readonly Risk[] = ['EmptySyncAllowed', 'HelmConflict', 'Leftover'];

export const MOST_CHILDREN = 100;

export interface ObjectName {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
}

export interface Remedy {
  readonly remedy: string;
  /** The shipped policy that removes the risk. */
  readonly policy?: string;
  /** A setting of the operator that removes the risk without Kinship. */
  readonly setting?: string;
}

/** What a user needs to know before deleting an object whose parent has gone. */
export interface LeftoverFacts {
  readonly created?: string;
  /** A PersistentVolumeClaim's capacity, or else its request. */
  readonly size?: string;
  /** The Pods and workloads that use it, such as `Deployment web`. Absent if they are not known, or if Pods do not use its kind. */
  readonly usedBy?: readonly string[];
  readonly command: string;
}

export interface Finding extends Remedy {
  readonly object: ObjectName;
  readonly risk: Risk;
  /** The same for all objects with the same problem, so that the report can group them. */
  readonly message: string;
  /** What is specific to this object. */
  readonly detail?: string;
  /** The heading to report it under: the operator's name, or else the parent's kind. */
  readonly family: string;
  readonly parent?: ObjectName;
  readonly application?: string;
  /** For a finding about Argo CD itself, the first of the objects that it affects. */
  readonly children?: readonly ObjectName[];
  readonly leftover?: LeftoverFacts;
  /** What the finding assumes because it could not be read. */
  readonly assumes?: readonly string[];
}

export function objectName({ kind, namespace, name }: Pick<CachedObject, 'kind' | 'namespace' | 'name'>): ObjectName {
  return { apiVersion: kind.apiVersion, kind: kind.kind, ...(namespace && { namespace }), name };
}

export function worstFirst(findings: readonly Finding[]): Finding[] {
  const keyOf = ({ family, object }: Finding): string => `${family} ${object.kind} ${object.namespace} ${object.name}`;
  return [...findings].sort((a, b) => RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk) || compareText(keyOf(a), keyOf(b)));
}
