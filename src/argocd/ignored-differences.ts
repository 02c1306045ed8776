/** The fields that a sync with `RespectIgnoreDifferences=true` leaves as they are, whatever the manifest says. */
import type { ObjectKey } from '../model/cached-object.ts';
import { splitKindId } from '../model/kind.ts';
import type { FieldPath } from '../model/object.ts';
import type { Application, ArgoCd } from './argocd.ts';

export interface IgnoredFields {
  readonly paths: readonly FieldPath[];
  /** The field managers all of whose fields are ignored. */
  readonly managers: readonly string[];
  /** There are settings that were not read, or not understood. */
  readonly mayIgnoreMore: boolean;
}

const PLAIN_JQ_PATH = /^(\.\w+\??)+$/;
const isPattern = (text = ''): boolean => text !== '*' && /[*?[{]/.test(text);

export function pathOfPointer(pointer: string): FieldPath {
  return pointer
    .split('/')
    .slice(1)
    .map((field) => field.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function ignoredIn(application: Application, argocd: ArgoCd, key: ObjectKey): IgnoredFields {
  if (!application.syncOptions.includes('RespectIgnoreDifferences=true'))
    return { paths: [], managers: [], mayIgnoreMore: false };
  const { group, kind } = splitKindId(key.kindId);
  const mayFit = (value: string, pattern = ''): boolean => pattern === '*' || pattern === value || isPattern(pattern);
  const possible = [...(application.ignoredDifferences ?? []), ...(argocd.ignoredDifferences ?? [])].filter(
    ({ name = key.name, namespace = key.namespace, ...one }) =>
      mayFit(group, one.group) && mayFit(kind, one.kind) && name === key.name && namespace === key.namespace,
  );
  const certain = possible.filter((one) => !isPattern(one.group) && !isPattern(one.kind));
  const queries = certain.flatMap(({ jqPathExpressions = [] }) => jqPathExpressions);
  const plain = queries.filter((query) => PLAIN_JQ_PATH.test(query));
  const paths = [
    ...certain.flatMap(({ jsonPointers = [] }) => jsonPointers.map(pathOfPointer)),
    ...plain.map((query) => query.replaceAll('?', '').split('.').slice(1)),
  ];
  // A list is merged as a whole, so a path into one is not followed.
  const entersList = paths.some((path) => path.some((field) => /^\d+$/.test(field)));
  return {
    paths,
    managers: certain.flatMap(({ managedFieldsManagers = [] }) => managedFieldsManagers),
    mayIgnoreMore:
      !argocd.ignoredDifferences || certain.length < possible.length || plain.length < queries.length || entersList,
  };
}
