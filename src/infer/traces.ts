/** The metadata that `doctor` and `suggest` need and the cache drops: who wrote an object, and what it copies. */
import { APPLICATION } from '../argocd/application.ts';
import { appliedManifestOf } from '../argocd/git-origin.ts';
import { intern } from '../cache/intern.ts';
import { objectKeyOf, type ObjectKey, type CachedObject } from '../model/cached-object.ts';
import { ARGOCD_MANAGERS, MANAGER } from '../model/keys.ts';
import type { Dictionary, KubeObject, ManagedFieldsEntry, ObjectMeta } from '../model/object.ts';

export interface Trace {
  /** The field managers of the object itself, and of its status. */
  readonly writers: readonly string[];
  readonly statusWriters: readonly string[];
  /** The writers of its content, without any that only added a label or a finalizer. If it has none, all its writers. */
  readonly authors: readonly string[];
  /** Whether a writer sends whole updates, which can replace others' annotations, rather than server-side applies. */
  readonly updated: boolean;
  readonly created: string;
  /** Every annotation key. To save memory, a value that cannot be a name, or a path such as `namespace/name`, is replaced by ''. */
  readonly annotations: Dictionary;
  /** The object that its `last-applied-configuration` describes, if that is a different object. */
  readonly copyOf?: ObjectKey;
}

export const NO_TRACE: Trace = {
  writers: [],
  statusWriters: [],
  authors: [],
  updated: false,
  created: '',
  annotations: {},
};
export const CONTROL_PLANE = /^(kube-(apiserver|controller-manager|scheduler)|kubelet|api-priority-and-fairness.*)$/;
const TOOL = /^(kubectl|helm$|oc$|terraform|pulumi|argocd)/i;
const NAME = /^([\w-]{1,63}\/){0,2}[\w.:-]{1,253}$/;

function managersOf(entries: readonly ManagedFieldsEntry[]): readonly string[] {
  const names = new Set<string>();
  for (const { manager } of entries)
    if (manager && manager !== MANAGER && !manager.startsWith(`${MANAGER}/`)) names.add(manager);
  return names.size > 0 ? intern([...names]) : NO_TRACE.writers;
}

function copyOf(entry: CachedObject, metadata: ObjectMeta): ObjectKey | undefined {
  const applied = entry.gitOrigin === 'No' ? appliedManifestOf(metadata, objectKeyOf(entry)) : undefined;
  const { kindId, name } = applied?.address ?? {};
  return kindId === entry.kind.id && name === entry.name ? undefined : applied?.address;
}

function holdsContent({ manager = '', fieldsV1 = {} }: ManagedFieldsEntry): boolean {
  return !CONTROL_PLANE.test(manager) && Object.keys(fieldsV1).some((field) => !/^f:(metadata|status)$/.test(field));
}

export function traceOf(entry: CachedObject, { metadata }: KubeObject): Trace {
  const { managedFields = [], annotations = {}, creationTimestamp = '' } = metadata;
  const writes = managedFields.filter(({ subresource }) => !subresource);
  return {
    writers: managersOf(writes),
    authors: managersOf(writes.some(holdsContent) ? writes.filter(holdsContent) : writes),
    statusWriters: managersOf(
      managedFields.filter(({ subresource, fieldsV1 }) => subresource === 'status' || fieldsV1?.['f:status']),
    ),
    updated: managersOf(writes.filter(({ operation }) => operation === 'Update')).length > 0,
    created: creationTimestamp,
    annotations: intern(
      Object.fromEntries(Object.entries(annotations).map(([key, value]) => [key, NAME.test(value) ? value : ''])),
    ),
    copyOf: copyOf(entry, metadata),
  };
}

/** Applications are left out, because Argo CD writes to each of them, whoever created it. */
export function isAppliedByArgoCd({ kind, gitOrigin }: CachedObject, { writers }: Trace): boolean {
  return (
    gitOrigin === 'Yes' && kind.id !== APPLICATION.id && writers.some((writer) => ARGOCD_MANAGERS.includes(writer))
  );
}

/** Whether only deployment tools such as kubectl or Helm wrote the object, which means that no operator did. */
export function isHandMade({ writers }: Pick<Trace, 'writers'>): boolean {
  const programs = writers.filter((writer) => !CONTROL_PLANE.test(writer));
  return programs.length > 0 && programs.every((writer) => TOOL.test(writer));
}
