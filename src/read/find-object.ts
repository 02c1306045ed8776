/** Finds the object that `explain` or `tree` is about, from a name written as for kubectl. */
import { APPLICATION } from '../argocd/application.ts';
import type { Store } from '../cache/store.ts';
import { closest, closestKind, didYouMean, kindsSpelled } from './files/spelling.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { Catalog, isWatchable } from '../model/catalog.ts';
import { Failure, UsageError } from '../model/errors.ts';
import { resourceName, type Kind } from '../model/kind.ts';
import { harmless, listed } from '../model/text.ts';

export interface ObjectArgument {
  readonly kindText: string;
  readonly name: string;
  /** The remaining arguments, which name policy files. */
  readonly paths: readonly string[];
}

export function parseObjectArgument(first: string, rest: readonly string[]): ObjectArgument {
  const whole = first.includes('/');
  const [kindText, name, surplus] = whole ? first.split('/') : [first, rest[0]];
  if (!kindText || !name || surplus !== undefined)
    throw new UsageError(`"${first}" names no object: write KIND/NAME, and -n for its namespace`);
  return { kindText, name, paths: whole ? rest : rest.slice(1) };
}

export function findKind({ kindText }: ObjectArgument, catalog: Catalog): Kind {
  const kinds = kindsSpelled(kindText, catalog);
  const [kind] = kinds;
  if (!kind) throw new UsageError(`there is no kind ${kindText}${didYouMean(closestKind(kindText, catalog)?.id)}`);
  if (kinds.length > 1) throw new UsageError(`${kindText} could be ${listed(kinds.map(resourceName), 'or')}`);
  if (!isWatchable(kind)) throw new UsageError(`${resourceName(kind)} cannot be watched, and so are never linked`);
  return kind;
}

/** With `--argocd-context`, the cluster that is read need not serve Applications. */
export function namesApplication({ kindText }: ObjectArgument, catalog: Catalog): boolean {
  const served = kindsSpelled(kindText, catalog);
  const kinds =
    served.length > 0 ? served : kindsSpelled(kindText, new Catalog([{ ...APPLICATION, shortNames: ['app', 'apps'] }]));
  return kinds.length === 1 && kinds[0]?.id === APPLICATION.id;
}

/** Without a namespace, the object may be in any, provided that only one object has the name. */
export function findObject(
  { name }: ObjectArgument,
  kind: Kind,
  namespace: string | undefined,
  store: Store,
): CachedObject {
  const within = kind.namespaced ? namespace : '';
  const unknown = store.whyUnknown(kind.id, within);
  if (unknown) throw new Failure(unknown.message);
  const all = [...(store.indexer(kind.id)?.entries() ?? [])];
  const sameName = all.filter((entry) => entry.name === name);
  const [found, other] = sameName.filter((entry) => entry.namespace === (within ?? entry.namespace));
  const namespaceHint = listed(
    sameName.map((entry) => `-n ${entry.namespace}`),
    'or',
  );
  if (other) throw new UsageError(`several namespaces have a ${kind.kind} ${name}: add ${namespaceHint}`);
  if (found) return found;
  const neighbours = all.filter((entry) => entry.namespace === (within ?? entry.namespace)).map((entry) => entry.name);
  const suggestion = sameName.length > 0 ? namespaceHint : closest(name, neighbours);
  throw new Failure(
    `there is no ${kind.kind} ${name}${within ? ` in namespace ${within}` : ''}${didYouMean(suggestion && harmless(suggestion))}`,
  );
}
