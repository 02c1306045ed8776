/** Reads the arguments of `--manifests`: what was rendered elsewhere for an Application, or generated for a set. */
import { UsageError } from '../../../model/errors.ts';
import type { FollowOptions } from '../../../render/follow.ts';
import type { Manifest } from '../../../render/manifests.ts';
import type { Live, RenderedChange } from '../../../render/result.ts';
import { namespacedName } from '../../../render/spec.ts';
import { readManifests } from '../manifests.ts';

export interface Supply {
  readonly argument: string;
  readonly isSet: boolean;
  readonly namespace?: string;
  readonly name: string;
  readonly path: string;
}

export interface Supplied extends Required<Pick<FollowOptions, 'manifests' | 'generated'>> {
  readonly notes: readonly string[];
}

const ARGUMENT = /^(?:(application|app|applicationset|appset)s?\/(?:([^/=]+)\/)?)?([^/=]+)=(.+)$/is;

export function parseSupply(argument: string): Supply {
  const [, kind = '', namespace, name, path] = ARGUMENT.exec(argument) ?? [];
  if (!name || !path)
    throw new UsageError(
      `--manifests ${argument}: write NAME=PATH, application/NAMESPACE/NAME=PATH or applicationset/NAME=PATH`,
    );
  return { argument, isSet: /set$/i.test(kind), namespace, name, path };
}

function keyOf({ namespace, name }: Supply, live: Live): string {
  return `${namespace ?? live.argoCdNamespace}/${name}`;
}

export async function readSupplied(supplies: readonly Supply[], live: Live): Promise<Supplied> {
  const manifests: Record<string, Manifest[]> = {};
  const generated: Record<string, Manifest[]> = {};
  const notes: string[] = [];
  for (const supply of supplies) {
    const { argument, isSet, name, path } = supply;
    const key = keyOf(supply, live);
    const application = isSet ? undefined : live.applications.find((one) => namespacedName(one) === key);
    const read = await readManifests([path], application ?? { metadata: { name } });
    const other = isSet && read.objects.find(({ kind }) => kind !== 'Application');
    if (other) throw new UsageError(`--manifests ${argument}: a set generates Applications, and not a ${other.kind}`);
    const all = isSet ? generated : manifests;
    all[key] = [...(all[key] ?? []), ...read.objects];
    notes.push(...read.notes);
  }
  return { manifests, generated, notes };
}

/** A misspelt name would otherwise have the answer come from other manifests than the user meant. */
export function refuseUnused(supplies: readonly Supply[], live: Live, change: RenderedChange): void {
  for (const supply of supplies) {
    const [reached, kind] = supply.isSet
      ? [change.applicationSets, 'ApplicationSet']
      : [change.applications, 'Application'];
    const key = keyOf(supply, live);
    if (!reached.some((one) => one.key === key))
      throw new UsageError(`--manifests ${supply.argument}: there is no ${kind} ${key}, and the change adds none`);
  }
}
