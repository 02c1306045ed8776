/** Plain objects and policies for the tests of pure logic. */
import type { Decision } from '../../src/link/decide.ts';
import type { PolicyState } from '../../src/link/context.ts';
import { fieldManager, type MetadataPatch } from '../../src/link/patch.ts';
import { Catalog } from '../../src/model/catalog.ts';
import { DEFAULT_INSTANCE_LABELS, LAST_APPLIED } from '../../src/model/keys.ts';
import { defineKind, kindIdOf, NAMESPACE } from '../../src/model/kind.ts';
import type { Unknown } from '../../src/model/reason.ts';
import { compilePolicy } from '../../src/policy/compile.ts';
import { describeProblem } from '../../src/policy/policy.ts';
import { fillFromObjects, policyStateFromFile, Snapshot } from '../../src/evaluator/snapshot.ts';
import { NO_PERSISTED_STATE, type PersistedState } from '../../src/cache/reader.ts';
import { decide } from '../../src/link/decide.ts';
import { obj, type Fields, type Obj } from './objects.ts';

export const DB = 'Db.example.com';
export const BY_LABEL = { label: { key: 'db' } };
/** The guards as Kinship writes them. */
export const GUARDS = {
  'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false,SetBy=kinship',
  'argocd.argoproj.io/compare-options': 'IgnoreExtraneous,SetBy=kinship',
};
export const ANCHOR_UID = 'anchor-uid';

const kind = (group: string, name: string, namespaced = true) =>
  defineKind({ group, version: 'v1', kind: name, plural: `${name.toLowerCase()}s`, namespaced });

export const CATALOG = new Catalog([
  NAMESPACE,
  ...['ConfigMap', 'Secret', 'Pod'].map((name) => kind('', name)),
  ...['Deployment', 'ReplicaSet'].map((name) => kind('apps', name)),
  ...['Db', 'Cache'].map((name) => kind('example.com', name)),
  kind('example.com', 'Volume', false),
]);

/** An object with a UID that follows from its name. Pass '' as the namespace of a cluster-scoped one. */
export function thing(id: string, name: string, meta: Fields = {}, fields: Fields = {}): Obj {
  const { apiVersion, kind, namespaced } = CATALOG.find(id)!;
  const namespace = namespaced ? (meta.namespace ?? 'a') : undefined;
  return obj(apiVersion, kind, name, namespace, { uid: `${kind}-${namespace}-${name}`, ...meta, namespace }, fields);
}

export const db = (name: string, meta?: Fields, fields?: Fields) => thing(DB, name, meta, fields);

export const childOf = (parent: string, name = 'child', meta: Fields = {}, id = 'ConfigMap') =>
  thing(id, name, { ...meta, labels: { db: parent, ...meta.labels } });

export const trackedAs = (name: string) => ({ 'argocd.argoproj.io/tracking-id': `app:example.com/Db:a/${name}` });

export function policyState(document: Obj, more: Partial<PolicyState> = {}): PolicyState {
  const { policy, problems } = compilePolicy(document);
  if (!policy) throw new Error(problems.map(describeProblem).join('\n'));
  return { ...policyStateFromFile(policy), ...more };
}

export interface Setting {
  unknowns?: Record<string, Unknown>;
  state?: Partial<PersistedState>;
  namespaces?: string[];
  catalog?: Catalog;
  /** The Application that has a manifest for every child. */
  manifestIn?: string;
}

export function snapshotOf(policies: (Obj | PolicyState)[], objects: Obj[], setting: Setting = {}): Snapshot {
  const snapshot = new Snapshot({
    policyStates: policies.map((one) => ('role' in one ? (one as PolicyState) : policyState(one as Obj))),
    catalog: setting.catalog ?? CATALOG,
    instanceLabels: DEFAULT_INSTANCE_LABELS,
    namespaces: setting.namespaces,
    state: { ...NO_PERSISTED_STATE, ...setting.state },
  });
  evaluateObjects(snapshot, [thing('Namespace', 'kube-system', { uid: ANCHOR_UID }), ...objects]);
  for (const watchSource of snapshot.store.watchSources)
    watchSource.unknown = setting.unknowns?.[watchSource.projection.kind.id];
  snapshot.cache.manifests = { applicationWith: () => setting.manifestIn };
  snapshot.cache.forgetConditions();
  return snapshot;
}

/** The object with the patch merged in, and `managedFields` naming the manager for what it added. */
export function patched(object: Obj, { ownerReferences, annotations }: MetadataPatch, manager: string): Obj {
  const next = JSON.parse(JSON.stringify(object)) as Obj;
  const { metadata } = next;
  const entries: Fields[] = (metadata.managedFields ??= []);
  const hold = (list: string, item: string, held: boolean) => {
    for (const entry of entries) delete entry.fieldsV1?.['f:metadata'][list]?.[item];
    if (held) entries.push({ manager, fieldsV1: { 'f:metadata': { [list]: { [item]: {} } } } });
  };
  if (ownerReferences !== undefined) {
    const uids = (references?: readonly Fields[] | null) => (references ?? []).map(({ uid }) => uid);
    const [before, after] = [uids(metadata.ownerReferences), uids(ownerReferences)];
    for (const uid of [...before, ...after]) {
      if (before.includes(uid) !== after.includes(uid))
        hold('f:ownerReferences', `k:{"uid":"${uid}"}`, after.includes(uid));
    }
    metadata.ownerReferences = ownerReferences ?? undefined;
  }
  for (const [key, value] of Object.entries(annotations ?? {})) {
    metadata.annotations = { ...metadata.annotations, [key]: value ?? undefined };
    hold('f:annotations', `f:${key}`, value !== null);
  }
  return JSON.parse(JSON.stringify(next));
}

/** The object after Argo CD has applied a manifest for it with these annotations, on the client side. */
export function appliedFromGit(object: Obj, declared: Fields = {}): Obj {
  const { apiVersion, kind, metadata } = object;
  const id = `app:${apiVersion.replace(/\/?v1$/, '')}/${kind}:${metadata.namespace ?? 'a'}/${metadata.name}`;
  const annotations = { ...declared, 'argocd.argoproj.io/tracking-id': id };
  const manifest = { apiVersion, kind, metadata: { name: metadata.name, namespace: metadata.namespace, annotations } };
  const changed = Object.entries(annotations).filter(([key, value]) => metadata.annotations?.[key] !== value);
  const written = { ...Object.fromEntries(changed), [LAST_APPLIED]: JSON.stringify(manifest) };
  return patched(object, { uid: '', resourceVersion: '', annotations: written }, 'argocd-controller');
}

export function afterDecision(object: Obj, { patch, policy, desired }: Decision): Obj {
  return patch ? patched(object, patch, fieldManager(policy, desired)) : object;
}

export const ownersOf = ({ metadata }: Obj): string[] =>
  (metadata.ownerReferences ?? []).map(({ kind, name }: Fields) => `${kind}/${name}`).sort();

/** Decides about `child` among the other objects, and gives the child as the write would leave it. */
export function decided(policies: (Obj | PolicyState)[], child: Obj, others: Obj[] = [], setting?: Setting) {
  const { store, cache } = snapshotOf(policies, [child, ...others], setting);
  const decision = decide(store.get(kindIdOf(child), child.metadata.namespace ?? '', child.metadata.name)!, cache);
  const after = afterDecision(child, decision);
  const { 'kinship.dev/link': linkRecord, ...annotations } = after.metadata.annotations ?? {};
  const [result] = decision.results;
  return {
    decision,
    after,
    linkRecord,
    annotations,
    owners: ownersOf(after),
    writes: decision.patch !== undefined,
    reason: result?.reason,
    message: result?.message,
    link: result?.link,
    parent: result?.parent?.name,
  };
}

export function withMeta(object: Obj, meta: Fields): Obj {
  return { ...object, metadata: { ...object.metadata, ...meta } };
}

/** `Snapshot.fillAndRead` without the promise, so that tests of pure logic stay synchronous. */
export function evaluateObjects(snapshot: Snapshot, objects: Parameters<typeof fillFromObjects>[1]) {
  for (;;) {
    fillFromObjects(snapshot, objects);
    const evaluations = snapshot.evaluate();
    if (snapshot.unfilled.length === 0) return evaluations;
  }
}
