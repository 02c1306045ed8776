/** What tests ask about live objects. */
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Api } from './api.ts';
import { configMap, keyOf, policy, SYNC_OPTIONS, type Fields, type Obj } from './objects.ts';
import { eventually, noteAssertion } from './wait.ts';

/** The live metadata. It throws if the object is gone or going, so no check passes on a deleted object. */
export async function metadata(api: Api, ref: Obj): Promise<Obj['metadata']> {
  const live = await api.get(ref);
  if (!live || live.metadata.deletionTimestamp) throw new Error(`${keyOf(ref)} was deleted`);
  return live.metadata;
}

/** Sorted, as `Kind/name`. */
export async function owners(api: Api, ref: Obj): Promise<string[]> {
  const { ownerReferences = [] } = await metadata(api, ref);
  return ownerReferences.map(({ kind, name }: Fields) => `${kind}/${name}`).sort();
}

export async function annotations(api: Api, ref: Obj): Promise<Record<string, string>> {
  return (await metadata(api, ref)).annotations ?? {};
}

export async function guarded(api: Api, ref: Obj): Promise<boolean> {
  const options = (await annotations(api, ref))[SYNC_OPTIONS]?.split(',') ?? [];
  return options.includes('Prune=false') && options.includes('Delete=false');
}

/** Waits until `parent`, an object or `Kind/name`, is among the child's owners. */
export async function linked(api: Api, child: Obj, parent: Obj | string, seconds?: number): Promise<void> {
  const key = typeof parent === 'string' ? parent : keyOf(parent);
  await eventually(async () => (await owners(api, child)).includes(key), `${key} owns ${keyOf(child)}`, seconds);
}

/** Waits until the object no longer exists. */
export async function gone(api: Api, ref: Obj, seconds?: number): Promise<void> {
  await eventually(async () => !(await api.get(ref)), `${keyOf(ref)} is gone`, seconds);
}

/** Waits until the garbage collector has caught up, so that an object's survival means something. */
export async function collected(api: Api): Promise<void> {
  const ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'absent', uid: randomUUID() }];
  await gone(api, await api.create(configMap(`canary-${randomUUID()}`, 'kube-system', { ownerReferences })));
}

/** Throws if an ownerReference, label or annotation differs from when each object was read. */
export async function untouched(api: Api, ...objects: Obj[]): Promise<void> {
  noteAssertion();
  for (const before of objects) {
    const now = await metadata(api, before);
    for (const field of ['ownerReferences', 'labels', 'annotations']) {
      const [was, is] = [before.metadata[field], now[field]].map((value) => JSON.stringify(value ?? null));
      if (!isDeepStrictEqual(JSON.parse(was!), JSON.parse(is!))) {
        throw new Error(`${keyOf(before)}: ${field} was ${was}, and is ${is}`);
      }
    }
  }
}

/** A policy's status; empty until it has one. */
export async function policyStatus(api: Api, name: string): Promise<Fields> {
  return (await api.get(policy(name, undefined, [])))?.status ?? {};
}

export async function readyCondition(api: Api, name: string): Promise<Fields | undefined> {
  return (await policyStatus(api, name)).conditions?.find(({ type }: Fields) => type === 'Ready');
}
