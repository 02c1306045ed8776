/** What the generators of RBAC and admission objects return, and how they name it. */
import { OWN_PREFIX, KINSHIP_NAMESPACE } from '../../model/keys.ts';
import type { Dictionary, KubeObject } from '../../model/object.ts';

export interface Note {
  readonly policy?: string;
  readonly rule?: string;
  readonly message: string;
  /** Set if the generated objects do not cover something that the policy names. */
  readonly incomplete?: boolean;
}

export interface Generated {
  readonly objects: readonly KubeObject[];
  /** What the objects do not cover, and what to do about it. Show every one. */
  readonly notes: readonly Note[];
}

export interface Account {
  readonly namespace: string;
  readonly name: string;
}

export const DEFAULT_ACCOUNT: Account = { namespace: KINSHIP_NAMESPACE, name: 'kinship' };

export function combined(parts: readonly Generated[]): Generated {
  return { objects: parts.flatMap(({ objects }) => objects), notes: parts.flatMap(({ notes }) => notes) };
}

/** Returns an admission policy and its binding, which has the same name and labels. */
export function withBinding(policy: KubeObject, spec: object): KubeObject[] {
  const binding = { kind: `${policy.kind}Binding`, spec: { policyName: policy.metadata.name, ...spec } };
  return [policy, { ...structuredClone(policy), ...binding }];
}

export function describeNote({ policy, rule, message }: Note): string {
  if (policy === undefined) return message;
  return `policy ${policy}${rule === undefined ? '' : `, rule ${rule}`}: ${message}`;
}

/** The name prefix of an account's cluster-scoped objects, so that two installations do not overwrite each other. */
export function prefixFor({ namespace, name }: Account, usual = DEFAULT_ACCOUNT): string {
  const isDefault = namespace === usual.namespace && name === usual.name;
  return isDefault ? 'kinship' : `kinship.${namespace}.${name}`;
}

export function labelsFor(policy?: string): Dictionary {
  return { 'app.kubernetes.io/part-of': 'kinship', ...(policy !== undefined && { [`${OWN_PREFIX}policy`]: policy }) };
}
