/** The reads and writes of `unlink`. */
import PQueue from 'p-queue';
import pRetry from 'p-retry';
import { policyStateOf, type LivePolicy, type PolicyObject } from '../../cache/policies.ts';
import { WatchPlan } from '../../cache/watch-plan.ts';
import { findLivingOwner, isLivingInCache } from '../../read/reads.ts';
import { hasFinalizer, setFinalizer } from '../../controller/policy-writer.ts';
import { Snapshot } from '../../evaluator/snapshot.ts';
import { closest, didYouMean } from '../../read/files/spelling.ts';
import { sleep } from '../../kube/backoff.ts';
import type { Client } from '../../kube/client.ts';
import { ApiError, hasCode } from '../../kube/errors.ts';
import { MetadataPatcher } from '../../kube/metadata-patch.ts';
import type { PolicyState } from '../../link/context.ts';
import { dangerOf, ownersReliedOn } from '../../link/last-check.ts';
import { fieldManager, type MetadataPatch } from '../../link/patch.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import type { Catalog } from '../../model/catalog.ts';
import { Failure } from '../../model/errors.ts';
import { ANCHOR_NAMESPACE } from '../../model/keys.ts';
import { POLICY, splitKindId } from '../../model/kind.ts';
import { inOrder } from '../../evaluator/changes.ts';
import { discoveryFailure } from '../../policy/kinds.ts';
import { describeSkipped, type LiveCluster } from '../../read/live.ts';
import { nameSelector, type ReportProgress } from '../../read/cluster.ts';
import { holderOf, UNKNOWN_POLICY, withdrawalOf, type UnlinkRequest, type Withdrawal } from './withdrawal.ts';

export interface LinkSearch extends UnlinkRequest {
  readonly live: readonly LivePolicy[];
  readonly instanceLabels: readonly string[];
  readonly namespace?: string;
}

const ATTEMPTS = 10;
const WRITES_AT_ONCE = 8;

/** Returns the requested policies, plus those that write the same kinds and so may have made one of the links. */
function policyStatesFor({ names, live }: LinkSearch, catalog: Catalog): PolicyState[] {
  const all = live.map((policy): PolicyState => ({ ...policyStateOf(policy, {}), role: 'withdrawing' }));
  const knowsKinds = (name: string): boolean =>
    all.some((one) => one.name === name && (one.policy !== undefined || one.writtenKinds.length > 0));
  const ids = catalog.watchable().flatMap(({ id, verbs }) => (verbs.includes('patch') ? [id] : []));
  if (names && [...names].every(knowsKinds)) {
    const plan = new WatchPlan(all, catalog);
    const competing = ids
      .map((id) => plan.policyStatesFor(id))
      .filter((ones) => ones.some(({ name }) => names.has(name)));
    return all.filter((one) => names.has(one.name) || competing.some((ones) => ones.includes(one)));
  }
  const writtenKinds = ids.filter((id) => splitKindId(id).kind !== 'Event');
  return [...all, { name: UNKNOWN_POLICY, mode: 'Enforce', role: 'withdrawing', writtenKinds }];
}

export class Unlinker {
  private anchorKnown = false;

  private readonly patcher: MetadataPatcher;

  private constructor(
    private readonly client: Client,
    private readonly search: LinkSearch,
    private readonly snapshot: Snapshot,
  ) {
    this.patcher = new MetadataPatcher(client);
  }

  static async open(cluster: LiveCluster, search: LinkSearch, report: ReportProgress): Promise<Unlinker> {
    const catalog = await cluster.discover();
    const { instanceLabels, namespace: homeNamespace } = search;
    const policyStates = policyStatesFor(search, catalog);
    const snapshot = new Snapshot({ policyStates, catalog, instanceLabels, homeNamespace });
    const unlinker = new Unlinker(cluster.client, search, snapshot);
    unlinker.anchorKnown = await cluster.learnAnchor(snapshot);
    await snapshot.fillAndRead(
      () => cluster.fill(snapshot, report),
      () => {
        // Telling which policy made a link can need owners of further kinds.
        snapshot.evaluate();
        snapshot.demandFor((cache) => unlinker.entries().map((entry) => holderOf(entry, cache)));
      },
    );
    return unlinker;
  }

  /** Describes what could not be read and so may still have links. */
  get unreadable(): string[] {
    const { policyStates, catalog } = this.snapshot.store.plan;
    const hidesLinks = (group: string): boolean =>
      policyStates.some(
        ({ name, writtenKinds }) =>
          name === UNKNOWN_POLICY || writtenKinds.some((id) => splitKindId(id).group === group),
      );
    return [
      ...describeSkipped(this.snapshot, Boolean(this.search.namespace)),
      ...[...catalog.doubtful].filter(hidesLinks).map((group) => discoveryFailure(group).message),
    ];
  }

  /** The objects with a link that no policy is known to have made. */
  get unattributed(): CachedObject[] {
    const hasNoPolicy = (entry: CachedObject): boolean => holderOf(entry, this.snapshot.cache) === undefined;
    return this.search.names ? this.entries().filter((entry) => entry.managed?.parent && hasNoPolicy(entry)) : [];
  }

  /** The names of the requested policies for which a running controller would write the links again. */
  get enforcing(): string[] {
    return this.policies()
      .filter(({ object, compiled }) => compiled.policy?.mode === 'Enforce' && !object.metadata.deletionTimestamp)
      .map(({ object }) => object.metadata.name);
  }

  /** Throws if a requested name is neither a policy nor on any link, since it is then probably mistyped. */
  withdrawals(): Withdrawal[] {
    const { names = [], live } = this.search;
    const all = this.entries().flatMap((entry) => withdrawalOf(entry, this.search, this.snapshot.cache) ?? []);
    const known = new Set([
      ...live.map(({ object }) => object.metadata.name),
      ...all.flatMap((one) => one.policy ?? []),
    ]);
    const name = [...names].find((one) => !known.has(one));
    if (name === undefined) return all.sort((a, b) => inOrder(a.child, b.child));
    throw new Failure(`there is no policy ${name}, and no link of it was found${didYouMean(closest(name, known))}`);
  }

  /** Returns the cause of each failure. */
  async carryOutAll(due: readonly Withdrawal[], report: ReportProgress): Promise<Map<Withdrawal, string>> {
    const failures = new Map<Withdrawal, string>();
    const queue = new PQueue({ concurrency: WRITES_AT_ONCE });
    const tasks = due.map((withdrawal, i) => async () => {
      report(`Unlinking ${i + 1} of ${due.length}`);
      const failure = await this.carryOut(withdrawal);
      if (failure) failures.set(withdrawal, failure);
    });
    await queue.addAll(tasks).finally(() => queue.clear());
    return failures;
  }

  /** Writes one withdrawal. After a conflict it reads the object and decides again. Returns the cause of a failure. */
  async carryOut(planned: Withdrawal): Promise<string | undefined> {
    let now: Withdrawal | undefined = planned;
    for (let attempt = 1; now?.patch; attempt++) {
      const { child, desired, policy }: Withdrawal = now;
      if (now.exposes && !planned.exposes) return 'it has become exposed since it was listed';
      // An anchor with a wrong UID would make the garbage collector delete the child.
      if (now.patch.ownerReferences && desired.anchor && !this.anchorKnown)
        return `it needs the anchor, and you may not get Namespace ${ANCHOR_NAMESPACE}`;
      try {
        const danger = await this.lastCheck(child, now.patch);
        if (danger) return danger;
        await this.patcher.patch(child, now.patch, fieldManager(policy));
        return undefined;
      } catch (error) {
        if (!(error instanceof ApiError) || error.code === 401) throw error;
        if (error.code === 404) return undefined;
        if (attempt === ATTEMPTS || ![409, 429, 500, 503].includes(error.code)) return error.message;
        await sleep(error.retryAfterMs || Math.random() * 20 * attempt);
        now = await this.rereadAndDecide(child);
      }
    }
    return undefined;
  }

  /**
   * Lets the policies be deleted without a controller, now that they have no links. A running controller puts the
   * finalizer back. Returns the names of the policies whose deletion was waiting for this.
   */
  async releaseFinalizers(dryRun: boolean, warn: (message: string) => void): Promise<string[]> {
    const released: string[] = [];
    for (const { object } of this.policies().filter((policy) => hasFinalizer(policy.object))) {
      const { name, uid, deletionTimestamp } = object.metadata;
      const release = async (): Promise<void> => {
        const policy = await this.client.get<PolicyObject>({ kind: POLICY, name });
        if (policy && policy.metadata.uid === uid) await setFinalizer(this.client, policy, false);
      };
      try {
        if (!dryRun)
          await pRetry(release, {
            retries: ATTEMPTS - 1,
            minTimeout: 0,
            shouldRetry: ({ error }) => hasCode(error, 404, 409),
          });
        if (deletionTimestamp) released.push(name);
      } catch (error) {
        if (!hasCode(error, 403) || deletionTimestamp) throw error;
        warn(`policy ${name} keeps its finalizer: ${error.message}`);
      }
    }
    return released;
  }

  private policies(): LivePolicy[] {
    return this.search.live.filter(({ object }) => this.search.names?.has(object.metadata.name) ?? true);
  }

  private async lastCheck(child: CachedObject, patch: MetadataPatch): Promise<string | undefined> {
    const { cache } = this.snapshot;
    const { includeProtection, instanceLabels } = this.search;
    const reliedOn = includeProtection ? [] : ownersReliedOn(child, patch);
    // An owner that the user may not read counts as living, since the garbage collector drops dead references.
    const found = await findLivingOwner(reliedOn, child, this.client, cache);
    if (reliedOn.length > 0 && !found) return 'its other owners are gone, so the garbage collector would delete it';
    const danger = dangerOf(child, patch, {
      instanceLabels,
      isLiving: (reference) => reference === found?.owner || isLivingInCache(reference, child, cache),
      protectionUnwanted: includeProtection,
    });
    return danger && `the write was refused because ${danger}. Please report this as a bug`;
  }

  private entries(): CachedObject[] {
    const { namespace } = this.search;
    return [...this.snapshot.store.entries()].filter(
      (entry) => !namespace || entry.namespace === namespace || entry.managed?.parent?.namespace === namespace,
    );
  }

  private async rereadAndDecide(child: CachedObject): Promise<Withdrawal | undefined> {
    const { store, cache } = this.snapshot;
    const metadataOnly = store.plan.projections.get(child.kind.id)?.metadataOnly;
    // Use a list rather than a get, so that this needs no permission beyond those of the first read.
    const { kind, namespace, name } = child;
    const fieldSelector = nameSelector(name);
    let entry: CachedObject | undefined;
    await this.client.list(
      { kind, namespace, metadataOnly, fieldSelector },
      (item) => (entry = store.put(kind.id, item)),
    );
    return entry && withdrawalOf(entry, this.search, cache);
  }
}
