/** An Application and its resources as one tree, with what would happen to each of them. */
import { APPLICATION, readApplication } from '../../argocd/application.ts';
import { whyUnproved } from './comparison.ts';
import { refOfObject, type Given, type ResourceHealth, type ResourceRef } from './given.ts';
import { commandFor, marksOf, type Marks } from './marks.ts';
import { parentLinksOf, type LinkSort } from './parents.ts';
import { treeResourcesOf, type TreeResource } from './resources.ts';
import { safetyOf, type Safety } from './safety.ts';
import { nameOfUnlisted } from './unlisted.ts';

export interface Member {
  readonly key: string;
  readonly ref: ResourceRef;
  readonly health?: ResourceHealth;
  readonly children: Member[];
  parent?: Member;
  /** Its namespace, if that differs from its parent's or, at the top, from the Application's destination. */
  otherNamespace?: string;
  /** The Application itself has none of the fields below. A member that stands for unlisted objects has no resource. */
  readonly resource?: TreeResource;
  readonly link?: LinkSort;
  /** Absent for an object that exists only in Git. */
  readonly marks?: Marks;
  readonly safety?: Safety;
}

export interface ApplicationFamily {
  readonly root: Member;
  /** Every member except the root, by key. */
  readonly members: ReadonlyMap<string, Member>;
  /** Whether the tree has a version of some top-level object that is not the one which was read. */
  readonly isBehind: boolean;
  /** Why nothing can be called kept. */
  readonly doubt?: string;
  /** The command that says what deleting the Application removes. */
  readonly command: string;
}

const COLLATOR = new Intl.Collator('en', { numeric: true });

function isBehind({ node, live, isStale, isHook }: TreeResource): boolean {
  return !isHook && !node.parentRefs?.length && Boolean(node.uid) && (!live || isStale);
}

export function familyOfApplication(given: Given): ApplicationFamily {
  const { application } = given;
  const known = { ...given, parsed: readApplication(application), doubt: whyUnproved(given) };
  const resources = treeResourcesOf(known);
  const [links, allMarks] = [parentLinksOf(resources), marksOf(resources, known)];
  // Argo CD's API leaves out an Application's own kind.
  const ref = { ...refOfObject(application), group: APPLICATION.group, kind: APPLICATION.kind };
  const root: Member = { key: '', ref, health: application.status?.health, children: [] };
  const members = new Map<string, Member>();
  for (const resource of [...resources.values()].sort((a, b) => COLLATOR.compare(a.key, b.key))) {
    const { key, node } = resource;
    const marks = allMarks.get(key)?.own;
    const safety = marks && safetyOf(resource, marks);
    const link = links.get(key)?.sort;
    members.set(key, { key, ref: node, health: node.health, children: [], resource, link, marks, safety });
  }
  for (const member of members.values()) {
    member.parent = members.get(links.get(member.key)?.parent ?? '') ?? root;
    member.parent.children.push(member);
    const usual = member.parent === root ? known.parsed.destination.namespace : member.parent.ref.namespace;
    const { namespace = '' } = member.ref;
    if (namespace !== (usual ?? '')) member.otherNamespace = namespace || 'cluster-scoped';
  }
  for (const parent of [...members.values()]) {
    const marks = allMarks.get(parent.key)?.unlisted;
    if (!marks || !parent.resource) continue;
    const unlisted: Member = {
      key: `${parent.key}/*`,
      ref: { kind: 'Not in the tree', name: nameOfUnlisted(parent.resource.kindId) },
      children: [],
      parent,
      link: 'unlisted',
      marks,
      safety: safetyOf(undefined, marks),
    };
    parent.children.push(unlisted);
    members.set(unlisted.key, unlisted);
  }
  const command = commandFor(known, 'delete');
  return { root, members, isBehind: [...resources.values()].some(isBehind), doubt: known.doubt, command };
}
