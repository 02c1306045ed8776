/** The kinds that a CRD defines, as discovery will describe them once it has caught up. */
import { CRD, defineKind, type Kind } from '../model/kind.ts';
import type { Client } from './client.ts';

interface Definition {
  readonly spec: {
    readonly group: string;
    readonly scope: string;
    readonly versions: readonly { readonly name: string; readonly served: boolean }[];
  };
  readonly status?: {
    readonly acceptedNames: { kind: string; plural: string; categories?: string[]; shortNames?: string[] };
    readonly conditions?: readonly { readonly type: string; readonly status: string }[] | null;
  };
}

const VERBS = ['create', 'delete', 'deletecollection', 'get', 'list', 'patch', 'update', 'watch'];

/** Kubernetes prefers stable to beta to alpha, then the higher numbers, and puts any other name last. */
function byPreference(a: string, b: string): number {
  const rank = (version: string): number => {
    const [, major, stage, minor = 0] = /^v(\d+)(?:(alpha|beta)(\d+))?$/.exec(version) ?? [];
    return major ? ['alpha', 'beta', undefined].indexOf(stage) * 1e12 + Number(major) * 1e6 + Number(minor) : -1;
  };
  return rank(b) - rank(a) || a.localeCompare(b);
}

/** None if the CRD is gone, is not established, or serves no version. */
export async function readDefinition(client: Client, name: string, signal?: AbortSignal): Promise<Kind[]> {
  const { spec, status } = (await client.get<Definition>({ kind: CRD, name }, { signal })) ?? {};
  if (!spec || !status?.conditions?.some((one) => one.type === 'Established' && one.status === 'True')) return [];
  const { kind, plural, categories = [], shortNames = [] } = status.acceptedNames;
  const common = { group: spec.group, kind, plural, namespaced: spec.scope === 'Namespaced', categories, shortNames };
  return spec.versions
    .flatMap((version) => (version.served ? version.name : []))
    .sort(byPreference)
    .map((version, i) => defineKind({ ...common, version, preferred: i === 0, verbs: VERBS }));
}
