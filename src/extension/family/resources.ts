/** Joins the nodes of Argo CD's tree with the live objects that could be read, and finds each node's owners. */
import { hasIgnoredHook } from '../../argocd/hooks.ts';
import { gitOriginOf } from '../../argocd/git-origin.ts';
import { STATEFUL_SET } from '../../argocd/inferred-owners.ts';
import { keyOf, type GitOrigin, type ObjectKey } from '../../model/cached-object.ts';
import { ANCHOR_NAMESPACE, DEFAULT_INSTANCE_LABELS, LINK_RECORD, TRACKING_ID } from '../../model/keys.ts';
import { readLinkRecord, type LinkRecord } from '../../model/link-record.ts';
import type { KubeObject } from '../../model/object.ts';
import { isOlder, keyOfRef, type Given, type Known, type ResourceNode, type ResourceRef } from './given.ts';
import { writtenLinkOf } from './written.ts';

export interface TreeOwner {
  readonly ref: ResourceRef;
  /** The owner's key, if the owner is in the tree. */
  readonly key?: string;
  /** Whether the tree may show this owner although the object has no ownerReference to it. */
  readonly mayBeInferred: boolean;
}

export interface TreeResource extends ObjectKey {
  readonly key: string;
  readonly node: ResourceNode;
  readonly live?: KubeObject;
  /** The tree has a newer version than `live`, which therefore proves nothing. */
  readonly isStale: boolean;
  /** Its manifest at the last comparison. */
  readonly target?: KubeObject;
  readonly isSynced: boolean;
  /** Every owner except the anchor. */
  readonly owners: readonly TreeOwner[];
  readonly anchored: boolean;
  /** Whether Argo CD lists it as a hook, as it does a child with Kinship's ignored hook. */
  readonly isHook: boolean;
  /** Whether Git had the object when Argo CD last compared the two. Argo CD does not compare every object. */
  readonly inGit?: boolean;
  /** Whether Argo CD once applied the object, going by its own metadata. */
  readonly gitOrigin: GitOrigin;
  readonly record?: LinkRecord;
}

/**
 * By a child's kind, the owner that Argo CD may have inferred. It also infers owners for Endpoints and token Secrets,
 * but Kubernetes deletes those with their owner either way.
 */
const INFERRED = new Map([
  ['PersistentVolumeClaim', STATEFUL_SET],
  ['ClusterServiceVersion.operators.coreos.com', 'OperatorGroup.operators.coreos.com'],
]);

export function instanceLabelsOf({ settings }: Given): readonly string[] {
  return settings?.appLabelKey ? [settings.appLabelKey] : DEFAULT_INSTANCE_LABELS;
}

/** A hook that the Application has from Git. Argo CD does not compare hooks, so only its own metadata can tell. */
export function isHookFromGit({ isHook, live, gitOrigin }: TreeResource): boolean {
  return isHook && live !== undefined && gitOrigin !== 'No' && !hasIgnoredHook(live.metadata.annotations);
}

export function refersToAnchor({ group, kind, name }: ResourceRef): boolean {
  return !group && kind === 'Namespace' && name === ANCHOR_NAMESPACE;
}

function byKey<T extends ResourceRef>(refs: readonly T[] = []): Map<string, T> {
  return new Map(refs.map((ref) => [keyOf(keyOfRef(ref)), ref]));
}

/** An owner is in the child's namespace or in none. Releases of Argo CD differ in which of the two they report. */
function findOwner(child: ResourceNode, ref: ResourceRef, nodes: ReadonlyMap<string, ResourceNode>): TreeOwner {
  const keys = [child.namespace, ''].map((namespace) => keyOf(keyOfRef({ ...ref, namespace })));
  return {
    ref,
    key: keys.find((key) => nodes.has(key) && (!ref.uid || ref.uid === nodes.get(key)?.uid)),
    mayBeInferred: INFERRED.get(keyOfRef(child).kindId) === keyOfRef(ref).kindId,
  };
}

export function treeResourcesOf(given: Known): Map<string, TreeResource> {
  const nodes = byKey(given.tree.nodes);
  const listed = byKey(given.application.status?.resources);
  // By UID, because one that was read may be an earlier object of the same name.
  const objects = new Map<string | undefined, KubeObject>();
  for (const object of given.objects) {
    const { uid } = object.metadata;
    if (uid && !isOlder(object, objects.get(uid)?.metadata ?? {})) objects.set(uid, object);
  }
  const { inGit } = given.parsed;
  const resources = new Map<string, TreeResource>();
  for (const [key, node] of nodes) {
    const address = keyOfRef(node);
    const { parentRefs = [], uid } = node;
    const live = objects.get(uid);
    const record = readLinkRecord(address, live?.metadata.annotations?.[LINK_RECORD]);
    const isIdLent = live !== undefined && writtenLinkOf(live)?.annotations[TRACKING_ID] !== undefined;
    resources.set(key, {
      ...address,
      key,
      node,
      live,
      isStale: live !== undefined && isOlder(live, node),
      target: given.targets?.get(uid),
      isSynced: listed.get(key)?.status === 'Synced',
      record,
      owners: parentRefs.filter((ref) => !refersToAnchor(ref)).map((ref) => findOwner(node, ref, nodes)),
      anchored: parentRefs.some(refersToAnchor),
      isHook: listed.get(key)?.hook === true,
      inGit: inGit.get(key),
      gitOrigin: live ? gitOriginOf(live.metadata, address, instanceLabelsOf(given), isIdLent) : 'Unsure',
    });
  }
  return resources;
}
