/**
 * Fills a cluster many times faster than its API does. The API server makes one object of each shape, and copies of the
 * bytes that it stored are written straight to etcd, each with a name and a UID of its own.
 */
import { randomUUID } from 'node:crypto';
import { eventually, type Cluster, type Fields, type Obj } from '../support/index.ts';

/** Both are bytes, as Latin-1 text. */
interface Stored {
  readonly key: string;
  readonly value: string;
}

const [TRANSACTION_WRITES, TRANSACTION_BYTES] = [128, 2 ** 20];

export class Seeder {
  private readonly seeded: Stored[][] = [];
  private readonly collections = new Set<string>();

  constructor(private readonly cluster: Cluster) {}

  /** The objects that `make` returns may differ only in the text `db-<i>`, which must be part of their names. */
  async seed(count: number, make: (i: number) => Obj): Promise<void> {
    const copies: Stored[] = [];
    // Protobuf stores the length of each text, so there is one original for each number of digits.
    for (let first = 0; first < count; first = Math.max(10, first * 10)) {
      const placeholder = `zq-${'z'.repeat(String(first).length)}`;
      const { key, value, uid } = await this.original(
        JSON.parse(JSON.stringify(make(first)).replaceAll(`db-${first}`, placeholder)),
      );
      for (let i = first; i < Math.min(count, Math.max(10, first * 10)); i++) {
        const named = (text: string) => text.replaceAll(placeholder, `db-${i}`);
        copies.push({ key: named(key), value: named(value).replace(uid, randomUUID()) });
      }
    }
    this.seeded.push(copies);
    await this.write(copies);
  }

  /** Puts every seeded object back as it was at first. */
  rewind(): Promise<void> {
    return this.write(this.seeded.flat());
  }

  /** Updates every object under a key prefix. `change` must keep the length of the bytes. */
  async update(prefix: string, change: (value: string) => string): Promise<void> {
    const stored = await this.read(prefix, `${prefix}\xff`);
    await this.write(stored.map(({ key, value }) => ({ key, value: change(value) })));
  }

  private async original(object: Obj): Promise<Stored & { uid: string }> {
    const { uid } = (await this.cluster.create(object)).metadata;
    const [path, { namespace, name }] = [await this.cluster.collectionPath(object), object.metadata];
    const group = /^(.+\.com)\//.exec(object.apiVersion)?.[1];
    const key = `/registry/${group ? `${group}/` : ''}${path.split('/').at(-1)}/${namespace}/${name}`;
    const [stored] = await this.read(key);
    if (!stored) throw new Error(`etcd has no key ${key}`);
    await this.call('deleterange', { key: btoa(key) });
    this.collections.add(path);
    return { ...stored, uid };
  }

  private async read(key: string, end?: string): Promise<Stored[]> {
    const { kvs = [] } = await this.call('range', { key: btoa(key), range_end: end && btoa(end) });
    const decoded = (text: string) => Buffer.from(text, 'base64').toString('latin1');
    return kvs.map((one: Stored) => ({ key: decoded(one.key), value: decoded(one.value) }));
  }

  private async write(objects: readonly Stored[]): Promise<void> {
    const encoded = (text: string) => Buffer.from(text, 'latin1').toString('base64');
    for (let at = 0; at < objects.length;) {
      const size = Math.min(TRANSACTION_WRITES, Math.floor(TRANSACTION_BYTES / objects[at]!.value.length) || 1);
      const success = objects
        .slice(at, (at += size))
        .map(({ key, value }) => ({ request_put: { key: encoded(key), value: encoded(value) } }));
      await this.call('txn', { success });
    }
    // A consistent list waits for the API server's cache, and fails if that is far behind.
    for (const path of this.collections) await eventually(() => this.cluster.request('GET', `${path}?limit=1`));
  }

  private async call(method: string, body: Fields): Promise<Fields> {
    const response = await fetch(`${this.cluster.etcdUrl}/v3/kv/${method}`, {
      method: 'POST',
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`etcd refused a ${method}: ${await response.text()}`);
    return (await response.json()) as Fields;
  }
}
