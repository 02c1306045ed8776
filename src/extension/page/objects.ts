/** `managed-resources` leaves out hooks, and whatever has an owner. This reads those that matter, one by one. */
import { APPLICATION } from '../../argocd/application.ts';
import { isCustom } from '../../model/builtin-kinds.ts';
import { keyOf } from '../../model/cached-object.ts';
import type { KubeObject } from '../../model/object.ts';
import { isOlder, keyOfRef, type ApplicationObject, type ResourceNode, type ResourceTree } from '../family/given.ts';
import { refersToAnchor } from '../family/resources.ts';
import { get, type Answer } from './answers.ts';
import { compareText } from '../../model/text.ts';

/** Each one costs Argo CD a request to Kubernetes. A mark that depends on one of the rest is unknown. */
export const MOST_READS = 100;
/** After a sync many objects are out of date at once, and the next `managed-resources` brings them all. */
const MOST_OUTDATED = 10;
const READERS = 4;
const FIRST_KINDS = ['Secret', APPLICATION.id, 'PersistentVolumeClaim'];

/** The objects that were read, by `versionOf` their node. */
export type SingleObjects = ReadonlyMap<string, KubeObject>;

export function versionOf({ uid, resourceVersion }: ResourceNode): string {
  return `${uid} ${resourceVersion}`;
}

/** The hooks, and among the objects with an owner, those on whose own metadata a mark can depend. Data comes first. */
export function unlistedIn({ status }: ApplicationObject, { nodes = [] }: ResourceTree = {}): ResourceNode[] {
  const isHook = new Map(status?.resources?.map((ref) => [keyOf(keyOfRef(ref)), ref.hook === true]));
  const rankOf = (node: ResourceNode): number => FIRST_KINDS.indexOf(keyOfRef(node).kindId);
  const matters = (node: ResourceNode): boolean => {
    const { group = '', kind = '', parentRefs = [] } = node;
    return rankOf(node) >= 0 || isCustom({ group, kind }) || parentRefs.some(refersToAnchor);
  };
  return nodes
    .filter((node) => node.uid && (isHook.get(keyOf(keyOfRef(node))) ?? matters(node)))
    .sort((a, b) => rankOf(b) - rankOf(a) || compareText(keyOf(keyOfRef(a)), keyOf(keyOfRef(b))));
}

/** Argo CD can leave an object in `managed-resources` as it was until its next comparison. */
export function outdatedIn(listed: readonly KubeObject[], { nodes = [] }: ResourceTree = {}): ResourceNode[] {
  const byUid = new Map(listed.map((object) => [object.metadata.uid, object]));
  const isOutdated = (node: ResourceNode): boolean => {
    const object = byUid.get(node.uid);
    return object !== undefined && isOlder(object, node);
  };
  return nodes.filter(isOutdated).slice(0, MOST_OUTDATED);
}

/**
 * Reads those that have changed since `earlier`. A reader stops at its first failure, so a server that refuses them all
 * gets few requests.
 *
 * @param path That of the Application's `resource` call, with a query.
 */
export async function readSingly(
  path: string,
  nodes: readonly ResourceNode[],
  earlier: SingleObjects = new Map(),
): Promise<Answer<SingleObjects>> {
  const wanted = new Set(nodes.map(versionOf));
  const value = new Map([...earlier].filter(([version]) => wanted.has(version)));
  const unread = nodes.filter((node) => !value.has(versionOf(node)));
  const read = async (): Promise<string | undefined> => {
    for (let node; (node = unread.shift());) {
      const { group = '', version = '', kind = '', namespace = '', name: resourceName = '' } = node;
      const query = new URLSearchParams({ group, version, kind, namespace, resourceName });
      const answer = await get<{ manifest: string }>(`${path}&${query.toString()}`);
      try {
        if (!answer.value) return answer.failure;
        value.set(versionOf(node), JSON.parse(answer.value.manifest) as KubeObject);
      } catch {
        return 'its answer is not an object';
      }
    }
    return undefined;
  };
  const failures = await Promise.all(Array.from({ length: READERS }, read));
  return { value, failure: failures.find(Boolean) };
}
