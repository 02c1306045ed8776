/** Describes the cluster to the project's model of Argo CD, filling in what the page could not read. */
import { trackingMethodOf, type ArgoCd } from '../../argocd/argocd.ts';
import { ClusterView, type ClusterContents } from '../../deletion/cluster-view.ts';
import { stringAt } from '../../deletion/fields.ts';
import { isCustom } from '../../model/builtin-kinds.ts';
import { keyOf, NO_METADATA, parseKey, type CachedObject } from '../../model/cached-object.ts';
import { Catalog } from '../../model/catalog.ts';
import { groupBy } from '../../model/group-by.ts';
import { HOOK, INSTALLATION_ID, SYNC_OPTIONS, TRACKING_ID } from '../../model/keys.ts';
import { CRD, defineKind, type Kind } from '../../model/kind.ts';
import type { OwnerReference } from '../../model/object.ts';
import { categoriesOf } from './categories.ts';
import type { Known } from './given.ts';
import { instanceLabelsOf, refersToAnchor, type TreeOwner, type TreeResource } from './resources.ts';
import { trackingNameOf } from '../../argocd/application.ts';

/** Each gap is filled once with what deletes the most, and once with what deletes the least. */
export type Guess = 'worst' | 'best';

type Metadata = Pick<CachedObject, 'labels' | 'annotations'>;

/** The older one tracks by label, and ignores an Application's own `Prune=false` and `Delete=false`. */
const GUESSED_VERSIONS = { worst: [2, 0], best: [3, 4] } as const;

function trackingNameIn({ parsed, settings }: Known): string {
  return trackingNameOf({
    ...parsed,
    controllerNamespace: parsed.controllerNamespace ?? settings?.controllerNamespace,
  });
}

function argoCdOf(given: Known, trackingName: string, guess: Guess): ArgoCd {
  const { parsed, settings } = given;
  const [, major, minor] = /^v?(\d+)\.(\d+)/.exec(given.version ?? '') ?? [];
  const version = major ? ([Number(major), Number(minor)] as const) : GUESSED_VERSIONS[guess];
  return {
    method: trackingMethodOf(settings?.trackingMethod, settings ? version : GUESSED_VERSIONS[guess]),
    labelKeys: instanceLabelsOf(given),
    installationId: settings && (settings.installationID ?? ''),
    version,
    applications: new Map([[trackingName, parsed]]),
  };
}

/** The model needs a kind's plural only to find the objects of a CRD that goes. */
function kindOf({ node, namespace }: TreeResource, definitions: readonly TreeResource[], category?: string): Kind {
  const { group = '', version = '', kind = '' } = node;
  const definition = definitions.find(({ name, live }) => {
    if (name.slice(name.indexOf('.') + 1) !== group) return false;
    return live ? stringAt(live, ['spec', 'names', 'kind']) === kind : name.startsWith(kind.toLowerCase().slice(0, -1));
  });
  const [plural = ''] = definition?.name.split('.') ?? [];
  return defineKind({
    group,
    version,
    kind,
    plural,
    namespaced: namespace !== '',
    categories: category ? [category] : [],
  });
}

function ownersOf({ live, owners }: TreeResource, guess: Guess): OwnerReference[] {
  const isReal = (owner: TreeOwner): boolean =>
    !owner.mayBeInferred ||
    (live ? live.metadata.ownerReferences?.some(({ uid }) => uid === owner.ref.uid) === true : guess === 'worst');
  // Argo CD gives no UID for some of the owners that it infers, and the model then goes by the name.
  return owners
    .filter(isReal)
    .map(
      ({ ref: { group, kind, name, uid } }) => ({ apiVersion: `${group ?? ''}/`, kind, name, uid }) as OwnerReference,
    );
}

function storeOf(entries: readonly CachedObject[], resources: readonly TreeResource[]): ClusterContents['store'] {
  const byKey = new Map(entries.map((entry) => [keyOf(entry), entry]));
  // The model looks a claim's StatefulSet up by the claim's name without its ordinal. The tree has that answer already.
  const setsByStem = new Map(
    resources.map((resource) => [
      `${resource.kindId}/${resource.namespace}/${resource.name.replace(/-\d+$/, '')}`,
      resource.owners.flatMap((owner) => (owner.mayBeInferred && byKey.get(owner.key ?? '')) || []),
    ]),
  );
  return {
    entries: () => entries,
    get: (kindId, namespace, name) =>
      byKey.get(keyOf({ kindId, namespace, name })) ?? byKey.get(keyOf({ kindId, namespace: '', name })),
    indexer: () => ({ lookUp: (_identity, _keysOf, stem) => setsByStem.get(`PersistentVolumeClaim/${stem}`) ?? [] }),
    whyUnknown: () => undefined,
  };
}

/** The metadata of an object that was not read. At worst the Application tracks it, and at best it is also guarded. */
function guessedMetadata(resource: TreeResource, argocd: ArgoCd, trackingName: string, guess: Guess): Metadata {
  const { node, namespace, name, isHook, live, owners } = resource;
  // An object that has an owner is in the tree without any tracking metadata.
  if (guess === 'best' && !live && owners.length > 0) return { labels: {}, annotations: {} };
  return {
    labels: Object.fromEntries(argocd.labelKeys.map((key) => [key, trackingName])),
    annotations: {
      [TRACKING_ID]: `${trackingName}:${node.group ?? ''}/${node.kind}:${namespace}/${name}`,
      [INSTALLATION_ID]: argocd.installationId ?? '',
      ...(isHook && { [HOOK]: guess === 'worst' ? 'PreDelete,PostDelete' : 'Sync' }),
      ...(guess === 'best' && { [SYNC_OPTIONS]: 'Prune=false,Delete=false' }),
    },
  };
}

/** The model needs only two things of what Kinship wrote: the anchor, and the parent of a Tracking link. */
function managedOf({ node, anchored, record }: TreeResource): CachedObject['managed'] {
  const parent = record?.parent === undefined ? undefined : parseKey(record.parent);
  if (!anchored && !parent) return undefined;
  const anchorUids = node.parentRefs?.filter(refersToAnchor).map(({ uid = '' }) => uid) ?? [];
  return { ...NO_METADATA, anchor: anchored, anchorUids, parent, hasLinkRecord: false, copied: false };
}

export function guessedCluster(all: readonly TreeResource[], given: Known, guess: Guess): ClusterView {
  const resources = all.map((resource) => (resource.isStale ? { ...resource, live: undefined } : resource));
  const trackingName = trackingNameIn(given);
  const argocd = argoCdOf(given, trackingName, guess);
  const entryOf = (resource: TreeResource, kind: Kind): CachedObject => {
    const { namespace, name, node, live, gitOrigin } = resource;
    const guessed = guessedMetadata(resource, argocd, trackingName, guess);
    return {
      kind,
      namespace,
      name,
      uid: node.uid ?? '',
      resourceVersion: '',
      generation: undefined,
      deleting: false,
      gitOrigin,
      // Without the settings, any of its labels may be the one by which Argo CD tracks it.
      labels: (live && given.settings ? live.metadata : guessed).labels ?? {},
      annotations: (live?.metadata ?? guessed).annotations ?? {},
      owners: ownersOf(resource, guess),
      ownerUnclaimed: false,
      managed: managedOf(resource),
      fields: live,
      // Otherwise each of a thousand unread ConfigMaps could be a source that the others are copies of.
      unreadable: live || !isCustom(kind) ? undefined : 'it was not read',
    };
  };
  const byKind = groupBy(resources, ({ kindId }) => kindId);
  const categories = categoriesOf(all, guess === 'worst');
  const kinds = [...byKind].map(
    ([id, some]) => [kindOf(some[0], byKind.get(CRD.id) ?? [], categories.get(id)), some] as const,
  );
  const entries = kinds.flatMap(([kind, some]) => some.map((resource) => entryOf(resource, kind)));
  const catalog = new Catalog(kinds.map(([kind]) => kind));
  // The page cannot evaluate `where`, so one guess takes such a profile to apply, and the other does not.
  const profiles = given.profiles?.filter(({ parent }) => guess === 'worst' || !parent.where);
  // As with saved objects, an owner that is not in the tree may exist all the same.
  return new ClusterView({ store: storeOf(entries, resources), catalog, argocd, profiles, saved: true });
}
