import React from 'react';
import { CARD, GAP, type Placed } from '../family/layout.ts';
import { LINK_WORDS } from './words.ts';

/** The length of the part of an edge that belongs to one child. The rest is shared with its siblings. */
const BRANCH = GAP.x - 18;

function middleOf({ y }: Placed): number {
  return y + CARD.height / 2;
}

/** The line from a parent along all of its children. */
export function Trunk({ placed }: { placed: Placed }): React.ReactElement | null {
  const [first, last] = [placed.children[0], placed.children.at(-1)];
  if (!first || !last) return null;
  const x = first.x - BRANCH;
  const path = `M${placed.x + CARD.width},${middleOf(placed)}H${x}M${x},${middleOf(first)}V${middleOf(last)}`;
  return <path className="kinship-trunk" d={path} />;
}

/** The line from the trunk to one child, which says what sort of link it is. */
export function Branch({ placed }: { placed: Placed }): React.ReactElement | null {
  const { link, key, parent } = placed.member;
  if (!link) return null;
  return (
    <g
      className="kinship-edge"
      data-link={link}
      data-from={parent?.key}
      data-to={key}
      transform={`translate(${placed.x - BRANCH},${middleOf(placed)})`}
    >
      <title>{LINK_WORDS[link].meaning}</title>
      <path d={`M0,0H${BRANCH - 6}`} />
      <polygon points={`${BRANCH - 7},-4 ${BRANCH},0 ${BRANCH - 7},4`} />
      <text x={BRANCH / 2 - 2} y={-6}>
        {LINK_WORDS[link].label}
      </text>
    </g>
  );
}
