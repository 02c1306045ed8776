/** Takes a key, decides afresh, makes sure of what the store cannot know, and has the one write sent. */
import type { Target } from '../cluster/client.ts';
import { ancestry } from '../match/ancestry.ts';
import type { HealthDecision } from '../link/decide-health.ts';
import type { Decision } from '../link/decide.ts';
import { isDeleteLink } from '../link/delete-link.ts';
import { dangerOf, ownersReliedOn } from '../link/last-check.ts';
import { fieldManager, type MetadataPatch } from '../link/marks.ts';
import { allOwners, nameOf, parseKey, type Entry } from '../model/entry.ts';
import { POLICY } from '../model/kind.ts';
import type { OwnerReference } from '../model/object.ts';
import { isGap } from '../model/reason.ts';
import { needsWrite, type Assessment } from '../store/assessment.ts';
import type { Context } from './context.ts';
import { findLivingOwner, isLivingInCache } from './living-owners.ts';
import type { Reporter } from './reporter.ts';
import { describeUndoing } from './undoings.ts';
import { Later } from './work-queue.ts';
import { Writer } from './writer.ts';

/** The garbage collector drops a dead reference within about two seconds from an object that has a living owner. */
const COLLECTOR_MS = 5000;

/** The parent, if the decision gives the child a reference that it does not have yet. */
function newOwner({ child, marks, verdicts }: Decision): Entry | undefined {
  const [reference] = marks.references;
  return reference && !child.held?.references.some(({ uid }) => uid === reference.uid)
    ? verdicts[0]?.parent
    : undefined;
}

export class Reconciler {
  private readonly writer: Writer;

  constructor(
    private readonly context: Context,
    private readonly reporter: Reporter,
  ) {
    this.writer = new Writer(context);
  }

  async reconcile(key: string, since: number): Promise<void> {
    /** What the server has just confirmed: a living parent by its UID, an absent object by kind and name. */
    const confirmed = new Set<string>();
    // Anything may change during a wait, so each is followed by a new decision, and none comes between that and the write.
    for (let assessment = this.assess(key); assessment; assessment = this.assess(key)) {
      const preparation = this.prepare(assessment, confirmed, since);
      const { decision, health } = assessment;
      if (preparation) await preparation;
      else if (!this.passesLastCheck(assessment, confirmed)) return;
      else if (decision.patch) return this.writeMarks(decision, decision.patch, since);
      else return health && this.writeHealth(decision.child, health);
    }
  }

  private assess(key: string): Assessment | undefined {
    const { store, ledger, unconfirmed, mayWrite } = this.context;
    const { kindId, namespace, name } = parseKey(key);
    const entry = mayWrite ? store.get(kindId, namespace, name) : undefined;
    const assessment = entry && ledger.assess(entry);
    if (!assessment || !needsWrite(assessment)) return undefined;
    // A second write against the same version could only conflict.
    if (unconfirmed.get(entry.uid)) throw new Later(200);
    this.writer.awaitPermission(entry);
    return assessment;
  }

  /** The next thing that must happen before the write, if any. */
  private prepare({ decision, health }: Assessment, confirmed: Set<string>, since: number): Promise<void> | undefined {
    const { child, marks, patch, verdicts } = decision;
    const authors = patch ? [decision.policy] : (health?.policies ?? []);
    const unrecorded = authors.find(
      (policy) => policy !== undefined && !this.reporter.hasRecorded(policy, child.kind.id),
    );
    if (unrecorded !== undefined) return this.record(unrecorded, child);
    if (!patch) return undefined;

    const absentee = this.absentees(child).find(({ kind, name }) => !confirmed.has(`${kind.id}/${name}`));
    if (absentee) return this.confirmAbsent(absentee, confirmed);
    const owners = ownersReliedOn(child, patch);
    if (owners.length > 0 && !owners.some((owner) => this.isLiving(owner, child, confirmed)))
      return this.confirmOwner(owners, child, confirmed, since);
    const undoing = this.context.undoings.mendedBy(decision);
    const parent = verdicts[0]?.parent;
    const deletesWithParent = isDeleteLink(marks) && patch.ownerReferences !== undefined;
    // The garbage collector also strips references, and the child's watch can show that before the parent's shows why.
    if (parent && (deletesWithParent || undoing) && !confirmed.has(parent.uid)) return this.confirm(parent, confirmed);
    if (undoing) return this.strike(decision, undoing.policy, describeUndoing(undoing, decision));
    if (this.mayCloseCycle(decision)) throw new Later(10);
    return undefined;
  }

  private isLiving(reference: OwnerReference, child: Entry, confirmed: ReadonlySet<string>): boolean {
    return confirmed.has(reference.uid) || isLivingInCache(reference, child, this.context.world);
  }

  /** A child gives up the anchor only for an owner that lives. One that Kinship may not read is left to the collector. */
  private async confirmOwner(
    owners: readonly OwnerReference[],
    child: Entry,
    confirmed: Set<string>,
    since: number,
  ): Promise<void> {
    const { client, world, leadership } = this.context;
    const found = await findLivingOwner(owners, child, client, world, { signal: leadership.signal });
    if (!found || (found.state === 'unknown' && performance.now() < since + COLLECTOR_MS))
      throw new Later(COLLECTOR_MS);
    confirmed.add(found.owner.uid);
  }

  private passesLastCheck({ decision, health }: Assessment, confirmed: ReadonlySet<string>): boolean {
    const { options, metrics, log } = this.context;
    const { child, verdicts, policy } = decision;
    const patch = decision.patch ?? health?.patch;
    const danger =
      patch &&
      dangerOf(child, patch, {
        instanceLabels: options.instanceLabels,
        isLiving: (reference) => this.isLiving(reference, child, confirmed),
        deleteLinkWanted: verdicts[0]?.rule.deletes,
      });
    if (!danger) return true;
    metrics.unsafeWritesRefused.inc({ policy: policy ?? '' });
    log.error(`Refused an unsafe write to ${nameOf(child)}: ${danger}. Please report this as a bug`, { policy });
    return false;
  }

  private async record(policy: string, child: Entry): Promise<void> {
    await this.reporter.record(policy, child.kind.id);
    if (!this.reporter.hasRecorded(policy, child.kind.id)) throw new Later(100);
  }

  private async confirm(parent: Entry, confirmed: Set<string>): Promise<void> {
    const fresh = await this.writer.read(parent);
    if (fresh?.metadata.uid !== parent.uid || (fresh.metadata.deletionTimestamp && !parent.deleting))
      throw new Later(200);
    confirmed.add(parent.uid);
  }

  /**
   * The policy and the parent of the child's present link, if the store lacks them. Another shard or an earlier leader
   * may have made the link from news that a lagging watch has yet to bring here.
   */
  private absentees({ held }: Entry): Target[] {
    const { policies, store } = this.context;
    const { policy, parent } = held ?? {};
    const watched = parent && store.table(parent.kindId) && !store.gap(parent.kindId, parent.namespace);
    const kind =
      watched && !store.get(parent.kindId, parent.namespace, parent.name) && store.plan.catalog.find(parent.kindId);
    return [
      ...(policy !== undefined && !policies.get(policy) ? [{ kind: POLICY, name: policy }] : []),
      ...(kind ? [{ kind, namespace: parent.namespace, name: parent.name }] : []),
    ];
  }

  private async confirmAbsent(target: Target, confirmed: Set<string>): Promise<void> {
    if (await this.writer.read(target)) throw new Later(500);
    confirmed.add(`${target.kind.id}/${target.name}`);
  }

  private async strike({ child }: Decision, policy: string, message: string): Promise<void> {
    const { undoings, memory, policies, ledger, log } = this.context;
    undoings.forget(child);
    const generation = policies.get(policy)?.object.metadata.generation ?? 0;
    const givenUp = memory.contests.strike(policy, generation, child, message, Date.now());
    log.warn(`${nameOf(child)}: ${message}`, { policy, reason: givenUp === 'none' ? undefined : 'Contested' });
    if (givenUp === 'kind') ledger.sweep([child.kind.id]);
    // A failure here is mended by the next report, and must not keep an exposed child waiting.
    await this.reporter.flush(policy).catch(() => undefined);
  }

  /** Two writes that are each safe by the store can close a cycle together. */
  private mayCloseCycle(decision: Decision): boolean {
    const { unconfirmed, world } = this.context;
    const parent = newOwner(decision);
    if (!parent) return false;
    const above = [...ancestry(parent, allOwners(parent), world)].flatMap((edges) => (isGap(edges) ? [] : edges));
    return [parent, ...above.map(({ reference }) => reference)].some(({ uid }) => unconfirmed.get(uid)?.addsOwner);
  }

  private async writeMarks(decision: Decision, patch: MetadataPatch, since: number): Promise<void> {
    const { child, marks, policy, verdicts } = decision;
    const { log, metrics, undoings } = this.context;
    undoings.expect(decision);
    const verdict = verdicts[0]?.rule.policy === policy ? verdicts[0] : undefined;
    const { reason, rule, parent, message = 'link withdrawn' } = verdict ?? {};
    const write = {
      patch,
      policy,
      manager: fieldManager(policy, marks),
      addsOwner: newOwner(decision) !== undefined,
      parentUid: parent?.uid,
    };
    if (!(await this.writer.send(child, write))) return;
    if (reason === 'Linked' || reason === 'Protected')
      metrics.timeToLink.observe({ policy }, (performance.now() - since) / 1000);
    log.info(`${nameOf(child)}: ${message}`, { policy, rule: rule?.name, reason });
  }

  private async writeHealth(parent: Entry, { patch, policies, holders, health }: HealthDecision): Promise<void> {
    const { log, memory } = this.context;
    const policy = policies[0] ?? holders[0];
    const waitMs = holders.length === 0 ? memory.repairs.waitMs(parent.uid, performance.now()) : 0;
    if (waitMs > 0) throw new Later(waitMs);
    if (!patch || !(await this.writer.send(parent, { patch, policy, manager: fieldManager(policy), addsOwner: false })))
      return;
    const news = health ? `health is ${health.status}` : 'health verdict withdrawn';
    log.info(`${nameOf(parent)}: ${news}`, { policy, detail: health?.message });
    if (holders.length === 0 && memory.repairs.note(parent.uid, performance.now())) {
      const owner = policy === undefined ? undefined : this.context.policies.get(policy);
      const message = `${nameOf(parent)}: its health verdict keeps being stripped or overwritten, and is renewed ever more slowly`;
      if (owner) this.context.events.warn(owner.object, 'Contested', message);
    }
  }
}
