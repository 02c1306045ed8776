/** Finds ownerReferences that Kubernetes forbids, or whose owner no longer exists. */
import PQueue from 'p-queue';
import { hasUid } from '../../../deletion/fields.ts';
import { ApiError } from '../../../kube/errors.ts';
import { allOwners, anchorReference } from '../../../model/cached-object.ts';
import { groupOf, kindIdOf } from '../../../model/kind.ts';
import type { OwnerReference } from '../../../model/object.ts';
import type { KeysOf } from '../../../cache/indexer.ts';
import type { Finding } from '../finding.ts';
import type { Subject } from '../subject.ts';
import { findMetadata, type Cluster } from '../../../read/cluster.ts';

export interface Suspect {
  readonly subject: Subject;
  readonly reference: OwnerReference;
  readonly fault: keyof typeof FAULTS;
}

const UNLINK = 'Remove the ownerReference. A Tracking link shows the object without one.';
const REPAIR = "Remove the ownerReference, or give it the owner's present UID, if the object is to stay.";
const FAULTS = {
  scope: ['ForbiddenOwner', 'It is cluster-scoped and its owner is not, so the reference has no effect.', UNLINK],
  elsewhere: [
    'ForbiddenOwner',
    'Its owner is in another namespace, so the garbage collector counts it as gone.',
    UNLINK,
  ],
  gone: ['DeadOwner', 'Its owner does not exist: the garbage collector deletes it unless it has another.', REPAIR],
  unserved: ['DeadOwner', "Its owner's kind is not served: it is collected if that kind comes back.", REPAIR],
} as const;

const CONCURRENT_GETS = 6;
const byUid: KeysOf = ({ uid }) => [uid];

function faultOf({ entry, inventory }: Subject, reference: OwnerReference): Suspect['fault'] | undefined {
  const { store, cache } = inventory.snapshot;
  const kind = cache.catalog.find(kindIdOf(reference));
  if (!kind) return cache.catalog.doubtful.has(groupOf(reference.apiVersion)) ? undefined : 'unserved';
  if (kind.namespaced && !entry.namespace) return 'scope';
  const indexer = store.indexer(kind.id);
  if (!indexer || store.whyUnknown(kind.id, entry.namespace)) return undefined;
  if (store.get(kind.id, entry.namespace, reference.name)?.uid === reference.uid) return undefined;
  const [sameUid] = indexer.lookUp(byUid, byUid, reference.uid);
  return sameUid && sameUid.namespace !== entry.namespace ? 'elsewhere' : 'gone';
}

export function suspectReferences(subject: Subject): Suspect[] {
  const { entry } = subject;
  const anchors = entry.managed?.anchorUids.map(anchorReference) ?? [];
  return [...allOwners(entry), ...anchors].flatMap((reference) => {
    const fault = faultOf(subject, reference);
    return fault ? [{ subject, reference, fault }] : [];
  });
}

/** Reads both objects again: since their kinds were listed, the owner may have been created or the child deleted. */
async function isOwnerStillMissing(
  { subject: { entry, inventory }, reference }: Suspect,
  cluster: Cluster,
): Promise<boolean> {
  const kind = inventory.snapshot.cache.catalog.find(kindIdOf(reference));
  if (!kind) return true;
  const owner = await findMetadata(cluster, { kind, namespace: entry.namespace, name: reference.name });
  if (!(owner instanceof ApiError) && owner?.metadata.uid === reference.uid) return false;
  const child = await findMetadata(cluster, entry);
  return (
    child instanceof ApiError || Boolean(child?.metadata.ownerReferences?.some(({ uid }) => uid === reference.uid))
  );
}

/** An owner that is not among saved objects may still exist. One that was saved with another UID is gone. */
function isProvedBySaved({ subject: { entry, inventory }, reference, fault }: Suspect): boolean {
  if (fault !== 'gone') return fault !== 'unserved';
  const namesake = inventory.snapshot.store.get(kindIdOf(reference), entry.namespace, reference.name);
  return namesake !== undefined && !hasUid(namesake, reference.uid);
}

export async function ownerRisks(suspects: readonly Suspect[], cluster: Cluster): Promise<Finding[]> {
  const confirm = async (suspect: Suspect): Promise<Finding[]> => {
    const { subject, reference, fault } = suspect;
    if (cluster.saved && !isProvedBySaved(suspect)) return [];
    if (!cluster.saved && fault === 'gone' && !(await isOwnerStillMissing(suspect, cluster))) return [];
    const [risk, message, remedy] = FAULTS[fault];
    return [subject.finding(risk, message, { remedy }, `owned by ${reference.kind} ${reference.name}`)];
  };
  const queue = new PQueue({ concurrency: CONCURRENT_GETS });
  return (await queue.addAll(suspects.map((suspect) => () => confirm(suspect))).finally(() => queue.clear())).flat();
}
