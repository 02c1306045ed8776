/** What a diagnosis needs of an object's metadata beyond its Entry: who wrote it, and what it was copied from. */
import { appliedManifestOf } from '../argocd/git-origin.ts';
import { objectKeyOf, type ObjectKey, type CachedObject } from '../model/cached-object.ts';
import { ARGOCD_MANAGERS, MANAGER } from '../model/keys.ts';
import type { Dictionary, KubeObject, ManagedFieldsEntry, ObjectMeta } from '../model/object.ts';
import { intern } from '../cache/intern.ts';
import { APPLICATION } from '../argocd/application.ts';

export interface Trace {
  /** The field managers of the object itself, and of its status. */
  readonly writers: readonly string[];
  readonly statusWriters: readonly string[];
  readonly created: string;
  /** Those whose value could be a name. */
  readonly annotations: Dictionary;
  /** What its `last-applied-configuration` is of, if that is another object. */
  readonly copyOf?: ObjectKey;
}

export const NO_TRACE: Trace = { writers: [], statusWriters: [], created: '', annotations: {} };
export const CONTROL_PLANE = /^(kube-(apiserver|controller-manager|scheduler)|kubelet|api-priority-and-fairness.*)$/;
const TOOL = /^(kubectl|helm$|oc$|terraform|pulumi|argocd)/i;
const NAME = /^[\w.:-]{1,253}$/;

function managersOf(entries: readonly ManagedFieldsEntry[]): readonly string[] {
  const names = entries.flatMap(({ manager }) => (manager && manager.split('/')[0] !== MANAGER ? manager : []));
  return intern([...new Set(names)]);
}

function copyOf(entry: CachedObject, metadata: ObjectMeta): ObjectKey | undefined {
  const applied = entry.gitOrigin === 'No' ? appliedManifestOf(metadata, objectKeyOf(entry)) : undefined;
  const { kindId, name } = applied?.address ?? {};
  return kindId === entry.kind.id && name === entry.name ? undefined : applied?.address;
}

export function traceOf(entry: CachedObject, { metadata }: KubeObject): Trace {
  const { managedFields = [], annotations = {}, creationTimestamp = '' } = metadata;
  return {
    writers: managersOf(managedFields.filter(({ subresource }) => !subresource)),
    statusWriters: managersOf(
      managedFields.filter(({ subresource, fieldsV1 }) => subresource === 'status' || fieldsV1?.['f:status']),
    ),
    created: creationTimestamp,
    annotations: intern(
      Object.fromEntries(Object.entries(annotations).map(([key, value]) => [key, NAME.test(value) ? value : ''])),
    ),
    copyOf: copyOf(entry, metadata),
  };
}

/** Argo CD writes to every Application, whoever made it. */
export function isAppliedByArgoCd({ kind, gitOrigin }: CachedObject, { writers }: Trace): boolean {
  return (
    gitOrigin === 'Yes' && kind.id !== APPLICATION.id && writers.some((writer) => ARGOCD_MANAGERS.includes(writer))
  );
}

/** Made with a tool that people deploy with, and so not by an operator. */
export function isHandMade({ writers }: Trace): boolean {
  const authors = writers.filter((writer) => !CONTROL_PLANE.test(writer));
  return authors.length > 0 && authors.every((writer) => TOOL.test(writer));
}
