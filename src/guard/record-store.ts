/** The GuardRecords as the cluster has them, and the one way to write them. */
import { map, merge, Subject, type Observable } from 'rxjs';
import { pathOf, type CallOptions, type Client } from '../kube/client.ts';
import { hasCode } from '../kube/errors.ts';
import { reflect, type InformerOptions, type Mirror, type SyncEvent } from '../kube/informer.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { messageOf } from '../model/errors.ts';
import { MANAGER } from '../model/keys.ts';
import { GUARD_RECORD } from '../model/kind.ts';
import type { GuardRecord, RecordChange } from './records.ts';

export class RecordStore {
  /** Why the records may differ from those in the cluster. */
  unknown: string | undefined = 'the records are not listed yet';
  private readonly records = new Map<string, GuardRecord>();
  private readonly changes = new Subject<void>();

  constructor(private readonly client: Client) {}

  get all(): GuardRecord[] {
    return [...this.records.values()];
  }

  /** Emits when someone else has changed a record, or `unknown` may have changed. */
  watch(options: InformerOptions): Observable<void> {
    const mirror: Mirror<string> = {
      items: () => this.records.keys(),
      find: ({ metadata }) => metadata.name,
      put: (record) => {
        if (this.accept(record)) this.changes.next();
      },
      remove: (name) => {
        this.records.delete(name);
        this.changes.next();
      },
    };
    const syncs = reflect(this.client, { kind: GUARD_RECORD }, options, mirror);
    return merge(this.changes, syncs.pipe(map((event) => this.syncChanged(event))));
  }

  /** @param owner A new record is deleted together with this object. */
  async write(
    { name, stored, roots }: RecordChange,
    owner: CachedObject | undefined,
    options: CallOptions,
  ): Promise<void> {
    const { apiVersion, kind } = GUARD_RECORD;
    const ownerReferences = owner && [
      { apiVersion: owner.kind.apiVersion, kind: owner.kind.kind, name: owner.name, uid: owner.uid },
    ];
    const written = await this.client.transport.json<GuardRecord>({
      ...options,
      method: stored ? 'PUT' : 'POST',
      path: `${pathOf(GUARD_RECORD, undefined, stored && name)}?fieldManager=${MANAGER}`,
      contentType: 'application/json',
      // The stored metadata has the resourceVersion, so a write that is based on an old record fails.
      body: { apiVersion, kind, metadata: stored?.metadata ?? { name, ownerReferences }, roots },
      failFast: true,
      // A guard that waits behind a backlog of links comes too late.
      urgent: true,
    });
    this.accept(written);
  }

  /** A write's answer and its watch event arrive in either order. True if the record is news. */
  private accept(record: GuardRecord): boolean {
    const { name, uid, generation = 0, resourceVersion } = record.metadata;
    const known = this.records.get(name)?.metadata;
    const isOld = known && known.uid === uid && generation < (known.generation ?? 0) && !this.unknown;
    if (isOld || known?.resourceVersion === resourceVersion) return false;
    this.records.set(name, record);
    return true;
  }

  private syncChanged(event: SyncEvent): void {
    if (event.type === 'listing') this.unknown ??= 'the records are being listed';
    else if (event.type !== 'failed') this.unknown = undefined;
    else if (hasCode(event.error, 404)) this.unknown = 'the GuardRecord CRD is missing: apply `kinship generate guard`';
    else this.unknown = `the records cannot be read: ${messageOf(event.error)}`;
  }
}
