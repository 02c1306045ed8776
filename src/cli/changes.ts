/** A patch, and a decision, as people and scripts read them. */
import type { MetadataPatch } from '../link/marks.ts';
import type { Verdict } from '../link/verdict.ts';
import { fitsKind } from '../match/pointer.ts';
import { everyReference, isAnchor, type Entry } from '../model/entry.ts';
import { RECEIPT } from '../model/keys.ts';
import { own, type OwnerReference } from '../model/object.ts';
import type { Reason } from '../model/reason.ts';
import type { World } from '../store/world.ts';
import { colors, harmless } from './output.ts';

export interface Reference {
  readonly apiVersion: string | null;
  readonly kind: string | null;
  /** Empty for a cluster-scoped object. */
  readonly namespace: string;
  readonly name: string;
}

export type Change = { readonly op: 'add' | 'remove' } & (
  { readonly ownerReference: OwnerReference } | { readonly annotation: string; readonly value?: string }
);

export function referenceTo({ kind, namespace, name }: Entry): Reference {
  return { apiVersion: kind.apiVersion, kind: kind.kind, namespace, name };
}

/** The parent that was found, or what is known of the one that was named. */
export function parentOf({ parent, named, rule }: Verdict, world: World): Reference | null {
  if (parent) return referenceTo(parent);
  const parents = world.standing(rule.policy)?.policy?.parent;
  if (!named || !parents) return null;
  const fitting = world.kindsOf(parents).kinds.filter((kind) => fitsKind(named, kind));
  const only = fitting.length === 1 ? fitting[0] : undefined;
  const namespace = named.namespace === '*' ? '' : (named.namespace ?? '');
  return { apiVersion: only?.apiVersion ?? null, kind: only?.kind ?? named.kind ?? null, namespace, name: named.name };
}

function ownerChanges(entry: Entry, after: readonly OwnerReference[]): Change[] {
  const before = everyReference(entry);
  const missing = (from: readonly OwnerReference[], among: readonly OwnerReference[]): OwnerReference[] =>
    from.filter(({ uid, apiVersion }) => !among.some((one) => one.uid === uid && one.apiVersion === apiVersion));
  return [
    ...missing(before, after).map((ownerReference): Change => ({ op: 'remove', ownerReference })),
    ...missing(after, before).map((ownerReference): Change => ({ op: 'add', ownerReference })),
  ];
}

export function changesOf(entry: Entry, patch: MetadataPatch | undefined): Change[] {
  const changes = patch?.ownerReferences === undefined ? [] : ownerChanges(entry, patch.ownerReferences ?? []);
  for (const [annotation, value] of Object.entries(patch?.annotations ?? {})) {
    const before = own(entry.held?.annotations, annotation) ?? own(entry.annotations, annotation);
    if (before !== undefined || value === null) changes.push({ op: 'remove', annotation, value: before });
    if (value !== null) changes.push({ op: 'add', annotation, value });
  }
  return changes;
}

function describeChange(change: Change): string {
  if ('annotation' in change)
    return `annotation ${change.annotation}${change.annotation === RECEIPT ? ' (the receipt)' : `: ${change.value}`}`;
  const { kind, name } = change.ownerReference;
  return `ownerReference ${kind}/${name}${isAnchor(change.ownerReference) ? ' (the anchor)' : ''}`;
}

export function diffLines(changes: readonly Change[]): string[] {
  return changes.map((change) => {
    const text = harmless(describeChange(change));
    return `  ${change.op === 'add' ? colors.green(`+ ${text}`) : colors.red(`- ${text}`)}`;
  });
}

export function colored(reason: Reason): string {
  if (reason === 'Linked' || reason === 'Protected') return colors.green(reason);
  return ['AlreadyOwned', 'ManagedByGit', 'Superseded'].includes(reason) ? reason : colors.yellow(reason);
}

export function describeVerdict({ reason, message, rule }: Verdict): string {
  return `${colored(reason)}: ${harmless(message)} ${colors.dim(`[${rule.policy}/${rule.name}]`)}`;
}

/** By namespace, kind and name. */
export function inOrder(a: Entry, b: Entry): number {
  const [one, other] =
    a.namespace !== b.namespace
      ? [a.namespace, b.namespace]
      : a.kind.id !== b.kind.id
        ? [a.kind.id, b.kind.id]
        : [a.name, b.name];
  return one < other ? -1 : Number(one > other);
}
