/** Lists the objects whose parent has gone, with what it takes to decide whether to delete them. */
import { operatorOf } from '../../../infer/inventory.ts';
import { ApiError } from '../../../kube/errors.ts';
import { missingParentOf } from '../../../link/leftover.ts';
import { keyOf, type CachedObject } from '../../../model/cached-object.ts';
import { resourceName } from '../../../model/kind.ts';
import { valuesAt, type FieldPath, type KubeObject } from '../../../model/object.ts';
import { collect } from '../../../read/cluster.ts';
import type { Inspection } from '../../../read/read-inventory.ts';
import { objectName, type Finding } from '../finding.ts';

/** How the user chose the cluster. A command that deletes must reach the same one. */
export interface KubectlTarget {
  readonly kubeconfig?: string;
  readonly context?: string;
}

const CLAIM = 'PersistentVolumeClaim';
const MESSAGE = 'Its parent does not exist, and nothing will delete it.';
const REMEDY =
  'Keep it if the parent may come back, or if anything uses it. Otherwise run the command beside it, which cannot be undone.';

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

function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

function deleteCommand({ kind, namespace, name }: CachedObject, { kubeconfig, context }: KubectlTarget): string {
  const flags = Object.entries({ '-n': namespace, '--context': context, '--kubeconfig': kubeconfig });
  const words = [`${resourceName(kind)}/${name}`, ...flags.flatMap(([flag, value]) => (value ? [flag, value] : []))];
  return `kubectl delete ${words.map(shellWord).join(' ')}`;
}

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

/** The Pods that have not ended and that use each object, by its key. Undefined if the Pods are not known. */
async function podsUsing(
  entries: CachedObject[],
  inspection: Inspection,
): Promise<Map<string, Set<string>> | undefined> {
  const users = new Map(
    entries.flatMap((entry) => (USES.has(entry.kind.id) ? [[keyOf(entry), new Set<string>()]] : [])),
  );
  if (users.size === 0) return users;
  const known = await visitAll('Pod', 'which Pods use the leftovers', inspection, (pod, namespace) => {
    if (valuesAt(pod, ['status', 'phase']).some((phase) => phase === 'Succeeded' || phase === 'Failed')) return;
    for (const [kindId, paths] of USES)
      for (const name of paths.flatMap((path) => valuesAt(pod, path)))
        users.get(keyOf({ kindId, namespace, name: String(name) }))?.add(pod.metadata.name);
  });
  return known ? users : undefined;
}

async function claimSizes(entries: CachedObject[], inspection: Inspection): Promise<Map<string, string>> {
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

export async function leftovers(inspection: Inspection, target: KubectlTarget): Promise<Finding[]> {
  const { inventory, reader } = inspection;
  const { store, cache } = inventory.snapshot;
  const found = [...store.entries()].flatMap((entry) => {
    const parent = missingParentOf(entry, cache);
    const isInScope = parent && [undefined, entry.namespace || parent.namespace].includes(inventory.namespace);
    return isInScope ? { entry, parent } : [];
  });
  const entries = found.map(({ entry }) => entry);
  const [users, sizes] = await Promise.all([podsUsing(entries, inspection), claimSizes(entries, inspection)]);
  return found.map(({ entry, parent }) => {
    const usedBy = users?.get(keyOf(entry));
    return {
      object: objectName(entry),
      risk: 'Leftover',
      message: MESSAGE,
      family: operatorOf(inventory, entry)?.name ?? parent.kind.id,
      parent: objectName(parent),
      remedy: REMEDY,
      leftover: {
        created: inventory.traceOf(entry).created || undefined,
        size: sizes.get(keyOf(entry)),
        usedBy: usedBy && [...usedBy].sort(),
        command: deleteCommand(entry, target),
      },
      assumes: reader.cluster.saved ? ['the parent would be among the saved objects if it existed'] : undefined,
    };
  });
}
