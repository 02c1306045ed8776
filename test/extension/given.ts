/** Builds what Argo CD's page and API would give for Application `shop`, and the family that the extension makes of it. */
import { familyOfApplication } from '../../src/extension/family/family.ts';
import { packProfiles, unpackProfiles } from '../../src/extension/family/profiles.ts';
import { compileProfile } from '../../src/policy/profile/compile.ts';
import { shippedProfiles } from '../../src/read/profiles.ts';
import { INSTANCE, SYNC_OPTIONS, TRACKING_ID, type Fields } from '../support/objects.ts';

const profiles = unpackProfiles(packProfiles(shippedProfiles().map((one) => compileProfile(one).profile!)));
export const GUARDS = { [SYNC_OPTIONS]: 'Prune=false,Delete=false' };
export const ANCHOR = { kind: 'Namespace', name: 'kube-system', uid: 'anchor' };

/** A resource of Application `shop`. `git` is true if Git has it, and false if Argo CD wants to prune it. */
export function item(
  name: string,
  { kind = 'ConfigMap', group = '', namespace = 'shop', ...more }: Fields = {},
): Fields {
  return { kind, group, namespace, name, uid: `uid-${name}`, owners: [], ...more };
}

/** Like Argo CD, this lists the live object only for what is in Git or has no owner, and not for a hook. */
export function familyOf(
  items: Fields[],
  { syncOptions, finalizers, namespace = 'argocd', spec, status, ...given }: Fields = {},
) {
  const ref = ({ group, kind, namespace, name, uid }: Fields) => ({ group, kind, namespace, name, uid });
  const top = items.filter(({ owners, git }) => owners.length === 0 || git);
  const resources = top.map((one) => ({
    ...ref(one),
    hook: one.hook,
    ...(one.git !== undefined && {
      status: one.target || !one.git ? 'OutOfSync' : 'Synced',
      requiresPruning: !one.git,
    }),
  }));
  const liveOf = ({
    group,
    kind,
    namespace,
    name,
    uid,
    git,
    applied,
    annotations,
    labels,
    spec,
    finalizers,
    managedFields,
    object,
  }: Fields) => {
    if (object) return object;
    const id = git === undefined && !applied ? 'shop:/Other:shop/other' : `shop:${group}/${kind}:${namespace}/${name}`;
    const metadata = {
      namespace,
      name,
      uid,
      resourceVersion: '5',
      finalizers,
      managedFields,
      labels,
      annotations: { [TRACKING_ID]: id, ...annotations },
    };
    return { apiVersion: `${group}/v1`, kind, metadata, spec };
  };
  return familyOfApplication({
    application: {
      metadata: { name: 'shop', namespace, finalizers },
      spec: { destination: { namespace: 'shop' }, syncPolicy: { syncOptions }, ...spec },
      status: {
        resources,
        controllerNamespace: 'argocd',
        reconciledAt: '2026-01-01T00:00:00Z',
        sync: { status: 'Synced', revision: 'v1' },
        ...status,
      },
    },
    tree: {
      nodes: items.map((one) => ({
        ...ref(one),
        version: one.version,
        resourceVersion: one.stale ? '6' : '5',
        parentRefs: one.owners.map(ref),
      })),
    },
    objects: items.filter((one) => (top.includes(one) && !one.hook) || one.opened).map(liveOf),
    targets: new Map(items.filter((one) => one.target).map((one) => [one.uid, liveOf({ ...one, ...one.target })])),
    profiles,
    settings: { trackingMethod: 'annotation', appLabelKey: INSTANCE },
    version: 'v3.4.3+abc',
    ...given,
  });
}

export function byName(items: Fields[], read: (member) => unknown, given?: Fields) {
  return Object.fromEntries([...familyOf(items, given).members.values()].map((one) => [one.ref.name, read(one)]));
}

export const outcomesOf = (items: Fields[], given?: Fields) =>
  byName(items, ({ marks }) => marks && `${marks.prune.outcome} ${marks.delete.outcome}`, given);
