/**
 * Chooses the API version at which a kind is patched. The API server rewrites the whole object for any patch: it converts
 * the stored object to the version in the URL, applies that version's defaults, and converts the result to the storage
 * version. For a custom resource, each conversion prunes the fields that the target's schema lacks.
 *
 * The storage version is chosen if it is served, and otherwise a served one that has every stored field and adds no
 * default, unless there is a conversion webhook. Objects that may still be stored at an older version are compared with a
 * dry run. If that version is no longer served, nothing is written until they are migrated, but with a webhook it cannot
 * be compared. A stored field that its own version's schema no longer has is dropped by any client's write.
 */
import { LRUCache } from 'lru-cache';
import { BUILTIN_KINDS } from '../model/builtin-kinds.ts';
import { resourceName, type Kind } from '../model/kind.ts';
import type { Client } from './client.ts';
import { readStorage, type Storage } from './definition.ts';
import { discoverStorage } from './discovery.ts';
import { hasCode } from './errors.ts';
import { keepsFields, passesUnchanged } from './schema-fit.ts';

export type WriteVersion =
  | { readonly refusal: string }
  | {
      readonly version: string;
      /** If set, some objects could change. Each is compared with a dry run of its patch, at `version` and at these. */
      readonly compareAt?: readonly string[];
      /** What a person can do about an object that would change. */
      readonly advice?: string;
    };

/** The controller's CRD watch removes an entry at once. This limit covers a frozen watch, and commands, which have none. */
const MAX_AGE_MS = 10_000;

function servedOf(versions: Storage['versions']): string[] {
  return versions.filter(({ served }) => served).map(({ name }) => name);
}

function chooseVersion(name: string, { versions, storedVersions, convertsByWebhook }: Storage): WriteVersion {
  const storage = versions.find((version) => version.storage);
  if (!storage) return { refusal: `CRD ${name} has no storage version` };
  const older = versions.filter((version) => version !== storage && storedVersions.includes(version.name));
  const names = older.map((version) => version.name);
  const advice = `Migrate the stored objects to ${storage.name}, and remove ${names.join(', ')} from status.storedVersions of CRD ${name}`;
  const notServed = `CRD ${name} does not serve its storage version ${storage.name}`;

  // Schemas say nothing about what a webhook does. An object stored at an older version passes through it on any write.
  if (convertsByWebhook) {
    if (!storage.served) return { refusal: `${notServed}, and its conversion webhook may drop fields at any other` };
    return { version: storage.name, ...(older.length > 0 && { compareAt: servedOf(older), advice }) };
  }

  const chosen = storage.served
    ? storage
    : versions.find(({ served, schema }) => served && passesUnchanged(storage.schema, schema));
  if (!chosen) return { refusal: `${notServed}, and every served version drops a field or adds a default` };
  const differing = older.filter(({ schema }) => !passesUnchanged(schema, storage.schema));
  if (differing.length === 0) return { version: chosen.name };
  // A dry run shows what is lost only if both versions can be read.
  const hidden = differing.find(
    ({ served, schema }) => !storage.served || (!served && !keepsFields(schema, storage.schema)),
  );
  if (hidden) {
    return {
      refusal: `objects may still be stored at ${hidden.name}, whose schema differs from that of ${storage.name}, and the two are not both served. ${advice}`,
    };
  }
  return { version: chosen.name, compareAt: servedOf(differing), advice };
}

/** Caches the chosen version of each kind that has been written. It does not keep the CRDs, which are large. */
export class WriteVersions {
  private readonly byResource = new LRUCache<string, Promise<WriteVersion | undefined>>({ max: 1000, ttl: MAX_AGE_MS });

  constructor(private readonly client: Client) {}

  /** Built-in kinds and aggregated APIs must convert without loss, so they are written at the version that is read. */
  async of(kind: Kind, signal?: AbortSignal): Promise<WriteVersion> {
    // The group of a CRD always has a dot.
    if (!kind.group.includes('.') || BUILTIN_KINDS.find(kind.id)) return { version: kind.version };
    const name = resourceName(kind);
    let answer = this.byResource.get(name);
    if (!answer) {
      this.byResource.set(name, (answer = this.read(kind, signal)));
      answer.catch(() => this.forget(name));
    }
    return (await answer) ?? { version: kind.version };
  }

  /** Call this when the CRD of this name changes. */
  forget(name: string): void {
    this.byResource.delete(name);
  }

  /** Undefined if the kind has no CRD. */
  private async read(kind: Kind, signal: AbortSignal | undefined): Promise<WriteVersion | undefined> {
    const name = resourceName(kind);
    try {
      const storage = await readStorage(this.client, name, signal);
      return storage && chooseVersion(name, storage);
    } catch (error) {
      if (!hasCode(error, 403)) throw error;
    }
    const { served, storage } = await discoverStorage(this.client, kind, signal);
    const advice = `Grant get on CustomResourceDefinition ${name}, which tells how its objects are stored`;
    if (!storage) return { refusal: `discovery shows no served storage version of ${name}. ${advice}` };
    const others = served.filter((version) => version !== storage);
    return { version: storage, ...(others.length > 0 && { compareAt: others, advice }) };
  }
}
