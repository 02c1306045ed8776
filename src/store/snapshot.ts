/** The store filled once, for commands: the controller's own decisions, with no watch and no write. */
import { decide } from '../link/decide.ts';
import type { Standing } from '../link/knowledge.ts';
import { MENTIONS } from '../match/event.ts';
import type { Catalog } from '../model/catalog.ts';
import { heldOnceWritten, isAnchor, type Entry } from '../model/entry.ts';
import { ANCHOR_NAMESPACE } from '../model/keys.ts';
import { EVENT, kindIdOf, NAMESPACE } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import type { Gap } from '../model/reason.ts';
import type { Policy } from '../policy/policy.ts';
import type { Assessment } from './assessment.ts';
import { Ledger } from './ledger.ts';
import { Plan, type Need } from './plan.ts';
import { Store, type Feed, type StoreOptions } from './store.ts';
import { World, type Memory } from './world.ts';

export interface SnapshotOptions extends StoreOptions {
  readonly standings: readonly Standing[];
  readonly catalog: Catalog;
  /** Kinds and fields to load beyond what the policies need. */
  readonly extra?: readonly Need[];
  readonly memory?: Memory;
  /** Where to look for a kind that the user may not list in all namespaces. */
  readonly homeNamespace?: string;
}

/** A kind may be known in one namespace, while the gap stays for every question that reaches beyond it. */
class PartialStore extends Store {
  readonly knownAtHome = new Set<string>();

  constructor(override readonly options: SnapshotOptions) {
    super(options);
  }

  override gap(kindId: string, namespace?: string): Gap | undefined {
    const known = this.knownAtHome.has(kindId) && namespace === this.options.homeNamespace;
    return known ? undefined : super.gap(kindId, namespace);
  }
}

/** How a policy from a file stands. */
export function freshStanding(policy: Policy, mode = policy.mode): Standing {
  return { name: policy.name, mode, role: 'active', policy, rules: policy.document.spec.rules, writtenKinds: [] };
}

export class Snapshot {
  readonly store: PartialStore;
  readonly world: World;

  constructor(options: SnapshotOptions) {
    this.store = new PartialStore(options);
    this.world = new World(this.store);
    if (options.memory) this.world.memory = options.memory;
    this.store.configure(new Plan(options.standings, options.catalog, options.extra));
  }

  /** Feeds that are still to be filled. A decision that meets an owner of a new kind adds one. */
  get unfilled(): Feed[] {
    return this.store.feeds.filter(({ gap }) => gap?.brief);
  }

  /** What could not be read, in the server's words. */
  get skipped(): string[] {
    return [...new Set(this.store.feeds.flatMap(({ gap }) => (gap && !gap.brief ? gap.message : [])))];
  }

  /** Every object that a policy has something to say about, or has marks on. Complete only if nothing is unfilled after it. */
  assess(): Assessment[] {
    const assessments = new Map<Entry, Assessment>();
    const ledger = new Ledger(this.world);
    ledger.onAssessment = (assessment) => {
      const { child, verdicts } = assessment.decision;
      const entry = this.store.get(child.kind.id, child.namespace, child.name);
      if (entry && (verdicts.length > 0 || child.held || assessment.health)) assessments.set(entry, assessment);
    };
    this.world.forgetConditions();
    ledger.sweep();
    ledger.work();
    this.breakCycles(assessments);
    return [...assessments.values()];
  }

  /** The controller writes links one after another, and so refuses the last of a ring. This does the same on paper. */
  private breakCycles(assessments: Map<Entry, Assessment>): void {
    const gainsOwner = ({ decision: { patch, marks } }: Assessment): boolean =>
      Boolean(patch?.ownerReferences) && marks.references.length > 0;
    const gaining = [...assessments].filter(([, assessment]) => gainsOwner(assessment));
    const kinds = new Set(gaining.map(([{ kind }]) => kind.id));
    if (!gaining.some(([, { decision }]) => kinds.has(decision.verdicts[0]?.parent?.kind.id ?? ''))) return;
    for (const [entry, assessment] of gaining) {
      const decision = decide(entry, this.world);
      if (decision.verdicts[0]?.reason === 'Cycle') assessments.set(entry, { ...assessment, decision });
      this.store.table(entry.kind.id)?.set({ ...entry, held: heldOnceWritten(decision.marks, this.world.anchorUid) });
    }
    for (const [entry] of gaining) this.store.table(entry.kind.id)?.set(entry);
  }
}

/** Fills a snapshot from saved objects, each with its `apiVersion` and `kind`. What is not among them does not exist. */
export function fillFromObjects(snapshot: Snapshot, objects: readonly KubeObject[]): void {
  const { store, world } = snapshot;
  let anchor: string | undefined;
  const byKind = new Map<string, KubeObject[]>();
  for (const object of objects) {
    const id = kindIdOf({ apiVersion: object.apiVersion ?? '', kind: object.kind ?? '' });
    const ofKind = byKind.get(id) ?? [];
    ofKind.push(object);
    byKind.set(id, ofKind);
    if (id === NAMESPACE.id && object.metadata.name === ANCHOR_NAMESPACE) anchor = object.metadata.uid ?? anchor;
    // Without kube-system, the anchors that are in place must not look stale.
    anchor ??= object.metadata.ownerReferences?.find(isAnchor)?.uid;
  }
  world.anchorUid = anchor ?? world.anchorUid;
  for (const feed of snapshot.unfilled) {
    const { id } = feed.projection.kind;
    for (const object of byKind.get(id === MENTIONS.id ? EVENT.id : id) ?? []) {
      if (feed.namespace === undefined || feed.namespace === object.metadata.namespace) store.put(id, object);
    }
    feed.gap = undefined;
  }
}

/** Fills the snapshot, with the owners that its decisions turn out to need, and decides. */
export function assessObjects(snapshot: Snapshot, objects: readonly KubeObject[]): Assessment[] {
  for (;;) {
    fillFromObjects(snapshot, objects);
    const assessments = snapshot.assess();
    if (snapshot.unfilled.length === 0) return assessments;
  }
}
