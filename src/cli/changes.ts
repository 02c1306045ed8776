/** A patch, and a decision, as people and scripts read them. */
import type { MetadataPatch } from '../link/patch.ts';
import type { PolicyResult } from '../link/context.ts';
import { fitsKind } from '../match/pointer.ts';
import { everyReference, isAnchor, type CachedObject } from '../model/cached-object.ts';
import { LINK_RECORD } from '../model/keys.ts';
import { own, type OwnerReference } from '../model/object.ts';
import type { Reason } from '../model/reason.ts';
import type { CacheReader } from '../cache/reader.ts';
import { colors } from './render/output.ts';
import { harmless } from '../model/text.ts';

export interface Reference {
  readonly apiVersion: string | null;
  readonly kind: string | null;
  /** Empty for a cluster-scoped object. */
  readonly namespace: string;
  readonly name: string;
}

export type MetadataChange = { readonly op: 'add' | 'remove' } & (
  { readonly ownerReference: OwnerReference } | { readonly annotation: string; readonly value?: string }
);

export function referenceTo({ kind, namespace, name }: CachedObject): Reference {
  return { apiVersion: kind.apiVersion, kind: kind.kind, namespace, name };
}

/** The parent that was found, or what is known of the one that was named. */
export function parentOf({ parent, named, rule }: PolicyResult, cache: CacheReader): Reference | null {
  if (parent) return referenceTo(parent);
  const parents = cache.policyState(rule.policy)?.policy?.parent;
  if (!named || !parents) return null;
  const fitting = cache.kindsOf(parents).kinds.filter((kind) => fitsKind(named, kind));
  const only = fitting.length === 1 ? fitting[0] : undefined;
  const namespace = named.namespace === '*' ? '' : (named.namespace ?? '');
  return { apiVersion: only?.apiVersion ?? null, kind: only?.kind ?? named.kind ?? null, namespace, name: named.name };
}

function ownerChanges(entry: CachedObject, after: readonly OwnerReference[]): MetadataChange[] {
  const before = everyReference(entry);
  const missing = (from: readonly OwnerReference[], among: readonly OwnerReference[]): OwnerReference[] =>
    from.filter(({ uid, apiVersion }) => !among.some((one) => one.uid === uid && one.apiVersion === apiVersion));
  return [
    ...missing(before, after).map((ownerReference): MetadataChange => ({ op: 'remove', ownerReference })),
    ...missing(after, before).map((ownerReference): MetadataChange => ({ op: 'add', ownerReference })),
  ];
}

export function changesOf(entry: CachedObject, patch: MetadataPatch | undefined): MetadataChange[] {
  const changes = patch?.ownerReferences === undefined ? [] : ownerChanges(entry, patch.ownerReferences ?? []);
  for (const [annotation, value] of Object.entries(patch?.annotations ?? {})) {
    const before = own(entry.managed?.annotations, annotation) ?? own(entry.annotations, annotation);
    if (before !== undefined || value === null) changes.push({ op: 'remove', annotation, value: before });
    if (value !== null) changes.push({ op: 'add', annotation, value });
  }
  return changes;
}

function describeChange(change: MetadataChange): string {
  if ('annotation' in change)
    return `annotation ${change.annotation}${change.annotation === LINK_RECORD ? ' (the receipt)' : `: ${change.value}`}`;
  const { kind, name } = change.ownerReference;
  return `ownerReference ${kind}/${name}${isAnchor(change.ownerReference) ? ' (the anchor)' : ''}`;
}

export function diffLines(changes: readonly MetadataChange[]): string[] {
  return changes.map((change) => {
    const text = harmless(describeChange(change));
    return `  ${change.op === 'add' ? colors.green(`+ ${text}`) : colors.red(`- ${text}`)}`;
  });
}

export function colored(reason: Reason): string {
  if (reason === 'Linked' || reason === 'Protected') return colors.green(reason);
  return ['AlreadyOwned', 'ManagedByGit', 'Superseded'].includes(reason) ? reason : colors.yellow(reason);
}

export function describeResult({ reason, message, rule }: PolicyResult): string {
  return `${colored(reason)}: ${harmless(message)} ${colors.dim(`[${rule.policy}/${rule.name}]`)}`;
}

/** By namespace, kind and name. */
export function inOrder(a: CachedObject, b: CachedObject): number {
  const [one, other] =
    a.namespace !== b.namespace
      ? [a.namespace, b.namespace]
      : a.kind.id !== b.kind.id
        ? [a.kind.id, b.kind.id]
        : [a.name, b.name];
  return one < other ? -1 : Number(one > other);
}
