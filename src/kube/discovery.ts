/** Asks the API server which kinds it serves. A group that does not answer is marked doubtful, and the rest are kept. */
import { createHash } from 'node:crypto';
import { Catalog, isWatchable } from '../model/catalog.ts';
import { groupBy } from '../model/group-by.ts';
import { defineKind, type Kind } from '../model/kind.ts';
import type { Client } from './client.ts';
import { compareText } from '../model/text.ts';

interface Resource {
  readonly categories?: string[];
  readonly shortNames?: string[];
  readonly verbs?: string[];
}

interface AggregatedResource extends Resource {
  readonly resource: string;
  readonly responseKind?: { readonly kind?: string };
  readonly scope: string;
}

interface Version {
  readonly version: string;
  readonly freshness?: string;
  readonly resources?: readonly AggregatedResource[];
}

/** The versions are in order of preference. */
interface Group {
  readonly metadata?: { readonly name?: string };
  readonly versions?: readonly Version[];
}

/** Aggregated from Kubernetes 1.27 on; before that, and behind some proxies, a list of groups to ask one by one. */
interface Root {
  readonly items?: readonly Group[];
  readonly versions?: readonly string[];
  readonly groups?: readonly { readonly name: string; readonly versions: readonly { readonly version: string }[] }[];
}

const AGGREGATED = ['v2', 'v2beta1'].map(
  (version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`,
);

async function askVersion(client: Client, group: string, version: string, signal?: AbortSignal): Promise<Version> {
  try {
    type Listed = Resource & { name: string; kind: string; namespaced: boolean };
    const path = group ? `/apis/${group}/${version}` : `/api/${version}`;
    const { resources } = await client.transport.json<{ resources: Listed[] }>({ path, signal, timeoutMs: 10_000 });
    const whole = resources.filter(({ name }) => !name.includes('/'));
    return {
      version,
      resources: whole.map((one) => ({
        ...one,
        resource: one.name,
        responseKind: one,
        scope: one.namespaced ? 'Namespaced' : 'Cluster',
      })),
    };
  } catch {
    return { version, freshness: 'Stale' };
  }
}

async function groupsUnder(client: Client, path: string, signal?: AbortSignal): Promise<readonly Group[]> {
  const root = await client.transport.json<Root>({ path, accept: [...AGGREGATED, 'application/json'].join(), signal });
  if (root.items) return root.items;
  const groups = root.groups ?? [{ name: '', versions: (root.versions ?? []).map((version) => ({ version })) }];
  return Promise.all(
    groups.map(async ({ name, versions }) => ({
      metadata: { name },
      versions: await Promise.all(versions.map(({ version }) => askVersion(client, name, version, signal))),
    })),
  );
}

/** The first resource that can be watched, or failing that listed. One that can also be patched goes before the others. */
function mostUseful(resources: readonly Kind[]): Kind | undefined {
  const watchable = resources.filter(isWatchable);
  const listable = resources.find(({ verbs }) => verbs.includes('list'));
  return watchable.find(({ verbs }) => verbs.includes('patch')) ?? watchable[0] ?? listable ?? resources[0];
}

/**
 * Keeps one resource for each version of a kind, and marks the preferred version. Several resources can have one kind:
 * OpenShift stores Templates as `templates`, and fills them in through `processedtemplates`, which can only be created.
 */
function versionsOf(resources: readonly Kind[]): Kind[] {
  const versions = [...groupBy(resources, ({ version }) => version).values()].flatMap((some) => mostUseful(some) ?? []);
  const preferred = versions.find(isWatchable) ?? versions[0];
  return versions.map((kind) => ({ ...kind, preferred: kind === preferred }));
}

export async function discover(client: Client, signal?: AbortSignal): Promise<Catalog> {
  const groups = (await Promise.all(['/api', '/apis'].map((path) => groupsUnder(client, path, signal)))).flat();
  const kinds: Kind[] = [];
  const doubtful = new Set<string>();
  for (const { metadata, versions = [] } of groups) {
    const group = metadata?.name ?? '';
    for (const { version, freshness, resources = [] } of versions) {
      if (freshness === 'Stale') doubtful.add(group);
      for (const { resource: plural, responseKind, scope, categories = [], shortNames = [], verbs = [] } of resources) {
        const kind = responseKind?.kind;
        if (!kind) continue;
        const namespaced = scope === 'Namespaced';
        kinds.push(defineKind({ group, version, kind, plural, namespaced, categories, shortNames, verbs }));
      }
    }
  }
  return new Catalog(sortKinds([...groupBy(kinds, ({ id }) => id).values()].flatMap(versionsOf)), doubtful);
}

/**
 * The served versions of a kind, and which of them is its storage version, for someone who may not read its CRD. Discovery
 * publishes a hash of the storage version. An aggregated API may publish none, and is then taken at the kind's own version.
 */
export async function discoverStorage(
  client: Client,
  { id, group, version, apiVersion, kind, plural }: Kind,
  signal?: AbortSignal,
): Promise<{ served: string[]; storage: string | undefined }> {
  type Listed = { resources: { name: string; storageVersionHash?: string }[] };
  const [catalog, { resources }] = await Promise.all([
    discover(client, signal),
    client.transport.json<Listed>({ path: `/apis/${apiVersion}`, signal }),
  ]);
  const served = catalog.kinds.filter((one) => one.id === id).map((one) => one.version);
  const published = resources.find(({ name }) => name === plural)?.storageVersionHash;
  const hashOf = (candidate: string): string =>
    createHash('sha256').update(`${group}/${candidate}/${kind}`).digest().toString('base64', 0, 8);
  return { served, storage: published ? served.find((one) => hashOf(one) === published) : version };
}

/** The server lists a group's resources in no fixed order. */
export function sortKinds(kinds: Kind[]): Kind[] {
  return kinds.sort((a, b) => compareText(a.id, b.id));
}
