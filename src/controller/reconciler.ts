/** Decides again about one object, confirms what the cache cannot know, runs the last check, and sends one patch. */
import type { Target } from '../kube/client.ts';
import { ancestry } from '../match/ancestry.ts';
import type { HealthDecision } from '../link/decide-health.ts';
import type { Decision } from '../link/decide.ts';
import { isDeleteLink } from '../link/delete-link.ts';
import { applicationAwaiting } from '../link/lent-id.ts';
import { dangerOf, ownersReliedOn } from '../link/last-check.ts';
import { fieldManager, type MetadataPatch } from '../link/patch.ts';
import { allOwners, nameOf, type CachedObject, type ObjectKey } from '../model/cached-object.ts';
import { POLICY } from '../model/kind.ts';
import type { OwnerReference } from '../model/object.ts';
import { isUnknown } from '../model/reason.ts';
import { needsWrite, type Evaluation } from '../evaluator/evaluation.ts';
import type { Evaluator } from '../evaluator/evaluator.ts';
import type { CacheReader } from '../cache/reader.ts';
import type { Logger } from '../telemetry/logger.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import type { Policies } from '../cache/policies.ts';
import type { ControllerState } from './state.ts';
import type { EventRecorder } from './status/events.ts';
import { findLivingOwner, isLivingInCache } from '../read/living-owners.ts';
import type { StatusUpdater } from './status/updater.ts';
import { describeDrift, type DriftDetector } from './drift.ts';
import type { Requeue } from '../kube/work-queue.ts';
import type { Writer } from './writer.ts';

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
  /** The versions of objects for which an unsafe write has been logged and counted. */
  private readonly refused = new WeakSet<CachedObject>();

  constructor(
    private readonly cache: CacheReader,
    private readonly evaluator: Evaluator,
    private readonly policies: Policies,
    private readonly state: ControllerState,
    private readonly drifts: DriftDetector,
    private readonly writer: Writer,
    private readonly status: StatusUpdater,
    private readonly events: EventRecorder,
    private readonly metrics: Metrics,
    private readonly log: Logger,
  ) {}

  /** @param since When the key was first queued, by `performance.now()`. */
  async reconcile({ kindId, namespace, name }: ObjectKey, since: number, mayWrite: () => boolean): Promise<Requeue> {
    /** What the server has just confirmed: a living parent by its UID, an absent object by kind and name. */
    const confirmed = new Set<string>();
    // Anything may change during an await, so the child is decided again after each. The write follows without one.
    for (;;) {
      const entry = mayWrite() ? this.cache.store.get(kindId, namespace, name) : undefined;
      const evaluation = entry && this.evaluator.current(entry);
      if (!evaluation || !needsWrite(evaluation)) return undefined;
      const { decision, health } = evaluation;
      const preparation = this.writer.delayFor(entry) ?? this.prepare(evaluation, confirmed, since);
      if (preparation) {
        const requeue = await preparation;
        if (requeue) return requeue;
        continue;
      }
      this.runLastCheck(entry, evaluation, confirmed);
      if (decision.patch) return this.writeMetadata(decision, decision.patch, since);
      return health && this.writeHealth(decision.child, health);
    }
  }

  /** Starts the next step that must come before the write. Undefined if there is none left. */
  private prepare({ decision, health }: Evaluation, confirmed: Set<string>, since: number): Promise<Requeue> | Requeue {
    const { child, desired, patch, results } = decision;
    const authors = patch ? [decision.policy] : (health?.policies ?? []);
    const unrecorded = authors.find(
      (policy) => policy !== undefined && !this.status.hasRecorded(policy, child.kind.id),
    );
    if (unrecorded !== undefined) return this.recordKind(unrecorded, child);
    if (!patch) return undefined;

    const missing = this.missingFromCache(child).find(({ kind, name }) => !confirmed.has(`${kind.id}/${name}`));
    if (missing) return this.confirmAbsent(missing, confirmed);
    const owners = ownersReliedOn(child, patch);
    if (owners.length > 0 && !owners.some((owner) => this.isLiving(owner, child, confirmed)))
      return this.confirmOwner(owners, child, confirmed, since);
    const drift = this.drifts.repairedBy(decision);
    const parent = results[0]?.parent;
    const deletesWithParent = isDeleteLink(desired) && patch.ownerReferences !== undefined;
    // The garbage collector also removes references, and the child's watch can show that before the parent's deletion.
    if (parent && (deletesWithParent || drift) && !confirmed.has(parent.uid))
      return this.confirmParent(parent, confirmed);
    if (drift) return this.recordDrift(decision, drift.policy, describeDrift(drift, decision));
    return this.mayCloseCycle(decision) ? { afterMs: 10 } : undefined;
  }

  private isLiving(reference: OwnerReference, child: CachedObject, confirmed: ReadonlySet<string>): boolean {
    return confirmed.has(reference.uid) || isLivingInCache(reference, child, this.cache);
  }

  /** The anchor is removed only if another owner exists. For an unreadable owner, the garbage collector gets time to act. */
  private async confirmOwner(
    owners: readonly OwnerReference[],
    child: CachedObject,
    confirmed: Set<string>,
    since: number,
  ): Promise<Requeue> {
    const { patcher, leader } = this.writer;
    const found = await findLivingOwner(owners, child, patcher.client, this.cache, { signal: leader.signal });
    if (!found || (found.state === 'unknown' && performance.now() < since + COLLECTOR_MS))
      return { afterMs: COLLECTOR_MS };
    confirmed.add(found.owner.uid);
    return undefined;
  }

  /** Throws if the write is unsafe, so that the policy's status names the cause as for any write that keeps failing. */
  private runLastCheck(entry: CachedObject, { decision, health }: Evaluation, confirmed: ReadonlySet<string>): void {
    const { cache, metrics, log } = this;
    const { child, results, policy } = decision;
    const patch = decision.patch ?? health?.patch;
    const danger =
      patch &&
      dangerOf(child, patch, {
        instanceLabels: cache.instanceLabels,
        isLiving: (reference) => this.isLiving(reference, child, confirmed),
        hasManifest: applicationAwaiting(child, child.managed, cache) !== undefined,
        deleteLinkWanted: results[0]?.rule.deletes,
      });
    if (!danger) return;
    if (!this.refused.has(entry)) {
      this.refused.add(entry);
      metrics.unsafeWritesRefused.inc({ policy: policy ?? '' });
      log.error(`Refused an unsafe write to ${nameOf(child)}: ${danger}. Please report this as a bug`, { policy });
    }
    throw new Error(`Kinship refuses its own patch, because ${danger}. Please report this as a bug`);
  }

  private async recordKind(policy: string, child: CachedObject): Promise<Requeue> {
    await this.status.record(policy, child.kind.id);
    return this.status.hasRecorded(policy, child.kind.id) ? undefined : { afterMs: 100 };
  }

  private async confirmParent(parent: CachedObject, confirmed: Set<string>): Promise<Requeue> {
    const fresh = await this.writer.read(parent);
    if (fresh?.metadata.uid !== parent.uid || (fresh.metadata.deletionTimestamp && !parent.deleting))
      return { afterMs: 200 };
    confirmed.add(parent.uid);
    return undefined;
  }

  /**
   * The policy and the parent of the child's present link, if the store lacks them. Another shard or an earlier leader
   * may have made the link from objects that this process's watches have not delivered yet.
   */
  private missingFromCache({ managed }: CachedObject): Target[] {
    const { store } = this.cache;
    const { policy, parent } = managed ?? {};
    const watched = parent && store.indexer(parent.kindId) && !store.whyUnknown(parent.kindId, parent.namespace);
    const kind =
      watched && !store.get(parent.kindId, parent.namespace, parent.name) && store.plan.catalog.find(parent.kindId);
    return [
      ...(policy !== undefined && !this.policies.get(policy) ? [{ kind: POLICY, name: policy }] : []),
      ...(kind ? [{ kind, namespace: parent.namespace, name: parent.name }] : []),
    ];
  }

  private async confirmAbsent(target: Target, confirmed: Set<string>): Promise<Requeue> {
    if (await this.writer.read(target)) return { afterMs: 500 };
    confirmed.add(`${target.kind.id}/${target.name}`);
    return undefined;
  }

  private async recordDrift({ child }: Decision, policy: string, message: string): Promise<Requeue> {
    const { drifts, state, policies, evaluator, log } = this;
    drifts.forget(child);
    const generation = policies.get(policy)?.object.metadata.generation ?? 0;
    const givenUp = state.contests.strike(policy, generation, child, message, Date.now());
    log.warn(`${nameOf(child)}: ${message}`, { policy, reason: givenUp === 'none' ? undefined : 'Contested' });
    if (givenUp === 'kind') evaluator.resync();
    if (givenUp === 'none' && !state.contests.isSaved(policy, child)) return undefined;
    // If this fails, the next status update makes up for it. It must not keep an exposed child waiting.
    await this.status.flush(policy).catch(() => undefined);
    return undefined;
  }

  /** Two concurrent writes that each look safe in the cache can together form a cycle of owners. */
  private mayCloseCycle(decision: Decision): boolean {
    const parent = newOwner(decision);
    if (!parent) return false;
    const above = [...ancestry(parent, allOwners(parent), this.cache)].flatMap((edges) =>
      isUnknown(edges) ? [] : edges,
    );
    return [parent, ...above.map(({ reference }) => reference)].some(
      ({ uid }) => this.writer.expectations.get(uid)?.addsOwner,
    );
  }

  private async writeMetadata(decision: Decision, patch: MetadataPatch, since: number): Promise<Requeue> {
    const { child, desired, policy, results } = decision;
    const { log, metrics, drifts } = this;
    drifts.expect(decision);
    const result = results[0]?.rule.policy === policy ? results[0] : undefined;
    const { reason, rule, parent, message = 'link withdrawn' } = result ?? {};
    const [manager, addsOwner] = [fieldManager(policy, desired), newOwner(decision) !== undefined];
    const sent = await this.writer.send(child, { patch, policy, manager, addsOwner, parentUid: parent?.uid });
    if (sent !== 'written') return sent;
    if (reason === 'Linked' || reason === 'Protected')
      metrics.timeToLink.observe({ policy }, (performance.now() - since) / 1000);
    log.info(`${nameOf(child)}: ${message}`, { policy, rule: rule?.name, reason });
    return undefined;
  }

  private async writeHealth(
    parent: CachedObject,
    { patch, policies, holders, health }: HealthDecision,
  ): Promise<Requeue> {
    const { log, state } = this;
    const policy = policies[0] ?? holders[0];
    const waitMs = holders.length === 0 ? state.repairs.waitMs(parent.uid, performance.now()) : 0;
    if (waitMs > 0) return { afterMs: waitMs };
    const sent =
      patch && (await this.writer.send(parent, { patch, policy, manager: fieldManager(policy), addsOwner: false }));
    if (sent !== 'written') return sent;
    const what = health ? `health is ${health.status}` : 'health verdict withdrawn';
    log.info(`${nameOf(parent)}: ${what}`, { policy, detail: health?.message });
    if (holders.length === 0 && state.repairs.note(parent.uid, performance.now())) {
      const owner = policy === undefined ? undefined : this.policies.get(policy);
      const message = `${nameOf(parent)}: its health verdict keeps being stripped or overwritten, and is renewed ever more slowly`;
      if (owner) this.events.warn(owner.object, 'Contested', message);
    }
    return undefined;
  }
}
