/** Reads a CRD, for the kinds that it defines and for how their objects are stored. */
import { CRD, defineKind, type Kind } from '../model/kind.ts';
import type { Client } from './client.ts';
import type { Schema } from './schema-fit.ts';

interface Version {
  readonly name: string;
  readonly served: boolean;
  readonly storage: boolean;
}

interface Definition {
  readonly spec: {
    readonly group: string;
    readonly scope: string;
    readonly versions: readonly (Version & { readonly schema?: { readonly openAPIV3Schema?: Schema } })[];
    readonly conversion?: { readonly strategy: string };
    readonly preserveUnknownFields?: boolean;
  };
  readonly status?: {
    readonly storedVersions?: readonly string[] | null;
    readonly acceptedNames: { kind: string; plural: string; categories?: string[]; shortNames?: string[] };
    readonly conditions?: readonly { readonly type: string; readonly status: string }[] | null;
  };
}

export interface Storage {
  readonly versions: readonly (Version & { readonly schema: Schema })[];
  /** Every version at which an object may still be stored. */
  readonly storedVersions: readonly string[];
  readonly convertsByWebhook: boolean;
}

const UNPRUNED: Schema = { 'x-kubernetes-preserve-unknown-fields': true };
const VERBS = ['create', 'delete', 'deletecollection', 'get', 'list', 'patch', 'update', 'watch'];

/** Kubernetes prefers stable to beta to alpha, then the higher numbers, and puts any other name last. */
function byPreference(a: string, b: string): number {
  const rank = (version: string): number => {
    const [, major, stage, minor = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
    return major ? ['alpha', 'beta', undefined].indexOf(stage) * 1e12 + Number(major) * 1e6 + Number(minor) : -1;
  };
  return rank(b) - rank(a) || a.localeCompare(b);
}

/** The API server keeps these three fields whether or not a schema lists them. */
function withStandardFields(schema: Schema): Schema {
  return { ...schema, properties: { ...schema.properties, apiVersion: {}, kind: {}, metadata: {} } };
}

function getDefinition(client: Client, name: string, signal?: AbortSignal): Promise<Definition | undefined> {
  return client.get<Definition>({ kind: CRD, name }, { signal });
}

/** Undefined if there is no such CRD. */
export async function readStorage(client: Client, name: string, signal?: AbortSignal): Promise<Storage | undefined> {
  const { spec, status } = (await getDefinition(client, name, signal)) ?? {};
  if (!spec) return undefined;
  return {
    versions: spec.versions.map((version) => ({
      ...version,
      schema: withStandardFields(
        (spec.preserveUnknownFields ? undefined : version.schema?.openAPIV3Schema) ?? UNPRUNED,
      ),
    })),
    storedVersions: status?.storedVersions ?? [],
    convertsByWebhook: spec.conversion?.strategy === 'Webhook',
  };
}

/** The kinds as discovery will describe them. None if the CRD is gone, is not established, or serves no version. */
export async function readDefinition(client: Client, name: string, signal?: AbortSignal): Promise<Kind[]> {
  const { spec, status } = (await getDefinition(client, name, signal)) ?? {};
  if (!spec || !status?.conditions?.some((one) => one.type === 'Established' && one.status === 'True')) return [];
  const { kind, plural, categories = [], shortNames = [] } = status.acceptedNames;
  const common = { group: spec.group, kind, plural, namespaced: spec.scope === 'Namespaced', categories, shortNames };
  return spec.versions
    .flatMap((version) => (version.served ? version.name : []))
    .sort(byPreference)
    .map((version, i) => defineKind({ ...common, version, preferred: i === 0, verbs: VERBS }));
}
