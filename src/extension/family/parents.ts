/** Chooses the one parent under which each resource is drawn. */
import { isHookFromGit, type TreeResource } from './resources.ts';
import { compareText } from '../../model/text.ts';

/** How a resource is tied to what it is drawn under. For `git`, `tracked` and `unread`, that is the Application. */
export type LinkSort = 'owner' | 'anchored' | 'tracking' | 'git' | 'tracked' | 'unread' | 'unlisted';

export interface ParentLink {
  readonly sort: LinkSort;
  /** The parent's key, or undefined for the Application. */
  readonly parent?: string;
}

function candidatesOf(resource: TreeResource, resources: ReadonlyMap<string, TreeResource>): ParentLink[] {
  const sort = resource.anchored ? 'anchored' : 'owner';
  const owners = resource.owners.flatMap(({ key }): ParentLink[] => (key ? [{ sort, parent: key }] : []));
  // Kinship does not link an object from Git, so a record on one came with its manifest or is about to be withdrawn.
  const named = resource.inGit ? undefined : resource.record?.parent;
  return named && resources.has(named) ? [...owners, { sort: 'tracking', parent: named }] : owners;
}

function sortAtTop(resource: TreeResource): LinkSort {
  if (resource.inGit || !resource.node.uid || isHookFromGit(resource)) return 'git';
  return resource.isHook && !resource.live ? 'unread' : 'tracked';
}

/**
 * Takes every ownerReference before any link record, since whoever can annotate an object can write a record. A link
 * that would close a cycle is left out.
 */
export function parentLinksOf(resources: ReadonlyMap<string, TreeResource>): Map<string, ParentLink> {
  const links = new Map<string, ParentLink>();
  const closesCycle = (child: string, { parent }: ParentLink): boolean => {
    while (parent !== undefined && parent !== child) parent = links.get(parent)?.parent;
    return parent === child;
  };
  // The keys are sorted so that a cycle is cut in the same place after every update.
  const sorted = [...resources.values()].sort((a, b) => compareText(a.key, b.key));
  for (const byRecord of [false, true]) {
    for (const resource of sorted.filter(({ key }) => !links.has(key))) {
      const link = candidatesOf(resource, resources).find(
        (candidate) => (candidate.sort === 'tracking') === byRecord && !closesCycle(resource.key, candidate),
      );
      if (link) links.set(resource.key, link);
    }
  }
  for (const resource of sorted) if (!links.has(resource.key)) links.set(resource.key, { sort: sortAtTop(resource) });
  return links;
}
