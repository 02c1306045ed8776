/** Takes a key, decides afresh, makes sure of what the store cannot know, and has the one write sent. */
import type { Target } from '../kube/client.ts';
import { ancestry } from '../match/ancestry.ts';
import type { HealthDecision } from '../link/decide-health.ts';
import type { Decision } from '../link/decide.ts';
import { isDeleteLink } from '../link/delete-link.ts';
import { dangerOf, ownersReliedOn } from '../link/last-check.ts';
import { fieldManager, type MetadataPatch } from '../link/patch.ts';
import { allOwners, nameOf, parseKey, type CachedObject } from '../model/cached-object.ts';
import { POLICY } from '../model/kind.ts';
import type { OwnerReference } from '../model/object.ts';
import { isUnknown } from '../model/reason.ts';
import { needsWrite, type Evaluation } from '../evaluator/evaluation.ts';
import type { Context } from './context.ts';
import { findLivingOwner, isLivingInCache } from '../cluster/living-owners.ts';
import type { StatusUpdater } from './status/updater.ts';
import { describeDrift } from './drift.ts';
import { Later } from '../kube/work-queue.ts';
import { Writer } from './writer.ts';

/** The garbage collector drops a dead reference within about two seconds from an object that has a living owner. */
const COLLECTOR_MS = 5000;

/** The parent, if the decision gives the child a reference that it does not have yet. */
function newOwner({ child, desired, results }: Decision): CachedObject | undefined {
  const [reference] = desired.references;
  return reference && !child.managed?.references.some(({ uid }) => uid === reference.uid)
    ? results[0]?.parent
    : undefined;
}

export class Reconciler {
  private readonly writer: Writer;

  constructor(
    private readonly context: Context,
    private readonly statusUpdater: StatusUpdater,
  ) {
    this.writer = new Writer(context);
  }

  async reconcile(key: string, since: number): Promise<void> {
    /** What the server has just confirmed: a living parent by its UID, an absent object by kind and name. */
    const confirmed = new Set<string>();
    // Anything may change during a wait, so each is followed by a new decision, and none comes between that and the write.
    for (let evaluation = this.evaluate(key); evaluation; evaluation = this.evaluate(key)) {
      const preparation = this.prepare(evaluation, confirmed, since);
      const { decision, health } = evaluation;
      if (preparation) await preparation;
      else if (!this.passesLastCheck(evaluation, confirmed)) return;
      else if (decision.patch) return this.writeMetadata(decision, decision.patch, since);
      else return health && this.writeHealth(decision.child, health);
    }
  }

  private evaluate(key: string): Evaluation | undefined {
    const { store, evaluator, expectations, mayWrite } = this.context;
    const { kindId, namespace, name } = parseKey(key);
    const entry = mayWrite ? store.get(kindId, namespace, name) : undefined;
    const evaluation = entry && evaluator.evaluate(entry);
    if (!evaluation || !needsWrite(evaluation)) return undefined;
    // A second write against the same version could only conflict.
    if (expectations.get(entry.uid)) throw new Later(200);
    this.writer.awaitPermission(entry);
    return evaluation;
  }

  /** The next thing that must happen before the write, if any. */
  private prepare({ decision, health }: Evaluation, confirmed: Set<string>, since: number): Promise<void> | undefined {
    const { child, desired, patch, results } = decision;
    const authors = patch ? [decision.policy] : (health?.policies ?? []);
    const unrecorded = authors.find(
      (policy) => policy !== undefined && !this.statusUpdater.hasRecorded(policy, child.kind.id),
    );
    if (unrecorded !== undefined) return this.record(unrecorded, child);
    if (!patch) return undefined;

    const absentee = this.absentees(child).find(({ kind, name }) => !confirmed.has(`${kind.id}/${name}`));
    if (absentee) return this.confirmAbsent(absentee, confirmed);
    const owners = ownersReliedOn(child, patch);
    if (owners.length > 0 && !owners.some((owner) => this.isLiving(owner, child, confirmed)))
      return this.confirmOwner(owners, child, confirmed, since);
    const drift = this.context.driftDetector.mendedBy(decision);
    const parent = results[0]?.parent;
    const deletesWithParent = isDeleteLink(desired) && patch.ownerReferences !== undefined;
    // The garbage collector also strips references, and the child's watch can show that before the parent's shows why.
    if (parent && (deletesWithParent || drift) && !confirmed.has(parent.uid)) return this.confirm(parent, confirmed);
    if (drift) return this.strike(decision, drift.policy, describeDrift(drift, decision));
    if (this.mayCloseCycle(decision)) throw new Later(10);
    return undefined;
  }

  private isLiving(reference: OwnerReference, child: CachedObject, confirmed: ReadonlySet<string>): boolean {
    return confirmed.has(reference.uid) || isLivingInCache(reference, child, this.context.cache);
  }

  /** A child gives up the anchor only for an owner that lives. One that Kinship may not read is left to the collector. */
  private async confirmOwner(
    owners: readonly OwnerReference[],
    child: CachedObject,
    confirmed: Set<string>,
    since: number,
  ): Promise<void> {
    const { client, cache, leaderElector } = this.context;
    const found = await findLivingOwner(owners, child, client, cache, { signal: leaderElector.signal });
    if (!found || (found.state === 'unknown' && performance.now() < since + COLLECTOR_MS))
      throw new Later(COLLECTOR_MS);
    confirmed.add(found.owner.uid);
  }

  private passesLastCheck({ decision, health }: Evaluation, confirmed: ReadonlySet<string>): boolean {
    const { options, metrics, log } = this.context;
    const { child, results, policy } = decision;
    const patch = decision.patch ?? health?.patch;
    const danger =
      patch &&
      dangerOf(child, patch, {
        instanceLabels: options.instanceLabels,
        isLiving: (reference) => this.isLiving(reference, child, confirmed),
        deleteLinkWanted: results[0]?.rule.deletes,
      });
    if (!danger) return true;
    metrics.unsafeWritesRefused.inc({ policy: policy ?? '' });
    log.error(`Refused an unsafe write to ${nameOf(child)}: ${danger}. Please report this as a bug`, { policy });
    return false;
  }

  private async record(policy: string, child: CachedObject): Promise<void> {
    await this.statusUpdater.record(policy, child.kind.id);
    if (!this.statusUpdater.hasRecorded(policy, child.kind.id)) throw new Later(100);
  }

  private async confirm(parent: CachedObject, confirmed: Set<string>): Promise<void> {
    const fresh = await this.writer.read(parent);
    if (fresh?.metadata.uid !== parent.uid || (fresh.metadata.deletionTimestamp && !parent.deleting))
      throw new Later(200);
    confirmed.add(parent.uid);
  }

  /**
   * The policy and the parent of the child's present link, if the store lacks them. Another shard or an earlier leader
   * may have made the link from news that a lagging watch has yet to bring here.
   */
  private absentees({ managed }: CachedObject): Target[] {
    const { policies, store } = this.context;
    const { policy, parent } = managed ?? {};
    const watched = parent && store.indexer(parent.kindId) && !store.whyUnknown(parent.kindId, parent.namespace);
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
    const { driftDetector, memory, policies, evaluator, log } = this.context;
    driftDetector.forget(child);
    const generation = policies.get(policy)?.object.metadata.generation ?? 0;
    const givenUp = memory.contests.strike(policy, generation, child, message, Date.now());
    log.warn(`${nameOf(child)}: ${message}`, { policy, reason: givenUp === 'none' ? undefined : 'Contested' });
    if (givenUp === 'kind') evaluator.resync([child.kind.id]);
    // A failure here is mended by the next report, and must not keep an exposed child waiting.
    await this.statusUpdater.flush(policy).catch(() => undefined);
  }

  /** Two writes that are each safe by the store can close a cycle together. */
  private mayCloseCycle(decision: Decision): boolean {
    const { expectations, cache } = this.context;
    const parent = newOwner(decision);
    if (!parent) return false;
    const above = [...ancestry(parent, allOwners(parent), cache)].flatMap((edges) => (isUnknown(edges) ? [] : edges));
    return [parent, ...above.map(({ reference }) => reference)].some(({ uid }) => expectations.get(uid)?.addsOwner);
  }

  private async writeMetadata(decision: Decision, patch: MetadataPatch, since: number): Promise<void> {
    const { child, desired, policy, results } = decision;
    const { log, metrics, driftDetector } = this.context;
    driftDetector.expect(decision);
    const result = results[0]?.rule.policy === policy ? results[0] : undefined;
    const { reason, rule, parent, message = 'link withdrawn' } = result ?? {};
    const write = {
      patch,
      policy,
      manager: fieldManager(policy, desired),
      addsOwner: newOwner(decision) !== undefined,
      parentUid: parent?.uid,
    };
    if (!(await this.writer.send(child, write))) return;
    if (reason === 'Linked' || reason === 'Protected')
      metrics.timeToLink.observe({ policy }, (performance.now() - since) / 1000);
    log.info(`${nameOf(child)}: ${message}`, { policy, rule: rule?.name, reason });
  }

  private async writeHealth(parent: CachedObject, { patch, policies, holders, health }: HealthDecision): Promise<void> {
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
