/** Argo CD infers owners in four cases. An inferred owner hides the object's tracking metadata, as a real one does. */
import { keyOf, type CachedObject, type ObjectKey } from '../model/cached-object.ts';
import { valuesAt, type FieldPath } from '../model/object.ts';
import type { Unknown } from '../model/reason.ts';
import type { ArgoCd } from './argocd.ts';

type KeysOf = (entry: CachedObject) => readonly string[];

/** Where the model looks up an object's owners. The cache is one. */
export interface ObjectLookup {
  get(kindId: string, namespace: string, name: string): CachedObject | undefined;
  /** Undefined if the kind was not read. */
  indexer(
    kindId: string,
  ): { lookUp(identity: unknown, keysOf: KeysOf, key: string): Iterable<CachedObject> } | undefined;
  whyUnknown(kindId: string, namespace?: string): Unknown | undefined;
}

export const STATEFUL_SET = 'StatefulSet.apps';
export const CLAIM_TEMPLATES: FieldPath = ['spec', 'volumeClaimTemplates', 'metadata', 'name'];

export const TOKEN_TYPE = 'kubernetes.io/service-account-token';
const ACCOUNT_NAME = 'kubernetes.io/service-account.name';
const ACCOUNT_UID = 'kubernetes.io/service-account.uid';
const OPERATOR_GROUP = 'olm.operatorGroup';
export const OWNER_ANNOTATIONS = [ACCOUNT_NAME, ACCOUNT_UID, OPERATOR_GROUP];

const claimStems: KeysOf = ({ namespace, name, fields }) =>
  valuesAt(fields, CLAIM_TEMPLATES).map((template) => `${namespace}/${String(template)}-${name}`);

function stemOf({ kind, name }: CachedObject): string | undefined {
  return kind.id === 'PersistentVolumeClaim' ? /^(.+-.+)-\d+$/.exec(name)?.[1] : undefined;
}

function statefulSetOf(claim: CachedObject, store: ObjectLookup | undefined): string | undefined {
  const [stem, indexer] = [stemOf(claim), store?.indexer(STATEFUL_SET)];
  if (!stem || !indexer) return undefined;
  // Argo CD's pattern is not anchored at the start of the name.
  for (let start = 0; start < stem.length; start++) {
    const [owner] = indexer.lookUp(claimStems, claimStems, `${claim.namespace}/${stem.slice(start)}`);
    if (owner) return owner.name;
  }
  return undefined;
}

/** Whether it is named like a StatefulSet's claim, while the StatefulSets are unknown. */
export function mayHaveInferredOwner(entry: CachedObject, store: ObjectLookup | undefined): boolean {
  if (!stemOf(entry)) return false;
  return !store?.indexer(STATEFUL_SET) || store.whyUnknown(STATEFUL_SET, entry.namespace) !== undefined;
}

/** The ServiceAccount that a Secret's annotations name. It is an owner only if the Secret is of the type `TOKEN_TYPE`. */
export function accountOf({ annotations }: CachedObject): string | undefined {
  return annotations[ACCOUNT_UID] && annotations[ACCOUNT_NAME];
}

function isToken(secret: CachedObject, { tokenSecrets }: Pick<ArgoCd, 'tokenSecrets'>): boolean {
  return tokenSecrets?.has(keyOf(secret)) ?? (secret.fields?.type ?? TOKEN_TYPE) === TOKEN_TYPE;
}

/** @param known Without it, a Secret whose type was not read is taken for what its annotations say. */
export function inferredOwner(
  entry: CachedObject,
  store: ObjectLookup | undefined,
  known: Pick<ArgoCd, 'tokenSecrets'> = {},
): ObjectKey | undefined {
  const { kind, namespace, annotations } = entry;
  const owner = (kindId: string, name: string | undefined): ObjectKey | undefined =>
    name ? { kindId, namespace, name } : undefined;
  switch (kind.id) {
    case 'Endpoints':
      return owner('Service', entry.owners.length === 0 ? entry.name : undefined);
    case 'Secret':
      return isToken(entry, known) ? owner('ServiceAccount', accountOf(entry)) : undefined;
    case 'ClusterServiceVersion.operators.coreos.com':
      return owner('OperatorGroup.operators.coreos.com', annotations[OPERATOR_GROUP]);
    default:
      return owner(STATEFUL_SET, statefulSetOf(entry, store));
  }
}
