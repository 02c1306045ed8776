import { Subject, type Subscription } from 'rxjs';
import { backoffMs } from '../kube/backoff.ts';
import type { Client } from '../kube/client.ts';
import { hasCode } from '../kube/errors.ts';
import { inform, type InformerOptions } from '../kube/informer.ts';
import { messageOf } from '../model/errors.ts';
import { CRD, POLICY, resourceName } from '../model/kind.ts';
import type { Logger } from '../telemetry/logger.ts';
import type { Policies, PolicyObject } from '../cache/policies.ts';

/** Keeps the policies current, and knows when they cannot be trusted. */
export class PolicyWatch {
  readonly changes = new Subject<void>();
  /** The first list has ended, well or badly. */
  attempted = false;
  private synced = false;
  private unseen: Set<string> | undefined;
  /** By UID, each policy that is being deleted: whether its CRD is too. Undefined while the server is being asked. */
  private readonly deletions = new Map<string | undefined, boolean | undefined>();
  private uninstalled = false;

  constructor(
    private readonly client: Client,
    private readonly policies: Policies,
    private readonly log: Logger,
  ) {}

  /** Whether the policies are as the cluster has them, so that it is safe to act on them. */
  get trusted(): boolean {
    return this.synced && ![...this.deletions.values()].includes(undefined);
  }

  /** Deleting the CRD deletes every policy. That is an uninstall, which leaves the links. */
  get uninstalling(): boolean {
    return this.uninstalled;
  }

  start(options: InformerOptions): Subscription {
    return inform(this.client, { kind: POLICY }, options).subscribe((event) => {
      if (event.type === 'listing') this.unseen = new Set(this.policies.all.map(({ object }) => object.metadata.name));
      else if (event.type === 'put' && (this.unseen || !this.policies.isOutdated(event.object))) this.put(event.object);
      else if (event.type === 'delete') this.delete(event.object.metadata.name);
      else if (event.type === 'listed') this.unseen?.forEach((name) => this.delete(name));
      else if (event.type === 'failed') this.complain(event.error);
      if (event.type === 'listed') this.unseen = undefined;
      if (event.type !== 'put' && event.type !== 'delete')
        this.synced = event.type === 'listed' || event.type === 'resumed';
      this.attempted ||= event.type === 'listed' || event.type === 'failed';
      this.changes.next();
    });
  }

  /** Takes the server's answer to a write. */
  accept(object: PolicyObject): void {
    const { name, uid } = object.metadata;
    if (this.policies.get(name)?.object.metadata.uid !== uid || this.policies.isOutdated(object)) return;
    this.put(object);
    this.changes.next();
  }

  private put(object: PolicyObject): void {
    const { name, uid, deletionTimestamp } = object.metadata;
    const earlier = this.policies.get(name)?.object.metadata;
    if (earlier && earlier.uid !== uid) this.delete(name);
    this.unseen?.delete(name);
    this.policies.put(object);
    // No policy can be created while the CRD is being deleted.
    if (!earlier && !deletionTimestamp && this.deletions.size === 0) this.uninstalled = false;
    if (deletionTimestamp && !this.deletions.has(uid)) void this.askWhy(name, uid);
  }

  private delete(name: string): void {
    this.deletions.delete(this.policies.get(name)?.object.metadata.uid);
    this.policies.delete(name);
  }

  private async askWhy(name: string, uid: string | undefined, failures = 0): Promise<void> {
    this.deletions.set(uid, undefined);
    let going: boolean;
    try {
      going = await this.definitionIsGoing(name);
    } catch (error) {
      if (failures === 0)
        this.log.warn('cannot tell a deleted policy from an uninstall; writing nothing meanwhile', {
          policy: name,
          error: messageOf(error),
        });
      const again = (): void => void (this.deletions.has(uid) && this.askWhy(name, uid, failures + 1));
      return void setTimeout(again, backoffMs(failures + 1, 500, 15_000)).unref();
    }
    if (going && !this.uninstalled) this.log.info('the LinkagePolicy CRD is being deleted; all links stay as they are');
    this.uninstalled ||= going;
    if (this.deletions.has(uid)) this.deletions.set(uid, going);
    this.changes.next();
  }

  private async definitionIsGoing(policyName: string): Promise<boolean> {
    const options = { metadataOnly: true, urgent: true };
    try {
      const definition = await this.client.get({ kind: CRD, name: resourceName(POLICY) }, options);
      return !definition || definition.metadata.deletionTimestamp !== undefined;
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
      // An uninstall deletes Kinship's role as well, and then this fails too. A role that only lacks CRDs passes.
      await this.client.get({ kind: POLICY, name: policyName }, options);
      return false;
    }
  }

  private complain(error: unknown): void {
    const hint = hasCode(error, 404)
      ? 'the LinkagePolicy CRD is not installed; waiting for it'
      : 'cannot read policies; writing nothing meanwhile';
    this.log.warn(hint, { error: messageOf(error) });
  }
}
