import { map, merge, Subject, type Observable } from 'rxjs';
import { retryForever } from '../kube/backoff.ts';
import type { Client } from '../kube/client.ts';
import { hasCode } from '../kube/errors.ts';
import { reflect, type InformerOptions, type Mirror, type SyncEvent } from '../kube/informer.ts';
import { messageOf } from '../model/errors.ts';
import { CRD, POLICY, resourceName } from '../model/kind.ts';
import type { Logger } from '../telemetry/logger.ts';
import type { Policies, PolicyObject } from '../cache/policies.ts';

/** Keeps the policies current, and knows when they cannot be trusted. */
export class PolicyWatch {
  private readonly changes = new Subject<void>();
  /** The CRD is not installed, or the account may not list policies. */
  unavailable = false;
  /** The CRD is being deleted, and every policy with it. That is an uninstall, which leaves the links in place. */
  uninstalling = false;
  private synced = false;
  private listing = false;
  /** For each policy that is being deleted, by UID, whether the CRD is too. Undefined until the server has answered. */
  private readonly deletions = new Map<string | undefined, boolean | undefined>();

  constructor(
    private readonly client: Client,
    readonly policies: Policies,
    private readonly log: Logger,
  ) {}

  /** Whether the policies are as the cluster has them, so that it is safe to act on them. */
  get trusted(): boolean {
    return this.synced && (this.deletions.size === 0 || ![...this.deletions.values()].includes(undefined));
  }

  /** Emits whenever a policy, `trusted` or `uninstalling` may have changed. */
  watch(options: InformerOptions): Observable<void> {
    const mirror: Mirror<string> = {
      items: () => this.policies.all.map(({ object }) => object.metadata.name),
      find: ({ metadata }) => metadata.name,
      put: (object) => {
        if (this.listing || !this.policies.isOutdated(object)) this.put(object);
      },
      remove: (name) => {
        this.delete(name);
        this.changes.next();
      },
    };
    const syncs = reflect(this.client, { kind: POLICY }, options, mirror).pipe(map((event) => this.syncChanged(event)));
    return merge(this.changes, syncs);
  }

  /** Stores the server's answer to a write, without waiting for the watch to deliver it. */
  accept(object: PolicyObject): void {
    const { name, uid } = object.metadata;
    if (this.policies.get(name)?.object.metadata.uid === uid && !this.policies.isOutdated(object)) this.put(object);
  }

  private put(object: PolicyObject): void {
    const { name, uid, deletionTimestamp } = object.metadata;
    const earlier = this.policies.get(name)?.object.metadata;
    if (earlier && earlier.uid !== uid) this.delete(name);
    this.policies.put(object);
    // No policy can be created while the CRD is being deleted.
    if (!earlier && !deletionTimestamp && this.deletions.size === 0) this.uninstalling = false;
    if (deletionTimestamp && !this.deletions.has(uid)) this.askWhy(name, uid);
    this.changes.next();
  }

  private delete(name: string): void {
    this.deletions.delete(this.policies.get(name)?.object.metadata.uid);
    this.policies.delete(name);
  }

  /** Finds out whether a policy is being deleted by itself or by an uninstall. */
  private askWhy(name: string, uid: string | undefined): void {
    this.deletions.set(uid, undefined);
    const ask = async (): Promise<void> => {
      if (!this.deletions.has(uid)) return;
      const deleted = await this.crdIsBeingDeleted(name);
      if (deleted && !this.uninstalling)
        this.log.info('the LinkagePolicy CRD is being deleted; all links stay as they are');
      this.uninstalling ||= deleted;
      if (this.deletions.has(uid)) this.deletions.set(uid, deleted);
      this.changes.next();
    };
    void retryForever(ask, (error, attemptNumber) => {
      const message = 'cannot tell a deleted policy from an uninstall; writing nothing meanwhile';
      if (attemptNumber === 1) this.log.warn(message, { policy: name, error: messageOf(error) });
    });
  }

  private async crdIsBeingDeleted(policyName: string): Promise<boolean> {
    const options = { metadataOnly: true, urgent: true };
    try {
      const definition = await this.client.get({ kind: CRD, name: resourceName(POLICY) }, options);
      return !definition || definition.metadata.deletionTimestamp !== undefined;
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
      // An uninstall also deletes Kinship's role, and then this read fails too. It succeeds if the role only lacks CRDs.
      await this.client.get({ kind: POLICY, name: policyName }, options);
      return false;
    }
  }

  private syncChanged(event: SyncEvent): void {
    this.listing = event.type === 'listing';
    this.synced = event.type === 'listed' || event.type === 'resumed';
    if (!this.listing) this.unavailable = event.type === 'failed' && hasCode(event.error, 403, 404);
    if (event.type !== 'failed') return;
    const hint = hasCode(event.error, 404)
      ? 'the LinkagePolicy CRD is not installed; waiting for it'
      : 'cannot read policies; writing nothing meanwhile';
    this.log.warn(hint, { error: messageOf(event.error) });
  }
}
