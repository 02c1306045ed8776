/** Decides which members are shown, and where. The tree grows from left to right, as Argo CD's own does. */
import { hierarchy, tree } from 'd3-hierarchy';
import type { ApplicationFamily, Member } from './family.ts';
import type { MarkOutcome, Occasion } from './marks.ts';
import { worstMarkOf } from './worst.ts';

export const CARD = { width: 220, height: 64 } as const;
export const GAP = { x: 76, y: 12 } as const;
/** The height of the strip under a collapsed card, which says what is below it. */
export const STRIP = 20;
const MARGIN = 12;
/** The width of an Application, a Deployment, a ReplicaSet and a Pod. */
export const FOUR_COLUMNS = 4 * CARD.width + 3 * GAP.x + 4 * MARGIN;

/** By key, whether the viewer has collapsed or expanded a member. `EVERY` stands for those that have no entry. */
export type Folding = ReadonlyMap<string, boolean>;
export const EVERY = '*';

export interface Filter {
  readonly health?: string;
  /** On the previewed occasion, or without one the worse of the two. */
  readonly outcome?: MarkOutcome;
  readonly occasion?: Occasion;
}

/** In a family of more than `members`, a parent of more than `children` starts collapsed. */
const CROWDED = { members: 200, children: 20 };

export interface Placed {
  readonly member: Member;
  /** The card's top left corner. */
  readonly x: number;
  readonly y: number;
  readonly depth: number;
  /** Its place among its siblings, from 1. */
  readonly position: number;
  readonly parent?: Placed;
  readonly children: Placed[];
  readonly collapsed: boolean;
}

export interface FamilyLayout {
  readonly root: Placed;
  /** By key, with each parent before its children. */
  readonly placed: ReadonlyMap<string, Placed>;
  readonly width: number;
  readonly height: number;
}

/**
 * The members that pass the filter, and have every word of the query in their kind, namespace, name or health.
 * Undefined if nothing is asked for.
 */
export function searchFamily(
  { members }: ApplicationFamily,
  query: string,
  { health, outcome, occasion }: Filter = {},
): Set<Member> | undefined {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0 && !health && !outcome) return undefined;
  const fits = (member: Member): boolean => {
    const [{ kind, namespace = '', name }, status = ''] = [member.ref, member.health?.status];
    const text = `${kind}/${name} ${namespace}/${name} ${status}`.toLowerCase();
    if (health && status !== health) return false;
    if (outcome && worstMarkOf([member], occasion)?.outcome !== outcome) return false;
    return words.every((word) => text.includes(word));
  };
  return new Set([...members.values()].filter(fits));
}

function withAncestors(members: Iterable<Member>): Set<Member> {
  const all = new Set(members);
  // A Set's iterator also visits what is added on the way.
  for (const { parent } of all) if (parent) all.add(parent);
  return all;
}

/** @param found If given, only these members and their ancestors are shown. */
export function layOut(family: ApplicationFamily, chosen: Folding, found?: ReadonlySet<Member>): FamilyLayout {
  const shown = found && withAncestors(found);
  const childrenOf = ({ children }: Member): Member[] => (shown ? children.filter((one) => shown.has(one)) : children);
  const crowded = !found && family.members.size > CROWDED.members;
  const isCollapsed = (member: Member): boolean =>
    childrenOf(member).length > 0 &&
    (chosen.get(member.key) ??
      (member !== family.root && (chosen.get(EVERY) ?? (crowded && member.children.length > CROWDED.children))));
  const row = CARD.height + GAP.y;

  // d3 lays a tree out from top to bottom, so its x is our y.
  const top = tree<Member>()
    .nodeSize([row, CARD.width + GAP.x])
    .separation(
      (a, b) => (a.parent === b.parent ? 1 : 1.2) + (isCollapsed(a.data) || isCollapsed(b.data) ? STRIP / row : 0),
    )(hierarchy(family.root, (member) => (isCollapsed(member) ? [] : childrenOf(member))));
  const highest = top.descendants().reduce((least, { x }) => Math.min(least, x), 0);
  const placed = new Map<string, Placed>();
  let [width, height] = [0, 0];
  top.eachBefore(({ data: member, depth, ...node }) => {
    const parent = node.parent ? placed.get(node.parent.data.key) : undefined;
    const [x, y] = [node.y + MARGIN, Math.round(node.x - highest) + MARGIN];
    const position = (parent?.children.length ?? 0) + 1;
    const one: Placed = { member, x, y, depth, position, parent, children: [], collapsed: isCollapsed(member) };
    parent?.children.push(one);
    placed.set(member.key, one);
    width = Math.max(width, x + CARD.width + 3 * MARGIN);
    height = Math.max(height, y + CARD.height + STRIP + MARGIN);
  });
  return { root: placed.get(family.root.key) as Placed, placed, width, height };
}
