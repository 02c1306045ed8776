/** The objects that a released Kinship left in a cluster, and how to put them into another cluster. */
import { crd, type Cluster, type Fields, type Obj } from '../../support/index.ts';

export const CRDS = [crd('example.com', 'Db'), crd('example.com', 'Bucket', { scope: 'Cluster' })];

/**
 * Creates the objects as they were recorded, with their status and managedFields. The server hands out new UIDs, so
 * each recorded UID is replaced wherever it stands. Returns the objects as the server stored them.
 */
export async function replay(cluster: Cluster, recorded: Obj[]): Promise<Obj[]> {
  let text = JSON.stringify(recorded);
  for (const object of recorded) {
    const { name, namespace, uid } = object.metadata;
    const live = (await cluster.get(object)) ?? (await cluster.create({ ...object, metadata: { name, namespace } }));
    text = text.replaceAll(uid, live.metadata.uid);
  }

  const stored: Obj[] = [];
  for (const object of JSON.parse(text) as Obj[]) {
    const { labels, annotations, ownerReferences, finalizers, managedFields } = object.metadata;
    const { metadata } = await cluster.patch(object, {
      metadata: { labels, annotations, ownerReferences, finalizers },
    });
    if (object.kind === 'LinkagePolicy') await cluster.patch(object, { status: object.status }, 'status');
    // This comes last, because a write that changes a field also becomes that field's manager.
    const entries = managedFields?.map((entry: Fields) => ({ ...entry, time: metadata.creationTimestamp }));
    stored.push(await cluster.patch(object, { metadata: { managedFields: entries ?? [{}] } }));
  }
  return stored;
}
