/** Draws the part of the laid-out tree that is on screen, so the page holds as few elements for 2,000 nodes as for 50. */
import React from 'react';
import type { Member } from '../family/family.ts';
import { effectOfKey, type KeyEffect } from '../family/keyboard.ts';
import { CARD, GAP, type Placed } from '../family/layout.ts';
import type { Occasion } from '../family/marks.ts';
import { Card, cardId } from './card.tsx';
import { Branch, Trunk } from './edges.tsx';
import { useViewport, type GraphState } from './use-viewport.ts';

interface Props extends GraphState {
  readonly scroller: React.RefObject<HTMLDivElement>;
  readonly found?: ReadonlySet<Member>;
  readonly occasion?: Occasion;
  readonly onEffect: (effect: KeyEffect) => void;
}

/** How far beyond the screen cards are drawn, so that scrolling shows no gaps. */
const OVERSCAN = 600;

export function Graph({ scroller, found, occasion, onEffect, ...graph }: Props): React.ReactElement {
  const { layout, zoom, active } = graph;
  const { left, top, width, height } = useViewport(scroller, graph);
  const isOnScreen = (x: number, fromY: number, toY: number): boolean =>
    (x + CARD.width + GAP.x) * zoom > left - OVERSCAN &&
    (x - GAP.x) * zoom < left + width + OVERSCAN &&
    (toY + CARD.height) * zoom > top - OVERSCAN &&
    fromY * zoom < top + height + OVERSCAN;
  const all = [...layout.placed.values()];
  const cards = all.filter((placed) => placed === active || isOnScreen(placed.x, placed.y, placed.y));
  const trunks = all.filter(({ x, y, children }) => isOnScreen(x, children[0]?.y ?? y, children.at(-1)?.y ?? y));

  const onKeyDown = (event: React.KeyboardEvent): void => {
    const effect = event.altKey || event.ctrlKey || event.metaKey ? undefined : effectOfKey(event.key, active, layout);
    if (!effect) return;
    event.preventDefault();
    onEffect(effect);
  };
  const cardOf = (placed: Placed): React.ReactElement => (
    <Card
      key={placed.member.key}
      placed={placed}
      active={placed === active}
      found={found?.has(placed.member) === true}
      occasion={occasion}
      onOpen={() => onEffect({ action: 'open', target: placed })}
      onToggle={() => onEffect({ action: 'toggle', target: placed })}
    />
  );

  return (
    <div
      ref={scroller}
      className="kinship-graph"
      role="tree"
      aria-label="The Application's family"
      aria-activedescendant={cardId(active)}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div className="kinship-extent" style={{ width: layout.width * zoom, height: layout.height * zoom }}>
        <div style={{ transform: `scale(${zoom})`, transformOrigin: '0 0' }}>
          <svg aria-hidden>
            {trunks.map((placed) => (
              <Trunk key={placed.member.key} placed={placed} />
            ))}
            {cards.map((placed) => (
              <Branch key={`to ${placed.member.key}`} placed={placed} />
            ))}
          </svg>
          {cards.map(cardOf)}
        </div>
      </div>
    </div>
  );
}
