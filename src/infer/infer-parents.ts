/**
 * Gathers evidence/ for the parent of each ownerless object. It reads whole only custom resources, volumes and Events.
 *
 * Evidence that states a parent is enough by itself: a copied tracking-id, a key that mentions the parent's kind, a
 * reference, a status or an Event. A bare name needs a second sign. That the operator wrote the child always is one: its
 * field manager also writes the parent's status, or it or a `managed-by` label is named after the parent. Managers that
 * many programs share prove nothing. The other signs do not count if the child and the parent's status have different
 * managers: the parent's Application on the child, another key in the parent's API group, the same pattern under a
 * second parent, and a field that says that it is an output.
 *
 * A child that names both an object and its owner belongs to the nearer, and one that fits two unrelated parents equally
 * gets none. These are no children: what a tool such as kubectl made, what is older than the resource that names it,
 * what only uses a resource, and a leader's lock, whose next renewal a link would make conflict.
 */
import { isByTracking } from '../deletion/predictor.ts';
import type { CachedObject, DesiredMetadata } from '../model/cached-object.ts';
import { groupBy } from '../model/group-by.ts';
import { EVENT, LEASE } from '../model/kind.ts';
import { sourceEvidence, statefulSetEvidence, workloadEvidence } from './evidence/built-in.ts';
import { eventEvidence } from './evidence/events.ts';
import { ByName, type Evidence } from './evidence/evidence.ts';
import { childFieldEvidence, parentFieldEvidence } from './evidence/fields.ts';
import { keyEvidence } from './evidence/keys.ts';
import { copyEvidence, isAboutNamesake, nameEvidence } from './evidence/metadata.ts';
import { byRelease, releaseEvidence } from './evidence/release.ts';
import { chooseParents, type InferredParent } from './inferred-parent.ts';
import { resultWithParent, type Inventory, type ObjectReader } from './inventory.ts';
import { isSystemObject } from './kinds.ts';
import { isCustom } from '../model/builtin-kinds.ts';
import { isAppliedByArgoCd, isHandMade } from './traces.ts';

const VOLUME = 'PersistentVolume';
/** Older programs keep their lock in an annotation. */
const LOCK_ANNOTATION = /(^|\/)leader$/;
const PURPOSE = 'evidence in';

/**
 * Whether Argo CD would prune the object or delete it with the Application, although it never came from Git.
 *
 * @param desired Kinship's metadata on it. Default: what it has now.
 */
export function isAtRisk(entry: CachedObject, inventory: Inventory, desired?: DesiredMetadata): boolean {
  const { predictor } = inventory;
  const { inGit, onSync, onDeletion } = predictor.of(entry);
  if (entry.deleting || inGit || !(isByTracking(onSync) || isByTracking(onDeletion))) return false;
  if (desired && !(['Prune', 'Delete'] as const).some((action) => predictor.removesByTracking(entry, action, desired)))
    return false;
  return !isAppliedByArgoCd(entry, inventory.traceOf(entry));
}

function mayBeChild(entry: CachedObject, inventory: Inventory, thorough: boolean): boolean {
  if (entry.gitOrigin !== 'No' || entry.owners.length > 0 || entry.deleting || entry.managed?.parent) return false;
  const [trace, prediction] = [inventory.traceOf(entry), inventory.predictor.of(entry)];
  if (prediction.inGit || prediction.hiddenBy === 'exclusion') return false;
  // A patch makes the holder's next renewal of a lock conflict, which is too high a price for showing it.
  if (entry.kind.id === LEASE.id || Object.keys(trace.annotations).some((key) => LOCK_ANNOTATION.test(key)))
    return false;
  if (prediction.drawn === 'top' || isByTracking(prediction.onDeletion)) return true;
  // Nearly every claim has a volume that Argo CD does not show, so `doctor` does not report them.
  return entry.kind.id === VOLUME ? thorough && !isHandMade(trace) : !isSystemObject(entry, trace);
}

function mayBeParent(entry: CachedObject, { predictor }: Inventory, thorough: boolean): boolean {
  if (entry.deleting) return false;
  if (isCustom(entry.kind)) return thorough || predictor.of(entry).drawn !== 'nowhere';
  if (entry.gitOrigin !== 'No') return true;
  // These are often made by an operator, and have children of their own all the same.
  return (
    ['PersistentVolumeClaim', 'Secret', 'ConfigMap'].includes(entry.kind.id) && predictor.of(entry).drawn === 'under'
  );
}

function metadataEvidence(children: ByName, parents: ByName, inventory: Inventory): Evidence[] {
  const operated = parents.all.filter(({ kind }) => isCustom(kind) || kind.group === 'apps');
  const workloads = groupBy(
    operated.filter(({ kind }) => !isCustom(kind)),
    ({ namespace }) => namespace,
  );
  // All the resources of one kind have the same operator, so one stands for them.
  const samples = [...groupBy(operated, ({ kind, namespace }) => `${kind.id}/${namespace}`).values()]
    .map(([first]) => first)
    .filter(({ kind }) => isCustom(kind));
  const custom = groupBy(samples, ({ namespace }) => namespace);
  const neighbors = ({ namespace }: CachedObject): CachedObject[] =>
    workloads.has(namespace)
      ? [workloads.get(namespace), custom.get(namespace), custom.get('')].flatMap((some) => some ?? [])
      : [];
  return children.all.flatMap((child) => [
    ...copyEvidence(child, inventory),
    ...keyEvidence(child, parents, inventory),
    ...nameEvidence(child, parents),
    ...statefulSetEvidence(child, inventory),
    ...sourceEvidence(child, parents, inventory),
    ...workloadEvidence(child, neighbors(child), inventory),
  ]);
}

/** @param thorough Whether to also read Events, and to consider parents that no Application shows. */
export async function inferParents(
  inventory: Inventory,
  reader: ObjectReader,
  thorough: boolean,
): Promise<Map<CachedObject, InferredParent>> {
  const { snapshot, namespace } = inventory;
  const entries = [...snapshot.store.entries()];
  const children = new ByName(entries.filter((entry) => mayBeChild(entry, inventory, thorough)));
  const parents = new ByName(entries.filter((entry) => mayBeParent(entry, inventory, thorough)));
  const evidence = metadataEvidence(children, parents, inventory);
  const add = (found: readonly Evidence[]): void => found.forEach((one) => evidence.push(one));

  const unmatched = children.all.filter((child) => !resultWithParent(inventory, child));
  const releases = byRelease(children.all, inventory);
  const readAsParent = new Set(unmatched.length > 0 ? parents.all.filter(({ kind }) => isCustom(kind)) : []);
  const readAsChild = new Set(
    unmatched.filter(({ kind }) => kind.id === VOLUME || (isCustom(kind) && readAsParent.size > 0)),
  );
  const reads = [...new Set([...readAsParent, ...readAsChild].map(({ kind }) => kind))].map((kind) =>
    reader.each({ kind, namespace }, PURPOSE, (object) => {
      const entry = snapshot.store.get(kind.id, object.metadata.namespace ?? '', object.metadata.name);
      if (entry && readAsChild.has(entry)) add(childFieldEvidence(entry, object, parents));
      if (!entry || !readAsParent.has(entry)) return;
      add(parentFieldEvidence(entry, object, children));
      add(releaseEvidence(entry, object, releases, inventory));
    }),
  );
  if (thorough && readAsParent.size > 0) {
    const events = { kind: EVENT, namespace, fieldSelector: 'type!=Warning,involvedObject.kind!=Pod' };
    reads.push(reader.each(events, PURPOSE, (event) => add(eventEvidence(event, parents, children))));
  }
  await Promise.all(reads);
  return chooseParents(
    evidence.filter((one) => !isAboutNamesake(one)),
    inventory,
  );
}
