/** Reads what a person needs to know before deleting a leftover: what uses it, and how large it is. */
import { STATEFUL_SET } from '../../../argocd/inferred-owners.ts';
import { ApiError } from '../../../kube/errors.ts';
import { keyOf, type CachedObject } from '../../../model/cached-object.ts';
import { splitKindId } from '../../../model/kind.ts';
import { valuesAt, type FieldPath, type KubeObject } from '../../../model/object.ts';
import { collect } from '../../../read/cluster.ts';
import type { Inspection } from '../../../read/read-inventory.ts';

const CLAIM = 'PersistentVolumeClaim';

function inContainers(...paths: string[]): string[] {
  return ['containers', 'initContainers'].flatMap((list) => paths.map((path) => `${list}.${path}`));
}

/** Where a Pod's spec names an object of each kind. */
const USES = new Map(
  Object.entries({
    [CLAIM]: ['volumes.persistentVolumeClaim.claimName'],
    Secret: [
      ...['volumes.secret.secretName', 'volumes.projected.sources.secret.name', 'imagePullSecrets.name'],
      'volumes.csi.nodePublishSecretRef.name',
      ...inContainers('env.valueFrom.secretKeyRef.name', 'envFrom.secretRef.name'),
    ],
    ConfigMap: [
      ...['volumes.configMap.name', 'volumes.projected.sources.configMap.name'],
      ...inContainers('env.valueFrom.configMapKeyRef.name', 'envFrom.configMapRef.name'),
    ],
    ServiceAccount: ['serviceAccountName'],
  }).map(([kindId, paths]) => [kindId, paths.map((path): FieldPath => ['spec', ...path.split('.')])]),
);

/** Where each kind holds a Pod. A workload uses an object even while it has no Pod, as when it is scaled to zero. */
const PODS: Readonly<Record<string, FieldPath>> = {
  Pod: [],
  'Deployment.apps': ['spec', 'template'],
  [STATEFUL_SET]: ['spec', 'template'],
  'DaemonSet.apps': ['spec', 'template'],
  'Job.batch': ['spec', 'template'],
  'CronJob.batch': ['spec', 'jobTemplate', 'spec', 'template'],
};

/** Visits every whole object of the kind. Returns false if they are not known. */
async function visitAll(
  kindId: string,
  purpose: string,
  { inventory, reader: { cluster, catalog }, onSkip }: Inspection,
  visit: (object: KubeObject, namespace: string) => void,
): Promise<boolean> {
  const kind = catalog.find(kindId);
  if (!kind) return false;
  const seen = await collect(cluster, { kind, namespace: inventory.namespace }, (object) => {
    visit(object, object.metadata.namespace ?? '');
    return true;
  });
  if (seen instanceof ApiError) onSkip(`skipped ${purpose}: ${seen.message}`);
  // Saved objects without any Pod do not show that there is none.
  return !(seen instanceof ApiError) && (seen.length > 0 || !cluster.saved);
}

/**
 * The workloads, and the Pods that have not ended, that use each object, by its key and as `Kind name`. An object is
 * left out if Pods do not use its kind, or if no user was found and not all could be read.
 */
export async function usersOf(entries: CachedObject[], inspection: Inspection): Promise<Map<string, string[]>> {
  const users = new Map(
    entries.filter(({ kind }) => USES.has(kind.id)).map((entry) => [keyOf(entry), new Set<string>()]),
  );
  if (users.size === 0) return new Map();
  const read = Object.entries(PODS).map(async ([userKind, podPath]) => {
    const { kind } = splitKindId(userKind);
    const isKnown = await visitAll(userKind, `which ${kind}s use the leftovers`, inspection, (user, namespace) => {
      if (valuesAt(user, ['status', 'phase']).some((phase) => phase === 'Succeeded' || phase === 'Failed')) return;
      for (const [kindId, paths] of USES)
        for (const name of paths.flatMap((path) => valuesAt(user, [...podPath, ...path])))
          users.get(keyOf({ kindId, namespace, name: String(name) }))?.add(`${kind} ${user.metadata.name}`);
    });
    // Saved objects that have Pods are taken to have their workloads too.
    return isKnown || (inspection.reader.cluster.saved && userKind !== 'Pod');
  });
  const isComplete = (await Promise.all(read)).every(Boolean);
  return new Map(
    [...users].flatMap(([key, names]) => (isComplete || names.size > 0 ? [[key, [...names].sort()]] : [])),
  );
}

export async function claimSizes(entries: CachedObject[], inspection: Inspection): Promise<Map<string, string>> {
  const sizes = new Map<string, string>();
  if (!entries.some(({ kind }) => kind.id === CLAIM)) return sizes;
  await visitAll(CLAIM, 'the sizes of the leftovers', inspection, (claim, namespace) => {
    const [size] = [
      ...valuesAt(claim, ['status', 'capacity', 'storage']),
      ...valuesAt(claim, ['spec', 'resources', 'requests', 'storage']),
    ];
    if (typeof size === 'string' || typeof size === 'number')
      sizes.set(keyOf({ kindId: CLAIM, namespace, name: claim.metadata.name }), String(size));
  });
  return sizes;
}
