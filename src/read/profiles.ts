/** The DeletionProfiles that count: one from a file replaces one in the cluster, and that the shipped one of its name. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { ApiError } from '../kube/errors.ts';
import type { Catalog } from '../model/catalog.ts';
import { PROFILE } from '../model/kind.ts';
import { valuesAt, type KubeObject } from '../model/object.ts';
import { describeProblem } from '../policy/policy.ts';
import { kindsOfSet, type Profile } from '../policy/profile/profile.ts';
import { profileSpecSchema, type ProfileDocument } from '../policy/profile/schema.ts';
import { collect, type Cluster } from './cluster.ts';
import { findProfileFaults } from './files/diagnose.ts';
import { packagePath } from './files/shipped.ts';

export interface Profiles {
  /** Only those whose parent kinds the cluster serves. The others would have objects read for nothing. */
  readonly profiles: readonly Profile[];
  readonly notes: readonly string[];
}

let shipped: readonly ProfileDocument[] | undefined;

/** The documents in profiles/. A test checks them, so they are compiled only when they are needed. */
export function shippedProfiles(): readonly ProfileDocument[] {
  const folder = packagePath('profiles');
  shipped ??= readdirSync(folder)
    .filter((file) => file.endsWith('.yaml'))
    .sort()
    .flatMap((file) => loadAll(readFileSync(join(folder, file), 'utf8')) as ProfileDocument[]);
  return shipped;
}

/** The document in an object of the cluster. The items of a list have no kind. */
export function storedProfile({ metadata: { name }, spec }: KubeObject): object {
  return { apiVersion: PROFILE.apiVersion, kind: PROFILE.kind, metadata: { name }, spec };
}

/** An invalid profile in the cluster still replaces the shipped one, so nothing about its kinds is called safe. */
export function profilesFor(catalog: Catalog, stored: readonly KubeObject[], given: readonly Profile[] = []): Profiles {
  const kindsOf = (document: unknown): string[] => {
    const parent = profileSpecSchema.shape.parent.safeParse(valuesAt(document, ['spec', 'parent'])[0]).data;
    return parent ? kindsOfSet({ spec: parent }, catalog).map(({ id }) => id) : [];
  };
  const isServed = ({ spec }: ProfileDocument): boolean => kindsOfSet({ spec: spec.parent }, catalog).length > 0;
  const served = new Map(
    shippedProfiles()
      .filter(isServed)
      .map((document) => [document.metadata.name, document]),
  );
  const documents = new Map<string, unknown>(served);
  for (const object of stored) documents.set(object.metadata.name, storedProfile(object));
  for (const { name } of given) documents.delete(name);
  const notes: string[] = [];
  const undescribed: string[] = [];
  const others = [...documents].flatMap(([name, document]) => {
    const { profile, faults } = findProfileFaults(document);
    notes.push(...faults.map((fault) => `skipped profile ${name}: ${describeProblem(fault)}`));
    if (!profile) undescribed.push(...kindsOf(document), ...kindsOf(served.get(name)));
    return profile ?? [];
  });
  const isPartial = ({ parent }: Profile): boolean =>
    kindsOfSet(parent, catalog).some(({ id }) => undescribed.includes(id));
  const profiles = [...given, ...others].filter(({ document }) => isServed(document));
  return {
    profiles: profiles.map((profile) => (isPartial(profile) ? { ...profile, isPartial: true } : profile)),
    notes,
  };
}

export async function readClusterProfiles(
  cluster: Cluster,
  catalog: Catalog,
  given?: readonly Profile[],
): Promise<Profiles> {
  const stored = catalog.find(PROFILE.id) ? await collect(cluster, { kind: PROFILE }, (object) => object) : [];
  if (!(stored instanceof ApiError)) return profilesFor(catalog, stored, given);
  const { profiles, notes } = profilesFor(catalog, [], given);
  // One in the cluster may replace any shipped profile, so those say what goes, but do not prove what stays.
  return {
    profiles: profiles.map((profile) => (given?.includes(profile) ? profile : { ...profile, isPartial: true })),
    notes: [
      ...notes,
      `used only the shipped profiles and those of --profile, and the cluster's may delete more: ${stored.message}`,
    ],
  };
}
