/** Objects and patches in the form that the commands report them. */
import type { CacheReader } from '../cache/reader.ts';
import type { PolicyResult } from '../link/context.ts';
import type { MetadataPatch } from '../link/patch.ts';
import { fitsKind } from '../match/pointer.ts';
import { everyReference, type CachedObject } from '../model/cached-object.ts';
import { own, type OwnerReference } from '../model/object.ts';
import { compareText } from '../model/text.ts';

export interface ObjectReference {
  readonly apiVersion: string | null;
  readonly kind: string | null;
  /** Empty for a cluster-scoped object. */
  readonly namespace: string;
  readonly name: string;
}

export type MetadataChange = { readonly op: 'add' | 'remove' } & (
  { readonly ownerReference: OwnerReference } | { readonly annotation: string; readonly value?: string }
);

export function referenceTo({ kind, namespace, name }: CachedObject): ObjectReference {
  return { apiVersion: kind.apiVersion, kind: kind.kind, namespace, name };
}

/** The parent that was found, or what is known of the one that was named. */
export function parentOf({ parent, named, rule }: PolicyResult, cache: CacheReader): ObjectReference | null {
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

/** By namespace, kind and name. */
export function inOrder(a: CachedObject, b: CachedObject): number {
  return compareText(a.namespace, b.namespace) || compareText(a.kind.id, b.kind.id) || compareText(a.name, b.name);
}
