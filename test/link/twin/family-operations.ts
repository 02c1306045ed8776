/** What operators and people do to one family. Each operation does the same on both sides, and returns what it did. */
import { randomUUID } from 'node:crypto';
import {
  ApiError,
  COMPARE_OPTIONS,
  copiedFrom,
  eventually,
  gone,
  obj,
  SYNC_OPTIONS,
  TRACKING_ID,
  type Cluster,
  type Fields,
  type Obj,
} from '../../support/index.ts';
import {
  deleteTwin,
  GROUPS,
  HOOK,
  manifestOf,
  parentGoes,
  parentOf,
  RESOURCE_POLICY,
  SIDES,
  WITH,
  WITHOUT,
  type Child,
  type Family,
  type History,
  type Side,
} from './model.ts';

interface Target {
  cluster: Cluster;
  family: Family;
  child: Child;
}

/** It returns undefined, and does nothing, if it does not suit the child. */
type Operation = (target: Target) => Promise<string | undefined> | string | undefined;

const CHILDREN_IN_A_FAMILY = 3;
const GUARDS = { [SYNC_OPTIONS]: 'Prune=false,Delete=false', [COMPARE_OPTIONS]: 'IgnoreExtraneous' };

/** Reads the child on each side that still has it, and acts on it. After a conflict it does both again. */
async function onBothSides({ cluster, child }: Target, act: (live: Obj, side: Side) => Promise<unknown>) {
  const onSide = async (side: Side): Promise<unknown> => {
    const live = await cluster.get(manifestOf(child, side));
    if (!live || live.metadata.uid !== child.uids[side] || live.metadata.deletionTimestamp) return;
    return act(live, side).catch((error: Error) => {
      const raced =
        error instanceof ApiError
          ? [404, 409].includes(error.code)
          : /Conflict|NotFound|resourceVersion should not/.test(error.message);
      if (!raced) throw error;
      return onSide(side);
    });
  };
  await Promise.all(SIDES.map(onSide));
}

function update(target: Target, change: (live: Obj, side: Side) => Fields): Promise<void> {
  return onBothSides(target, (live, side) =>
    target.cluster.replace({ ...live, metadata: { ...live.metadata, ...change(live, side) } }),
  );
}

function annotate(target: Target, annotations: Fields): Promise<void> {
  return update(target, ({ metadata }) => ({ annotations: { ...metadata.annotations, ...annotations } }));
}

/** What an operator writes that copies all of the parent's metadata. */
function copied({ family, child }: Target, side: Side): Fields {
  return copiedFrom(family.lastSeen[side]!, manifestOf(child, side).metadata.labels);
}

/** The object as `kubectl get -o yaml` prints it. */
function printed(live: Obj, changes: Fields = {}): Obj {
  return { ...live, metadata: { ...live.metadata, managedFields: undefined, ...changes } };
}

function disturb(child: Child): void {
  Object.assign(child, { protected: false, guardsDisturbed: true, undone: child.undone + 1 });
}

const foreignOwner = (child: Child, side: Side) => obj('v1', 'ServiceAccount', child.name, side);

const copyMetadata: Operation = async (target) => {
  const { child, family } = target;
  disturb(child);
  if (!child.inGit && family.lastSeen[WITHOUT]!.metadata.annotations[TRACKING_ID]) child.fromGit = false;
  await update(target, ({ metadata }, side) => {
    const { labels, annotations } = copied(target, side);
    return { labels: { ...metadata.labels, ...labels }, annotations: { ...metadata.annotations, ...annotations } };
  });
  return "the operator copies the parent's labels and annotations";
};

const overwriteMetadata: Operation = async (target) => {
  const copies = target.family.dice.chance(60);
  disturb(target.child);
  await update(target, (_, side) => (copies ? copied(target, side) : manifestOf(target.child, side).metadata));
  return `the operator replaces all labels and annotations with ${copies ? "the parent's" : 'its own'}`;
};

const overwriteGuard: Operation = async (target) => {
  const value = target.family.dice.pick(['Validate=false', 'Prune=false', 'Prune=true']);
  disturb(target.child);
  await annotate(target, { [SYNC_OPTIONS]: value });
  return `the operator sets sync-options to ${value}`;
};

const stripAnnotation: Operation = async (target) => {
  const key = target.family.dice.pick([SYNC_OPTIONS, COMPARE_OPTIONS, TRACKING_ID, HOOK, 'kinship.dev/link']);
  disturb(target.child);
  if (key === HOOK) target.child.hookStripped = true;
  await annotate(target, { [key]: undefined });
  return `the operator strips ${key}`;
};

/** Where Kinship has written the same value, nothing shows that a person wants it too. */
const protectByHand: Operation = async (target) => {
  // Argo CD would remove a key that Kinship's side alone has in its last-applied configuration.
  if (target.child.reapplied) return;
  const annotations = target.family.dice.pick([GUARDS, GUARDS, { [RESOURCE_POLICY]: 'keep' }]);
  await annotate(target, annotations);
  return `a person sets ${JSON.stringify(annotations)}`;
};

const stripOwners: Operation = async (target) => {
  Object.assign(target.child, { protected: false, hasForeignOwner: false, undone: target.child.undone + 1 });
  await update(target, () => ({ ownerReferences: undefined }));
  return 'the operator strips the ownerReferences';
};

const wipeManagedFields: Operation = async (target) => {
  target.child.wiped = true;
  await update(target, () => ({ managedFields: [{}] }));
  return 'managedFields is wiped';
};

const relabel: Operation = async (target) => {
  const { child, family } = target;
  if (child.inGit) return;
  child.names = family.dice.pick([family.name, family.name, 'absent', undefined]);
  await update(target, ({ metadata }) => ({ labels: { ...metadata.labels, db: child.names } }));
  return `its label now names ${child.names ?? 'no parent'}`;
};

const applyLiveYaml: Operation = async (target) => {
  target.child.reapplied = true;
  await onBothSides(target, (live) =>
    target.cluster.kubectl(['apply', '--validate=false', '-f', '-'], JSON.stringify(printed(live))),
  );
  return 'kubectl get -o yaml | kubectl apply -f -';
};

/** The other cluster is in the same state, with other UIDs. So only the side with Kinship has links in its YAML. */
const applyYamlOfAnotherCluster: Operation = async (target) => {
  target.child.reapplied = true;
  await onBothSides(target, (live) => {
    const ownerReferences = live.metadata.ownerReferences?.map((owner: Fields) =>
      owner.controller ? owner : { ...owner, uid: randomUUID() },
    );
    return target.cluster.apply(printed(live, { ownerReferences }), 'kubectl');
  });
  return "kubectl apply --server-side of another cluster's YAML";
};

/** Deletes the child, and creates it from what was saved, with the ownerReferences that `restored` returns. */
function recreate(target: Target, restored: (saved?: Fields[]) => Fields[] | undefined): Promise<void> {
  const { cluster, child } = target;
  child.undone++;
  return onBothSides(target, async (live, side) => {
    const { name, labels, annotations, ownerReferences, resourceVersion } = live.metadata;
    await cluster.request('DELETE', await cluster.path(live), { preconditions: { resourceVersion } });
    await gone(cluster, live);
    const metadata = { name, namespace: side, labels, annotations, ownerReferences: restored(ownerReferences) };
    child.uids[side] = (await cluster.create({ ...live, metadata }, 'restore')).metadata.uid;
  });
}

/** Velero strips owners. YAML saved by hand keeps them, which is safe only while one of them is certain to live. */
const restore: Operation = async (target) => {
  const { child, family } = target;
  const keepsOwners = family.dice.chance(30) && child.group !== 'disposable';
  if (!keepsOwners) Object.assign(child, { protected: false, hasForeignOwner: false });
  await recreate(target, (saved) => (keepsOwners ? saved : undefined));
  return `it is deleted and restored ${keepsOwners ? 'with' : 'without'} its ownerReferences`;
};

/**
 * No saved UID exists in a new cluster, so the garbage collector deletes whatever has an owner. Kinship may give a child
 * one only if its rule asks for that, or as the last resort once its link has been undone three times.
 */
const restoreAsIntoNewCluster: Operation = async (target) => {
  const { child } = target;
  if (child.mayHaveOwners || child.undone >= 3 || child.hasForeignOwner || child.excused) return;
  await recreate(target, (saved) => saved?.map((owner) => ({ ...owner, uid: randomUUID() })));
  return 'it is restored from its YAML as into a new cluster';
};

const gainOrLoseOwner: Operation = async (target) => {
  const { cluster, child } = target;
  if (child.inGit || child.fromGit) return;
  if (child.hasForeignOwner) {
    child.excused = true;
    await Promise.all(SIDES.map((side) => cluster.delete(foreignOwner(child, side))));
    child.hasForeignOwner = false;
    return 'its other owner is deleted';
  }
  if (child.excused) return;
  Object.assign(child, { protected: false, hasForeignOwner: true });
  await Promise.all(SIDES.map((side) => cluster.apply(foreignOwner(child, side))));
  await onBothSides(target, async (live, side) => {
    const { apiVersion, kind, metadata } = (await cluster.get(foreignOwner(child, side)))!;
    const owner = { apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true };
    live.metadata.ownerReferences = [...(live.metadata.ownerReferences ?? []), owner];
    await cluster.replace(live);
  });
  return 'it gains another owner';
};

const moveIntoGit: Operation = ({ child, family }) => {
  // Argo CD cannot apply a custom resource whose last-applied configuration has a resourceVersion.
  if (child.inGit || child.hasForeignOwner || child.excused || ['Disk', 'postgresql'].includes(child.kind)) return;
  // Once Kinship's keys are in the last-applied configuration, a manifest without them has Argo CD remove them on one side only.
  const unguarded = child.reapplied ? { [SYNC_OPTIONS]: 'Validate=false' } : {};
  child.inGit = family.dice.chance(70) ? GUARDS : unguarded;
  Object.assign(child, { protected: false, fromGit: true });
  return `it is added to Git with the annotations ${JSON.stringify(child.inGit)}`;
};

const moveOutOfGit: Operation = ({ child }) => {
  if (!child.inGit) return;
  child.inGit = undefined;
  return 'it is removed from Git';
};

const deleteChild: Operation = async (target) => {
  await onBothSides(target, (live) => target.cluster.delete(live));
  await deleteTwin(target.cluster, target.child);
  target.family.children = target.family.children.filter((child) => child !== target.child);
  return 'the operator deletes it';
};

const WEIGHTS: [Operation, number][] = [
  [copyMetadata, 2],
  [overwriteMetadata, 2],
  [overwriteGuard, 2],
  [stripAnnotation, 2],
  [protectByHand, 3],
  [stripOwners, 1],
  [wipeManagedFields, 1],
  [relabel, 1],
  [applyLiveYaml, 3],
  [applyYamlOfAnotherCluster, 3],
  [restore, 2],
  [restoreAsIntoNewCluster, 6],
  [gainOrLoseOwner, 1],
  [moveIntoGit, 3],
  [moveOutOfGit, 9],
  [deleteChild, 2],
];
const OPERATIONS = WEIGHTS.flatMap(([operation, weight]) => Array<Operation>(weight).fill(operation));

/** @param given What is not left to chance. Such a child copies nothing. */
async function createChild(cluster: Cluster, family: Family, history: History, given?: Partial<Child>): Promise<Child> {
  const { dice } = family;
  const child: Child = {
    kind: dice.pick(['ConfigMap', 'PersistentVolumeClaim', 'PersistentVolumeClaim', 'Disk', 'postgresql'] as const),
    name: `${family.name}-${family.childrenMade++}`,
    group: dice.pick([...GROUPS, 'owned', 'tracked'] as const),
    names: family.name,
    uids: {},
    undone: 0,
    ...given,
  };
  const copies = !given && dice.chance(50);
  for (const side of SIDES) {
    const object = manifestOf(child, side);
    if (copies) Object.assign(object.metadata, copied({ cluster, family, child }, side));
    child.uids[side] = (await cluster.create(object, 'operator')).metadata.uid;
  }
  family.children.push(child);
  history.add(
    `a ${child.kind} of the group "${child.group}" is created${copies ? " with the parent's metadata" : ''}`,
    child.name,
  );
  return child;
}

async function changeParent(cluster: Cluster, family: Family): Promise<string> {
  if (!family.inGit || family.dice.chance(40)) {
    family.inGit = !family.inGit;
    return `the parent is ${family.inGit ? 'added to' : 'removed from'} Git`;
  }
  const policy = family.dice.pick(['Background', 'Foreground', 'Orphan'] as const);
  parentGoes(family);
  for (const parent of SIDES.map((side) => parentOf(family, side))) {
    if (await cluster.get(parent)) await cluster.delete(parent, policy);
    await gone(cluster, parent);
  }
  return `the parent is deleted (${policy})`;
}

/** Chance seldom leaves a postgresql with a link that works until the Application is deleted, so each group gets a new one. */
export async function createDatabases(cluster: Cluster, families: Family[], history: History): Promise<void> {
  const withParent: Family[] = [];
  for (const family of families) if (await cluster.get(parentOf(family, WITHOUT))) withParent.push(family);
  for (const [index, family] of withParent.slice(0, GROUPS.length).entries()) {
    await createChild(cluster, family, history, { kind: 'postgresql', group: GROUPS[index] });
  }
}

/** A history that is too long to come by chance: a person sets `keep` after Kinship has, and then the link is withdrawn. */
export async function keepAfterKinship(cluster: Cluster, family: Family, history: History): Promise<void> {
  const child = await createChild(cluster, family, history, { kind: 'PersistentVolumeClaim', group: 'tracked' });
  const target = { cluster, family, child };
  disturb(child);
  await annotate(target, { [SYNC_OPTIONS]: 'Validate=false' });
  await eventually(async () => (await cluster.get(manifestOf(child, WITH)))!.metadata.annotations[RESOURCE_POLICY]);
  await annotate(target, { [RESOURCE_POLICY]: 'keep' });
  child.names = undefined;
  await update(target, ({ metadata }) => ({ labels: { ...metadata.labels, db: undefined } }));
  history.add('the operator sets sync-options, a person sets keep, and its label then names no parent', child.name);
}

/** Plays one operation. */
export async function act(cluster: Cluster, family: Family, history: History): Promise<void> {
  const { dice, children } = family;
  if (dice.below(CHILDREN_IN_A_FAMILY) >= children.length) return void (await createChild(cluster, family, history));
  if (dice.chance(10)) return history.add(await changeParent(cluster, family), family.name);
  const child = dice.pick(children);
  let done: string | undefined;
  while (!done) done = await dice.pick(OPERATIONS)({ cluster, family, child });
  history.add(done, child.name);
}
