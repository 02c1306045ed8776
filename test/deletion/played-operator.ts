/** An operator of Dbs that deletes what no ownerReference shows, and the profile that describes it. They share no logic. */
import type { Dice } from '../controller/chaos/dice.ts';
import { ApiError, obj, secret, sleep, type Cluster, type Obj } from '../support/index.ts';

const DB_LABEL = 'example.com/db';
const RETAIN = 'example.com/retain';
const FINALIZER = 'example.com/clean-up';
const LABELLED_KINDS = ['PersistentVolumeClaim', 'ConfigMap'];

export const DB_PROFILE = obj(
  'kinship.dev/v1alpha1',
  'DeletionProfile',
  'dbs',
  undefined,
  {},
  {
    spec: {
      parent: { kinds: ['Db.example.com'] },
      rules: [
        {
          name: 'labelled',
          children: { kinds: LABELLED_KINDS },
          match: [{ label: { key: DB_LABEL } }],
          when: `!parent.?spec.?keep.orValue(false) && !child.metadata.?annotations[?'${RETAIN}'].hasValue()`,
        },
        { name: 'password', children: { kinds: ['Secret'] }, match: [{ parentField: { path: 'spec.secretName' } }] },
      ],
    },
  },
);

function unlessGone(error: unknown): void {
  if (!(error instanceof ApiError && error.code === 404)) throw error;
}

export class PlayedOperator {
  deletions = 0;
  private readonly managed = new Map<string | undefined, Obj>();
  private stopped = false;
  private failure?: unknown;
  private readonly running: Promise<void>;

  constructor(private readonly cluster: Cluster) {
    this.running = this.run().catch((error) => void (this.failure = error));
  }

  /** Gives the Dbs some of the children, whatever else owns or guards those. Half of the Dbs get a finalizer. */
  async manage(dice: Dice, dbs: Obj[], children: Obj[]): Promise<void> {
    if (dbs.length === 0) return;
    const secrets = children.filter(({ kind }) => kind === 'Secret');
    for (const db of dbs) {
      const spec = { keep: dice.chance(25), secretName: dice.chance(40) ? secrets.pop()?.metadata.name : undefined };
      const finalizers = dice.chance(50) ? [FINALIZER] : [];
      this.managed.set(db.metadata.uid, await this.cluster.patch(db, { metadata: { finalizers }, spec }));
    }
    // A label on any other kind is a near miss.
    for (const child of children.filter(() => dice.chance(50))) {
      const labels = { [DB_LABEL]: dice.pick(dbs).metadata.name };
      await this.cluster.patch(child, { metadata: { labels, annotations: dice.chance(20) ? { [RETAIN]: '' } : {} } });
    }
  }

  /** The Dbs that are not among these UIDs, and that it has yet to clean up after. */
  backlog(uids: Set<string | undefined>): Obj[] {
    if (this.failure) throw this.failure;
    return [...this.managed.values()].filter(({ metadata }) => !uids.has(metadata.uid));
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await this.running;
  }

  private async run(): Promise<void> {
    for (; !this.stopped; await sleep(250)) {
      const known = [...this.managed.values()];
      if (known.length === 0) continue;
      const live = (await this.cluster.list('example.com/v1', 'Db')).filter((db) => !db.metadata.deletionTimestamp);
      const uids = new Set(live.map(({ metadata }) => metadata.uid));
      await Promise.all(known.filter(({ metadata }) => !uids.has(metadata.uid)).map((db) => this.cleanUp(db)));
    }
  }

  private async cleanUp(db: Obj): Promise<void> {
    const { name, namespace = '', uid, finalizers } = db.metadata;
    const doomed = db.spec.secretName ? [secret(db.spec.secretName, namespace)] : [];
    for (const kind of db.spec.keep ? [] : LABELLED_KINDS) {
      const labelled = await this.cluster.list('v1', kind, namespace, { labelSelector: `${DB_LABEL}=${name}` });
      doomed.push(...labelled.filter(({ metadata }) => metadata.annotations?.[RETAIN] === undefined));
    }
    for (const child of doomed) await this.cluster.delete(child).then(() => this.deletions++, unlessGone);
    if (finalizers?.includes(FINALIZER)) await this.release(db);
    this.managed.delete(uid);
  }

  /** The garbage collector has finalizers of its own in the same list, so a write that races with it is tried again. */
  private async release(db: Obj): Promise<void> {
    const { resourceVersion, finalizers = [] } = (await this.cluster.get(db))!.metadata;
    const metadata = { resourceVersion, finalizers: finalizers.filter((one) => one !== FINALIZER) };
    await this.cluster.patch(db, { metadata }).catch((error) => {
      if (error.code !== 409) throw error;
      return this.release(db);
    });
  }
}
