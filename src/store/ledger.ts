/**
 * Keeps every object's decision current. It notes what each decision read, so that a change to one object costs
 * work in proportion to its own family.
 */
import { Doubts } from '../health/doubts.ts';
import { shareOf, type Share } from '../health/roll-up.ts';
import { concernsHealth, decideHealth, healthDoubtsOf, type HealthDecision } from '../link/decide-health.ts';
import { decide, type Decision } from '../link/decide.ts';
import { addressOf, nameOf, type Address, type Entry } from '../model/entry.ts';
import type { Gap } from '../model/reason.ts';
import { bearsOnConditions, childrenNamedBy } from './affected.ts';
import { factsOf, needsWrite, type Assessment } from './assessment.ts';
import { ANY_NAMESPACE } from './claims.ts';
import { intern } from './intern.ts';
import { Multimap } from './multimap.ts';
import type { Change } from './store.ts';
import { Tallies, type Tally } from './tally.ts';
import type { World } from './world.ts';

interface Contribution extends Share {
  readonly parent: Address;
  readonly parentUid: string;
}

/** What the last decision about an object left behind. */
interface Trail {
  entry: Entry;
  readonly reads: readonly string[];
  readonly tallies: readonly Tally[];
  readonly contributions: readonly Contribution[];
}

const NONE: readonly never[] = [];

function contributionsOf({ child, verdicts }: Decision): readonly Contribution[] {
  if (!verdicts.some(({ rule }) => rule.rollUp)) return NONE;
  return verdicts.flatMap(({ rule, parent }) =>
    rule.rollUp && parent && parent.uid !== child.uid
      ? [{ ...shareOf(child, rule), parent: addressOf(parent), parentUid: parent.uid }]
      : [],
  );
}

export class Ledger {
  readonly tallies = new Tallies();
  /** `live` if it follows a change, and not a sweep of a whole kind. */
  onAssessment: (assessment: Assessment, live: boolean) => void = () => undefined;
  /** A sweep has been asked for, and `work` should be called. */
  onSweep: () => void = () => undefined;
  /** Some rule's `requires` or `unless` may have changed. */
  onConditions: () => void = () => undefined;
  denialFor: (entry: Entry) => Gap | undefined = () => undefined;

  private readonly trails = new Map<Entry, Trail>();
  private readonly readers = new Multimap<Trail>();
  private readonly families = new Multimap<Contribution>();
  private readonly doubts = new Doubts();
  private readonly changed = new Set<Entry>();
  private readonly sweeps = new Map<string, Iterator<Entry, void>>();
  /** Parents, whose health can be decided only after all children. */
  private readonly deferred = new Set<Entry>();

  constructor(private readonly world: World) {}

  get idle(): boolean {
    return this.settled && this.deferred.size === 0;
  }

  private get settled(): boolean {
    return this.changed.size === 0 && this.sweeps.size === 0;
  }

  /** Where the last decision about the object is counted. */
  talliesOf(entry: Entry): readonly Tally[] {
    return this.trails.get(entry)?.tallies ?? NONE;
  }

  /** The objects that are counted in any of these tallies. */
  countedIn(tallies: readonly Tally[]): Entry[] {
    const entries: Entry[] = [];
    for (const trail of this.trails.values())
      if (trail.tallies.some((tally) => tallies.includes(tally))) entries.push(trail.entry);
    return entries;
  }

  note({ previous, next }: Change): void {
    if (previous) this.replace(previous, next);
    if (next) this.touch(next);
    const entry = next ?? previous;
    if (!entry) return;
    if (bearsOnConditions(entry.kind.id, this.world)) {
      this.world.forgetConditions();
      this.onConditions();
    }
    // A kind that is out of step is swept, with all that depends on it, once it is back.
    if (this.world.gap(entry.kind.id, entry.namespace)) return;
    for (const namespace of [entry.namespace, ANY_NAMESPACE]) {
      for (const reader of this.readers.get(`${namespace}/${entry.name}`)) this.touch(reader.entry);
    }
    for (const version of [previous, next])
      if (version) childrenNamedBy(version, this.world).forEach((child) => this.touch(child));
  }

  touch(entry: Entry): void {
    const concerned = this.world.standingsFor(entry.kind.id).length > 0 || this.trails.has(entry);
    if (concerned && !this.world.gap(entry.kind.id, entry.namespace)) this.changed.add(entry);
  }

  /** Decides afresh about every object of these kinds; by default, of all. */
  sweep(kindIds: Iterable<string> = this.world.store.feeds.map(({ projection }) => projection.kind.id)): void {
    const counted = new Set(this.tallies.all().map(({ kindId }) => kindId));
    for (const id of kindIds) {
      const entries = this.world.store.table(id)?.entries();
      if (entries && (counted.has(id) || this.world.standingsFor(id).length > 0)) this.sweeps.set(id, entries);
    }
    this.onSweep();
  }

  /** Makes the decisions that are due, changes before sweeps, until none is left or `enough` says so. */
  work(enough: () => boolean = () => false): void {
    const step = (entry: Entry, live: boolean): boolean => {
      const assessment = this.assess(entry);
      if (assessment) this.onAssessment(assessment, live);
      return enough();
    };
    while (!this.idle) {
      for (const entry of this.changed) if (step(entry, true)) return;
      for (const [id, entries] of this.sweeps) {
        for (let next = entries.next(); !next.done; next = entries.next()) if (step(next.value, false)) return;
        if (this.sweeps.get(id) === entries) this.sweeps.delete(id);
      }
      for (const entry of this.deferred) {
        if (!this.settled) break;
        if (step(entry, true)) return;
      }
    }
  }

  /** Undefined while the object's own kind is out of step: its entry may be old, or lack fields. */
  assess(entry: Entry): Assessment | undefined {
    const { world } = this;
    this.changed.delete(entry);
    this.deferred.delete(entry);
    if (
      world.gap(entry.kind.id, entry.namespace) ||
      world.store.get(entry.kind.id, entry.namespace, entry.name) !== entry
    )
      return undefined;

    const reads: string[] = [];
    world.onRead = (key) => reads.includes(key) || reads.push(key);
    const decision = decide(entry, world);
    const rollsUp = world.standingsFor(entry.kind.id).length > 0 && concernsHealth(entry, world);
    this.noteDoubts(entry, healthDoubtsOf(decision, world));
    const health = rollsUp ? this.healthOf(entry) : undefined;
    world.onRead = undefined;

    const assessment = { decision, health: this.settled ? health : undefined };
    this.record(entry, assessment, reads);
    if (rollsUp && !this.settled) this.deferred.add(entry);
    return assessment;
  }

  private healthOf(parent: Entry): HealthDecision {
    const { options, plan } = this.world.store;
    const context = { doubts: this.doubts, namespaces: options.namespaces, standings: plan.standings };
    return decideHealth(parent, [...this.families.get(parent.uid)], this.world, context);
  }

  private noteDoubts(child: Entry, doubts: readonly string[]): void {
    if (this.doubts.update(child, doubts)) this.sweep(this.world.store.plan.rollUpKinds);
  }

  private record(entry: Entry, assessment: Assessment, reads: string[]): void {
    const { decision } = assessment;
    const earlier = this.erase(entry);
    const denial = needsWrite(assessment) ? this.denialFor(entry) : undefined;
    const tallies = factsOf(assessment, denial, this.world).map((facts) => this.tallies.of(facts));
    const contributions = contributionsOf(decision);
    this.wakeParents(earlier?.contributions ?? NONE, contributions);
    if (tallies.length === 0 && reads.length === 0) return;

    const trail = { entry, reads: reads.length > 0 ? intern([...reads]) : NONE, tallies, contributions };
    this.trails.set(entry, trail);
    for (const key of trail.reads) this.readers.add(key, trail);
    for (const contribution of contributions) this.families.add(contribution.parentUid, contribution);
    tallies.forEach((tally, i) => {
      tally.count++;
      const verdict = decision.verdicts[i];
      if (tally.denied) tally.denial = denial?.message ?? verdict?.message;
      if (verdict && tally.reason !== 'Linked')
        tally.example = { name: nameOf(entry), message: denial?.message ?? verdict.message };
    });
  }

  private erase(entry: Entry): Trail | undefined {
    const trail = this.trails.get(entry);
    if (!trail) return undefined;
    this.trails.delete(entry);
    for (const key of trail.reads) this.readers.delete(key, trail);
    for (const tally of trail.tallies) tally.count--;
    for (const contribution of trail.contributions) this.families.delete(contribution.parentUid, contribution);
    return trail;
  }

  private replace(previous: Entry, next: Entry | undefined): void {
    this.changed.delete(previous);
    this.deferred.delete(previous);
    if (!next) this.noteDoubts(previous, NONE);
    const trail = this.trails.get(previous);
    if (!trail) return;
    if (!next) return this.wakeParents(this.erase(previous)?.contributions ?? NONE, NONE);
    this.trails.delete(previous);
    this.trails.set((trail.entry = next), trail);
  }

  private wakeParents(before: readonly Contribution[], after: readonly Contribution[]): void {
    const alike = (a: Contribution, b?: Contribution): boolean =>
      a.parentUid === b?.parentUid && a.rule === b.rule && a.status === b.status && a.message === b.message;
    if (before.length === after.length && before.every((one, i) => alike(one, after[i]))) return;
    for (const { parent } of [...before, ...after]) {
      const entry = this.world.store.get(parent.kindId, parent.namespace, parent.name);
      if (entry) this.deferred.add(entry);
    }
  }
}
