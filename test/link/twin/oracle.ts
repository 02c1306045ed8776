/** Compares what exists on the two sides. It knows the promises and their exceptions, and nothing of how Kinship decides. */
import { isDeepStrictEqual } from 'node:util';
import {
  collected,
  COMPARE_OPTIONS,
  eventually,
  INSTANCE,
  keyOf,
  SYNC_OPTIONS,
  TRACKING_ID,
  type Cluster,
  type Fields,
  type Obj,
} from '../../support/index.ts';
import type { Outcomes } from './applications.ts';
import type { Installation } from './installation.ts';
import {
  bystander,
  deleteTwin,
  HOOK,
  LAST_APPLIED,
  manifestOf,
  OWN_KINDS,
  parentOf,
  RESOURCE_POLICY,
  WITH,
  WITHOUT,
  type Child,
  type Family,
  type History,
  type Side,
} from './model.ts';

/** The objects of one side that are not being deleted, by `Kind/name`. */
type Objects = Map<string, Obj>;

type Type = Pick<Obj, 'apiVersion' | 'kind'>;
type Sides = [withKinship: Objects, without: Objects];

const PATIENCE_SECONDS = 30;

const contentOf = ({ spec, data }: Obj) => ({ spec, data });
const optionsOf = ({ metadata }: Obj, key: string): string[] => metadata.annotations?.[key]?.split(',') ?? [];
const syncOptions = (live: Obj) => optionsOf(live, SYNC_OPTIONS);
const isGuarded = (live: Obj) => ['Prune=false', 'Delete=false'].every((one) => syncOptions(live).includes(one));

const PROTECTIONS = [
  [SYNC_OPTIONS, 'Prune=false'],
  [SYNC_OPTIONS, 'Delete=false'],
  [COMPARE_OPTIONS, 'IgnoreExtraneous'],
  [RESOURCE_POLICY, 'keep'],
] as const;

const keyOfChild = ({ kind, name }: Child) => `${kind}/${name}`;

function find(objects: Objects, child: Child, side: Side): Obj | undefined {
  const live = objects.get(keyOfChild(child));
  return live?.metadata.uid === child.uids[side] ? live : undefined;
}

function isAtRisk(live: Obj): boolean {
  const { labels, annotations = {}, ownerReferences } = live.metadata;
  if (ownerReferences || isGuarded(live)) return false;
  const isPrunable = INSTANCE in labels || annotations[TRACKING_ID]?.endsWith(`/${live.metadata.name}`);
  if (isPrunable && !(HOOK in annotations)) return true;
  return (isPrunable || TRACKING_ID in annotations) && annotations[RESOURCE_POLICY] !== 'keep';
}

/** Argo CD leaves the same sign under label tracking, so Kinship adds nothing to such an object. */
function looksApplied({ kind, metadata }: Obj): boolean {
  const applied = JSON.parse(metadata.annotations?.[LAST_APPLIED] ?? '{}');
  return applied.kind === kind && applied.metadata.labels?.[INSTANCE] !== undefined;
}

/** Every kind that a namespace can hold, but Events. The test's own are read at the version that has all their fields. */
async function everyKind(cluster: Cluster): Promise<Type[]> {
  const { resources } = JSON.parse(
    await cluster.kubectl(['api-resources', '--namespaced', '--verbs=list', '-o', 'json']),
  );
  return resources
    .filter(({ kind }: Fields) => kind !== 'Event')
    .map(
      ({ group, version, kind }: Fields) =>
        OWN_KINDS.find((own) => own.kind === kind) ?? { apiVersion: group ? `${group}/${version}` : version, kind },
    );
}

export class Oracle {
  /** How much was put to the test: a run in which these stay at zero has shown nothing. */
  readonly totals = { comparisons: 0, savedByKinship: 0, refusedSyncs: 0 };
  /** The first fault of each object and of each sync, with the steps that led to it. */
  readonly faults = new Map<string, string>();
  private kinds: Type[] | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly families: Family[],
    private readonly installation: Installation,
    private readonly history: History,
  ) {}

  /** Notes the children that the policy, as it is now, allows to have a Delete link, or any ownerReference. */
  noteLinks(): void {
    for (const child of this.children()) {
      const link = this.installation.links[child.group];
      child.mayHaveDeleteLink ||= link === 'Delete';
      child.mayHaveOwners ||=
        link === 'Protect' ? child.kind !== 'PersistentVolumeClaim' : link !== 'Tracking' && link !== 'Merge';
    }
  }

  /** Gives an unhindered Kinship the time to protect what it has promised to. From then on, those children must not be lost. */
  async awaitProtection(): Promise<void> {
    if (this.installation.hindered) return;
    await this.installation.ready().catch((error: Error) => this.reportNotReady(error));
    let objects: Objects = new Map();
    const promised = () => this.children().filter((child) => this.isPromised(child, find(objects, child, WITH)));
    const atRisk = () => promised().filter((child) => isAtRisk(find(objects, child, WITH)!));
    const allSafe = async () => {
      objects = await this.read(WITH, OWN_KINDS);
      return atRisk().length === 0;
    };
    await eventually(allSafe, 'the children are protected', PATIENCE_SECONDS).catch(() => {
      for (const child of atRisk()) this.report(child, 'was left unprotected', objects);
    });
    this.compareProtection(objects, await this.read(WITHOUT, OWN_KINDS));
    for (const child of promised())
      Object.assign(child, { protected: true, guardsDisturbed: false, hookStripped: false });
    for (const child of this.children()) if (!child.wiped) child.mayHaveDeleteLink = false;
    this.noteLinks();
  }

  /** Takes a step on both sides, notes whatever it has cost on Kinship's alone, and forgets the children that are gone. */
  async compare(step: string, take: () => Promise<Outcomes | void>): Promise<void> {
    // Only the kinds that are in Git can be deleted and created again within one step.
    const before = await this.readBoth(OWN_KINDS);
    this.history.add(step);
    const outcomes = await take();
    if (outcomes) this.compareSyncs(step, outcomes);
    await collected(this.cluster);
    const [ours, twins] = await this.readBoth((this.kinds ??= await everyKind(this.cluster)));
    this.compareOthers(before, [ours, twins]);
    this.compareProtection(ours, twins);
    for (const child of this.children()) {
      const [live, twin] = [find(ours, child, WITH), find(twins, child, WITHOUT)];
      const lostProtected = !live && child.protected ? 'was protected, and is lost' : undefined;
      const fault = !live && child.excused ? undefined : (this.difference(live, twin) ?? lostProtected);
      if (fault) this.report(child, fault, ours);
      if (live && !twin && child.uids[WITHOUT] && child.protected) this.totals.savedByKinship++;
      if (!twin) delete child.uids[WITHOUT];
      if (!live) await deleteTwin(this.cluster, child);
    }
    for (const family of this.families) family.children = family.children.filter((child) => find(ours, child, WITH));
  }

  /** The policy's condition names the child that Kinship could not write to, if that is the cause. */
  private async reportNotReady(error: Error): Promise<void> {
    const { message } = error;
    const child = this.children().find(({ name }) => message.includes(`"${name}\\"`));
    if (!child) throw error;
    this.report(child, `keeps the policy from being Ready. ${message}`, await this.read(WITH, OWN_KINDS));
    child.excused = true;
    await this.cluster.send('DELETE', await this.cluster.path(manifestOf(child, WITH)));
  }

  private compareSyncs(step: string, { [WITH]: ours, [WITHOUT]: twins }: Outcomes): void {
    if (twins === 'Refused') this.totals.refusedSyncs++;
    if (ours !== twins || !['Succeeded', 'Refused'].includes(twins)) {
      this.note(`When ${step}, the sync`, `is ${ours} with Kinship, and ${twins} without`, this.history.of());
    }
  }

  /** Compares every object that is not a child. Git's objects must also go with Kinship whenever they go without it. */
  private compareOthers([oursBefore, twinsBefore]: Sides, [ours, twins]: Sides): void {
    const children = new Set(this.children().map(keyOfChild));
    const isReplaced = (key: string, before: Objects, after: Objects) =>
      before.has(key) && after.has(key) && before.get(key)!.metadata.uid !== after.get(key)!.metadata.uid;
    for (const [key, twin] of twins) {
      if (children.has(key)) continue;
      const replaced = isReplaced(key, oursBefore, ours) && !isReplaced(key, twinsBefore, twins);
      const fault = replaced ? 'is replaced only with Kinship' : this.difference(ours.get(key), twin);
      if (fault) this.note(key, fault, this.history.of(twin.metadata.name));
    }
    for (const object of [bystander(WITH), ...this.families.map((family) => parentOf(family, WITH))]) {
      const key = keyOf(object);
      if (ours.has(key) && !twins.has(key))
        this.note(key, 'is left only with Kinship', this.history.of(object.metadata.name));
    }
  }

  /** A twin's protection is from Git or from a person. Its loss on the other side seldom shows as a lost object. */
  private compareProtection(ours: Objects, twins: Objects): void {
    for (const child of this.children()) {
      const [live, twin] = [find(ours, child, WITH), find(twins, child, WITHOUT)];
      if (!live || !twin) continue;
      const lost = PROTECTIONS.filter(
        ([key, option]) => optionsOf(twin, key).includes(option) && !optionsOf(live, key).includes(option),
      );
      if (lost.length > 0)
        this.report(child, `has ${lost.map(([, option]) => option).join(', ')} only without Kinship`, ours);
    }
  }

  private difference(live: Obj | undefined, twin: Obj | undefined): string | undefined {
    if (!twin) return undefined;
    this.totals.comparisons++;
    if (!live) return 'survives without Kinship, and is lost with it';
    const [is, shouldBe] = [contentOf(live), contentOf(twin)];
    return isDeepStrictEqual(is, shouldBe)
      ? undefined
      : `has ${JSON.stringify(is)} with Kinship, and ${JSON.stringify(shouldBe)} without`;
  }

  private isPromised(child: Child, live: Obj | undefined): boolean {
    if (!live || !child.names || child.fromGit || child.hasForeignOwner || child.excused) return false;
    const contradictsMerge =
      this.installation.links[child.group] === 'Merge' && syncOptions(live).includes('Prune=true');
    return child.protected === true || !(looksApplied(live) || contradictsMerge);
  }

  private note(subject: string, fault: string, steps: string): void {
    if (!this.faults.has(subject)) this.faults.set(subject, `${subject} ${fault}:\n${steps}`);
  }

  private report(child: Child, fault: string, objects: Objects): void {
    const family = this.families.find(({ children }) => children.includes(child))!;
    const now = find(objects, child, WITH)?.metadata;
    const { labels, annotations, ownerReferences, managedFields = [] }: Fields = now ?? {};
    const managers = managedFields.map(({ manager }: Fields) => manager);
    const metadata = now ? `\n  It has ${JSON.stringify({ labels, ownerReferences, managers, annotations })}` : '';
    this.note(keyOfChild(child), fault, this.history.of(family.name, child.name) + metadata);
  }

  private children(): Child[] {
    return this.families.flatMap(({ children }) => children);
  }

  private readBoth(kinds: Type[]): Promise<Sides> {
    return Promise.all([this.read(WITH, kinds), this.read(WITHOUT, kinds)]);
  }

  private async read(side: Side, kinds: Type[]): Promise<Objects> {
    const lists = await Promise.all(kinds.map(({ apiVersion, kind }) => this.cluster.list(apiVersion, kind, side)));
    const living = lists.flat().filter(({ metadata }) => !metadata.deletionTimestamp);
    return new Map(living.map((object) => [keyOf(object), object]));
  }
}
