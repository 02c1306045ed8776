/** Resolves the kinds that a policy names to the kinds that a cluster serves. */
import { isWatchable, type Catalog } from '../model/catalog.ts';
import { kindId, splitKindId, type Kind } from '../model/kind.ts';
import type { Unknown } from '../model/reason.ts';
import type { ObjectSetSpec } from './schema/sets.ts';

export interface KindName {
  /** `*` for every kind of the group. */
  readonly kind: string;
  readonly version?: string;
  /** Undefined for a bare `Kind`, which means the core group's kind, or else the only kind of that name. */
  readonly group?: string;
}

export interface Resolution {
  readonly kinds: readonly Kind[];
  /** Names that the cluster does not serve yet. */
  readonly missing: readonly string[];
  /** Set if the list of kinds may be incomplete, with the reason. */
  readonly unknown?: Unknown;
}

export function parseKindName(text: string): KindName {
  const { kind, group: rest } = splitKindId(text);
  const [, version, group = ''] = /^(v\d+(?:(?:alpha|beta)\d+)?)(?:\.(.+))?$/.exec(rest) ?? [];
  return version ? { kind, version, group } : { kind, group: rest || undefined };
}

function candidates({ kind, version, group }: KindName, catalog: Catalog): Kind[] {
  if (group?.startsWith('*.'))
    return catalog.kinds.filter((one) => one.preferred && one.group.endsWith(group.slice(1)));
  if (kind === '*')
    return catalog.kinds.filter((one) => one.group === group && (version ? one.version === version : one.preferred));
  const exact = catalog.find(kindId(kind, group ?? ''), version);
  if (exact) return [exact];
  return group === undefined ? catalog.kinds.filter((one) => one.kind === kind && one.preferred) : [];
}

export function resolveKinds(set: Pick<ObjectSetSpec, 'kinds' | 'categories'>, catalog: Catalog): Resolution {
  const kinds = new Map<string, Kind>();
  const missing: string[] = [];
  let unknown: Unknown | undefined;
  for (const text of set.kinds ?? []) {
    const name = parseKindName(text);
    const found = candidates(name, catalog).filter(isWatchable);
    if (name.kind !== '*' && found.length > 1) {
      const choices = found.map(({ id }) => id).join(' or ');
      unknown = { reason: 'Waiting', message: `${text} could be ${choices}: name its group` };
      continue;
    }
    found.forEach((kind) => kinds.set(kind.id, kind));
    if (found.length > 0) continue;
    missing.push(text);
    if (catalog.doubtful.has(name.group ?? '')) unknown = discoveryFailure(name.group ?? '');
  }
  for (const category of set.categories ?? []) {
    const found = catalog.watchable().filter((kind) => kind.categories.includes(category));
    found.filter(({ id }) => !kinds.has(id)).forEach((kind) => kinds.set(kind.id, kind));
    if (found.length === 0) missing.push(`category ${category}`);
  }
  return { kinds: [...kinds.values()], missing, unknown };
}

export function discoveryFailure(group: string): Unknown {
  return { reason: 'Waiting', message: `the API server cannot say which kinds ${group || 'the core group'} has` };
}
