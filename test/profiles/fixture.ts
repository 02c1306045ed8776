/** Asks `impact` about saved objects, with the shipped profiles and any that are among the objects. */
import { assessImpact } from '../../src/commands/impact/impact.ts';
import { LAST_APPLIED } from '../../src/model/keys.ts';
import { parseObjectArguments } from '../../src/read/find-object.ts';
import { SavedCluster } from '../../src/read/saved.ts';
import { readAround } from '../../src/read/whole-cluster.ts';
import { obj, type Fields, type Obj } from '../support/objects.ts';

export const nameOf = ({ kind, metadata, name = metadata.name }: Fields): string => `${kind}/${name}`;

function merged(value: any, patch: any): any {
  if (typeof patch !== 'object' || patch === null || Array.isArray(patch)) return patch;
  const fields = Object.entries({ ...value, ...patch }).filter(([, inner]) => inner !== null);
  return Object.fromEntries(fields.map(([key, inner]) => [key, key in patch ? merged(value?.[key], inner) : inner]));
}

function withUids(objects: Obj[]): Obj[] {
  const uidOf = (one: Fields, namespace = '') => `${one.kind}-${namespace}-${one.name}`;
  const ownerUid = (reference: Fields, namespace?: string) =>
    uidOf(
      reference,
      objects.some((one) => nameOf(one) === nameOf(reference) && !one.metadata.namespace) ? '' : namespace,
    );
  return objects.map(({ metadata, ...rest }) => {
    const ownerReferences = metadata.ownerReferences?.map((one: Fields) => ({
      uid: ownerUid(one, metadata.namespace),
      ...one,
    }));
    const uid = uidOf({ kind: rest.kind, name: metadata.name }, metadata.namespace);
    return {
      ...rest,
      metadata: { uid, resourceVersion: '1', ...metadata, ...(ownerReferences && { ownerReferences }) },
    } as Obj;
  });
}

const SYNCING = [
  obj('v1', 'ConfigMap', 'argocd-cm', 'argocd', {}, { data: { 'application.resourceTrackingMethod': 'annotation' } }),
  obj(
    'argoproj.io/v1alpha1',
    'Application',
    'fixture',
    'argocd',
    {},
    { spec: { destination: { server: 'https://kubernetes.default.svc' } } },
  ),
];

/** A fixture's objects, with a case's `patch` applied and with UIDs. */
export function objectsOfCase(given: Obj[], { patch = {} }: Fields): Obj[] {
  return withUids(given.flatMap((one) => (nameOf(one) in patch ? (merged(one, patch[nameOf(one)]) ?? []) : one)));
}

/** @param question A case of a fixture: `delete`, or `edit` and `to`, and `patch`. */
export async function outcomesOf(given: Obj[], { delete: gone, edit, to, patch = {} }: Fields) {
  for (const name of [gone ?? edit, ...Object.keys(patch)])
    if (!given.some((one) => nameOf(one) === name)) throw new Error(`The fixture has no ${name}.`);
  const objects = objectsOfCase(given, { patch });
  const parent = objects.find((one) => nameOf(one) === (gone ?? edit))!;
  const { kind, apiVersion, metadata } = edit ? SYNCING[1] : parent;
  const group = apiVersion.includes('/') ? `.${apiVersion.split('/')[0]}` : '';
  // The parent is as an earlier sync left it, so a field that the edit takes out of the manifest goes.
  const applied = merged(parent, { metadata: { annotations: { [LAST_APPLIED]: JSON.stringify(parent) } } });
  const live = objects.map((one) => (edit && one === parent ? applied : one));
  const cluster = new SavedCluster([...live, ...(edit ? withUids(SYNCING) : [])] as any);
  const [subject] = parseObjectArguments(`${kind}${group}/${metadata.name}`, []);
  const read = await readAround(
    subject,
    { instanceLabels: [], namespace: metadata.namespace },
    { cluster, hub: cluster },
  );
  const { rows } = assessImpact(read, { manifests: edit && [merged(parent, { status: null, ...to })] });
  const isParent = ({ object }: Fields) =>
    nameOf(object) === nameOf(parent) && object.namespace === (parent.metadata.namespace ?? '');
  const having = (outcome: string) =>
    rows
      .filter((row) => row.outcome === outcome && !isParent(row))
      .map(({ object }) => nameOf(object))
      .sort();
  const own = rows.find(isParent);
  const destroys = own !== undefined && own.outcome !== 'Kept' && own.data;
  return { rows, notes: read.notes, own, deleted: having('Deleted'), unknown: having('Unknown'), destroys };
}
