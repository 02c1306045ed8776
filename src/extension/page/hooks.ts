/** `managed-resources` leaves out hooks, and so every child with a Tracking link. This reads them one by one. */
import { keyOf } from '../../model/cached-object.ts';
import type { KubeObject } from '../../model/object.ts';
import { keyOfRef, type ApplicationObject, type ResourceNode, type ResourceTree } from '../family/given.ts';
import { get, type Answer } from './answers.ts';

/** Each one costs Argo CD a request to Kubernetes. The marks of the rest are unknown. */
export const MOST_HOOKS = 100;
const READERS = 4;

/** The objects that were read, by `versionOf` their node. */
export type HookObjects = ReadonlyMap<string, KubeObject>;

export function versionOf({ uid, resourceVersion }: ResourceNode): string {
  return `${uid} ${resourceVersion}`;
}

/** The live objects that Argo CD lists as hooks. Claims and Secrets come first, since their marks matter most. */
export function hooksIn({ status }: ApplicationObject, { nodes = [] }: ResourceTree = {}): ResourceNode[] {
  const listed = new Set(status?.resources?.filter(({ hook }) => hook).map((ref) => keyOf(keyOfRef(ref))));
  const rankOf = ({ kind = '' }: ResourceNode): number => ['Secret', 'PersistentVolumeClaim'].indexOf(kind);
  return nodes
    .filter((node) => node.uid && listed.has(keyOf(keyOfRef(node))))
    .sort((a, b) => rankOf(b) - rankOf(a) || (keyOf(keyOfRef(a)) < keyOf(keyOfRef(b)) ? -1 : 1));
}

/**
 * Reads those that have changed since `earlier`. A reader stops at its first failure, so a server that refuses them all
 * gets few requests.
 *
 * @param path That of the Application's `resource` call, with a query.
 */
export async function readHooks(
  path: string,
  nodes: readonly ResourceNode[],
  earlier: HookObjects = new Map(),
): Promise<Answer<HookObjects>> {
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
