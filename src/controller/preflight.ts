/** The steps before a write: recording it in the policy's status, and asking the server what the cache cannot prove. */
import type { Policies } from '../cache/policies.ts';
import type { CacheReader } from '../cache/reader.ts';
import type { Evaluation } from '../evaluator/evaluation.ts';
import { sleep } from '../kube/backoff.ts';
import type { Client, Target } from '../kube/client.ts';
import { retryAfterMs } from '../kube/errors.ts';
import type { LeaderElector } from '../kube/leader-election.ts';
import type { Requeue } from '../kube/work-queue.ts';
import type { Decision } from '../link/decide.ts';
import { isDeleteLink } from '../link/delete-link.ts';
import { ownersReliedOn } from '../link/last-check.ts';
import { ancestry } from '../match/ancestry.ts';
import { allOwners, type CachedObject } from '../model/cached-object.ts';
import { POLICY } from '../model/kind.ts';
import type { KubeObject, OwnerReference } from '../model/object.ts';
import { isUnknown } from '../model/reason.ts';
import { findLivingOwner, isLivingInCache } from '../read/reads.ts';
import { newOwner, type Expectations } from './expectations.ts';
import type { StatusUpdater } from './status/updater.ts';

/** The garbage collector drops a dead reference within about two seconds from an object that has a living owner. */
const COLLECTOR_MS = 5000;

/** What the server has confirmed during one reconcile: a living parent by its UID, an absent object by kind and name. */
export type Confirmed = Set<string>;

export class Preflight {
  constructor(
    private readonly client: Client,
    private readonly leader: LeaderElector,
    private readonly cache: CacheReader,
    private readonly policies: Policies,
    private readonly expectations: Expectations,
    private readonly status: StatusUpdater,
  ) {}

  /** Starts the next step that must come before the write. Undefined if there is none left. */
  nextStep(
    { decision, health }: Evaluation,
    repairsDrift: boolean,
    confirmed: Confirmed,
    since: number,
  ): Promise<Requeue> | undefined {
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
    const parent = results[0]?.parent;
    const deletesWithParent = isDeleteLink(desired) && patch.ownerReferences !== undefined;
    // The garbage collector also removes references, and the child's watch can show that before the parent's deletion.
    if (parent && (deletesWithParent || repairsDrift) && !confirmed.has(parent.uid))
      return this.confirmParent(parent, confirmed);
    return undefined;
  }

  /** Two concurrent writes that each look safe in the cache can together form a cycle of owners. */
  mayCloseCycle(decision: Decision): boolean {
    const parent = newOwner(decision);
    if (!parent) return false;
    const above = [...ancestry(parent, allOwners(parent), this.cache)].flatMap((edges) =>
      isUnknown(edges) ? [] : edges,
    );
    return [parent, ...above.map(({ reference }) => reference)].some(
      ({ uid }) => this.expectations.get(uid)?.addsOwner,
    );
  }

  isLiving(reference: OwnerReference, child: CachedObject, confirmed: ReadonlySet<string>): boolean {
    return confirmed.has(reference.uid) || isLivingInCache(reference, child, this.cache);
  }

  /** The anchor is removed only if another owner exists. For an unreadable owner, the garbage collector gets time to act. */
  private async confirmOwner(
    owners: readonly OwnerReference[],
    child: CachedObject,
    confirmed: Confirmed,
    since: number,
  ): Promise<Requeue> {
    const { client, leader } = this;
    const found = await findLivingOwner(owners, child, client, this.cache, { signal: leader.signal });
    if (!found || (found.state === 'unknown' && performance.now() < since + COLLECTOR_MS))
      return { afterMs: COLLECTOR_MS };
    confirmed.add(found.owner.uid);
    return undefined;
  }

  private async recordKind(policy: string, child: CachedObject): Promise<Requeue> {
    await this.status.record(policy, child.kind.id);
    return this.status.hasRecorded(policy, child.kind.id) ? undefined : { afterMs: 100 };
  }

  private async confirmParent(parent: CachedObject, confirmed: Confirmed): Promise<Requeue> {
    const fresh = await this.read(parent);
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

  private async confirmAbsent(target: Target, confirmed: Confirmed): Promise<Requeue> {
    if (await this.read(target)) return { afterMs: 500 };
    confirmed.add(`${target.kind.id}/${target.name}`);
    return undefined;
  }

  private async read(target: Target): Promise<KubeObject | undefined> {
    try {
      return await this.client.get(target, { metadataOnly: true, signal: this.leader.signal });
    } catch (error) {
      await sleep(retryAfterMs(error), this.leader.signal);
      throw error;
    }
  }
}
