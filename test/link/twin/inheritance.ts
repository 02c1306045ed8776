/** What operators do with tracking-ids, to all of their objects at once. */
import { pvc, TRACKING_ID, type Cluster, type Obj } from '../../support/index.ts';
import { manifestOf, OWN_KINDS, SIDES, type Family } from './model.ts';

/**
 * Has each postgresql's disk inherit its tracking-id and none of its guards, as Zalando's operator does with
 * `inherited_annotations`. No rule selects these disks.
 */
export async function passOnTrackingIds(cluster: Cluster, families: Family[]): Promise<void> {
  const databases = families.flatMap(({ children }) => children).filter(({ kind }) => kind === 'postgresql');
  for (const database of databases) {
    const pair = await Promise.all(SIDES.map((side) => cluster.get(manifestOf(database, side))));
    if (!pair.every((live) => live !== undefined)) continue;
    for (const { metadata } of pair) {
      const annotations = { [TRACKING_ID]: metadata.annotations?.[TRACKING_ID] };
      const disk = pvc(`pgdata-${metadata.name}`, metadata.namespace!, { annotations });
      if (annotations[TRACKING_ID] || !(await cluster.get(disk))) await cluster.apply(disk, 'postgres-operator');
    }
  }
}

function hasIdOfAnother({ kind, metadata }: Obj): boolean {
  return metadata.annotations?.[TRACKING_ID]?.endsWith(`/${kind}:${metadata.namespace}/${metadata.name}`) === false;
}

/**
 * Removes every tracking-id that names another object. While an operator's copy is left, Argo CD refuses no empty commit
 * on either side, and so such a commit would show nothing.
 */
export async function removeCopiedTrackingIds(cluster: Cluster, families: Family[]): Promise<void> {
  const lists = await Promise.all(OWN_KINDS.map(({ apiVersion, kind }) => cluster.list(apiVersion, kind)));
  for (const live of lists.flat().filter(hasIdOfAnother)) {
    const change = { metadata: { annotations: { [TRACKING_ID]: null } } };
    await cluster.patch(live, change).catch(async (error) => {
      if (await cluster.get(live)) throw error;
    });
  }
  // Kinship may take its protection off a child that is no longer exposed.
  for (const child of families.flatMap(({ children }) => children)) child.protected = false;
}
