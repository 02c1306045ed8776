/** Finds the object that `explain` or `tree` is about, from a name written as for kubectl. */
import { existsSync } from 'node:fs';
import { APPLICATION } from '../argocd/application.ts';
import type { Store } from '../cache/store.ts';
import { closest, closestKind, didYouMean, kindsSpelled } from './files/spelling.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { Catalog, isWatchable } from '../model/catalog.ts';
import { Failure, UsageError } from '../model/errors.ts';
import { NAMESPACE, resourceName, type Kind } from '../model/kind.ts';
import { harmless, listed } from '../model/text.ts';
import { findOne, type Cluster } from './cluster.ts';
import { shippedFiles } from './files/shipped.ts';

export interface ObjectArgument {
  readonly kindText: string;
  readonly name: string;
  /** Set if the name was written with its namespace. It then takes the place of `-n`. */
  readonly namespace?: string;
  /** The remaining arguments, which name policy files. */
  readonly paths: readonly string[];
}

function isPolicyArgument(word: string): boolean {
  return /^(-$|[./~])|\.(ya?ml|json)$/i.test(word) || shippedFiles().has(word) || existsSync(word);
}

function objectNamed(kindText: string, text: string, paths: readonly string[]): ObjectArgument {
  const [name, namespace, surplus] = text.split('/').reverse();
  if (!kindText || !name || surplus !== undefined)
    throw new UsageError(
      `"${text ? `${kindText}/${text}` : kindText}" names no object: write KIND/NAME, and -n for its namespace`,
    );
  return { kindText, name, namespace: namespace || undefined, paths };
}

/**
 * Reads one or more objects, as kubectl takes them or as Kinship prints them: `pvc/a pvc/b`, `pvc a b`,
 * `PersistentVolumeClaim shop/a` and `PersistentVolumeClaim/shop/a`. The policies come after the objects.
 */
export function parseObjectArguments(first: string, rest: readonly string[]): [ObjectArgument, ...ObjectArgument[]] {
  const ofFirst = /[/\s]/.test(first.trim()) ? 0 : 1;
  const end = rest.findIndex((word, i) => i >= ofFirst && isPolicyArgument(word));
  const paths = end < 0 ? [] : rest.slice(end);
  const words = [first, ...(end < 0 ? rest : rest.slice(0, end))].flatMap((word) => word.trim().split(/\s+/));
  let sharedKind: string | undefined;
  const next = (): ObjectArgument => {
    const [kindText = '', ...parts] = (words.shift() ?? '').split('/');
    if (parts.length > 0) return objectNamed(kindText, parts.join('/'), paths);
    if (sharedKind && !words[0]?.includes('/')) return objectNamed(sharedKind, kindText, paths);
    sharedKind = kindText;
    return objectNamed(kindText, words.shift() ?? '', paths);
  };
  const objects: [ObjectArgument, ...ObjectArgument[]] = [next()];
  while (words.length > 0) {
    // A lone word that follows KIND/NAME is no name, so it is taken for a policy, whose reader says what is wrong.
    if (words.length === 1 && !sharedKind && !words[0]?.includes('/')) paths.unshift(...words.splice(0));
    else objects.push(next());
  }
  return objects;
}

/** Refuses a namespace that does not exist, because an empty answer would look like good news. */
export async function checkNamespace(cluster: Cluster, namespace: string | undefined): Promise<void> {
  if (!namespace) return;
  // A user who may not read the Namespace gets an error in its place, which proves nothing.
  if (await findOne(cluster, { kind: NAMESPACE, name: namespace }, true)) return;
  if (!cluster.saved) throw new UsageError(`there is no namespace ${namespace}`);
  let objects = 0;
  for (const kind of (await cluster.discover()).kinds)
    if (kind.namespaced) await cluster.list({ kind, namespace }, () => objects++);
  if (objects === 0) throw new UsageError(`none of the saved objects is in namespace ${namespace}`);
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
  const all = store.entriesOf(kind.id);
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
