import type { CachedObject } from '../model/cached-object.ts';

/** The worst first. */
export const RISKS = [
  'Prune',
  'Delete',
  'ForbiddenOwner',
  'DeadOwner',
  'NoAdmission',
  'OwnerOnData',
  'StaleOperation',
  'NeverPruned',
  'HiddenByProject',
  'Hidden',
  'StuckProgressing',
  'AnchorOnly',
] as const;

export type Risk = (typeof RISKS)[number];

export interface ObjectName {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
}

export interface Remedy {
  readonly remedy: string;
  /** The shipped policy that mends it. */
  readonly policy?: string;
  /** What the operator itself offers. */
  readonly setting?: string;
}

export interface Finding extends Remedy {
  readonly object: ObjectName;
  readonly risk: Risk;
  /** The same for all objects with the same fault. */
  readonly message: string;
  /** What is particular to this one. */
  readonly detail?: string;
  /** The operator, or else the kind of the parent. */
  readonly family: string;
  readonly parent?: ObjectName;
  readonly application?: string;
  /** What the finding takes for granted, because it could not be read. */
  readonly assumes?: readonly string[];
}

export function objectName({ kind, namespace, name }: Pick<CachedObject, 'kind' | 'namespace' | 'name'>): ObjectName {
  return { apiVersion: kind.apiVersion, kind: kind.kind, ...(namespace && { namespace }), name };
}

export function worstFirst(findings: readonly Finding[]): Finding[] {
  const keyed = findings.map((finding) => {
    const { risk, family, object } = finding;
    return { finding, rank: RISKS.indexOf(risk), key: `${family} ${object.kind} ${object.namespace} ${object.name}` };
  });
  return keyed
    .sort((a, b) => a.rank - b.rank || (a.key < b.key ? -1 : Number(a.key > b.key)))
    .map((one) => one.finding);
}
