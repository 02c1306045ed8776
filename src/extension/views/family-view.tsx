/** The Family view of an Application: what the viewer has chosen, and the parts that show it. */
import React from 'react';
import type { ApplicationFamily, Member } from '../family/family.ts';
import type { KeyEffect } from '../family/keyboard.ts';
import { layOut, searchFamily, withAncestors } from '../family/layout.ts';
import { OCCASIONS, type MarkOutcome, type Occasion } from '../family/marks.ts';
import { openPanel } from '../page/panel.ts';
import type { PageProps } from '../page/use-family.ts';
import { Graph } from './graph.tsx';
import { Toolbar, ZOOM_STEP } from './toolbar.tsx';
import { WithFamily } from './with-family.tsx';
import { explanationOf, OCCASION_WORDS, titleOf } from './words.ts';

const [MIN_ZOOM, MAX_ZOOM] = [0.25, 2];
const NO_CHOICES: ReadonlyMap<string, boolean> = new Map();
const KEYS = 'Arrow keys move, Space collapses, Enter opens, / searches, + and − zoom.';

function summaryOf({ members }: ApplicationFamily, occasion?: Occasion, found?: ReadonlySet<Member>): string {
  const total = `${members.size.toLocaleString('en')} ${members.size === 1 ? 'resource' : 'resources'}`;
  const shown = found ? `The search finds ${found.size.toLocaleString('en')} of ${total}.` : `${total}.`;
  if (!occasion) return shown;
  const count = (outcome: MarkOutcome): string =>
    `${[...members.values()].filter(({ marks }) => marks?.[occasion].outcome === outcome).length.toLocaleString('en')} ${outcome}`;
  return `${shown} ${OCCASION_WORDS[occasion].long}: ${count('deleted')}, ${count('kept')}, ${count('unknown')}.`;
}

function reasonsOf(member: Member): string {
  const { marks } = member;
  if (!marks) return KEYS;
  return [`${titleOf(member)}.`, ...OCCASIONS.map((occasion) => explanationOf(marks, occasion))].join(' ');
}

function Explorer({ family }: { family: ApplicationFamily }): React.ReactElement {
  const [query, setQuery] = React.useState('');
  const [occasion, setOccasion] = React.useState<Occasion>();
  const [zoom, setZoom] = React.useState(1);
  const [activeKey, setActiveKey] = React.useState<string>();
  // A search shows all that it finds, so it has choices of its own, and the others come back after it.
  const [browsing, searching] = [React.useState(NO_CHOICES), React.useState(NO_CHOICES)];
  const [scroller, searchBox] = [React.useRef<HTMLDivElement>(null), React.useRef<HTMLInputElement>(null)];

  const found = React.useMemo(() => searchFamily(family, query), [family, query]);
  const [chosen, choose] = found ? searching : browsing;
  const layout = React.useMemo(() => layOut(family, chosen, found), [family, chosen, found]);
  const aboveLoss = React.useMemo(() => {
    const lost = [...family.members.values()].filter(
      ({ marks }) => occasion && marks && marks[occasion].outcome !== 'kept',
    );
    return withAncestors(lost.flatMap(({ parent }) => parent ?? []));
  }, [family, occasion]);
  const active =
    (activeKey === undefined ? undefined : layout.placed.get(activeKey)) ??
    [...layout.placed.values()].find(({ member }) => found?.has(member)) ??
    layout.root;

  const onZoom = (wanted: number): void => setZoom(Math.min(MAX_ZOOM, Math.max(MIN_ZOOM, wanted)));
  const onFit = (): void => {
    const { offsetWidth = 0, offsetHeight = 0 } = scroller.current ?? {};
    onZoom(Math.min(1, (offsetWidth - 1) / layout.width, (offsetHeight - 1) / layout.height));
  };
  const onQuery = (text: string): void => {
    setQuery(text);
    searching[1](NO_CHOICES);
    if (text) setActiveKey(undefined);
  };
  const onEffect = ({ action, target: { member, collapsed } }: KeyEffect): void => {
    setActiveKey(member.key);
    if (action === 'toggle') choose(new Map(chosen).set(member.key, !collapsed));
    if (action === 'open') openPanel(member.ref);
  };
  const onKeyDown = (event: React.KeyboardEvent): void => {
    const shortcut = new Map([
      ['/', () => searchBox.current?.focus()],
      ['+', () => onZoom(zoom * ZOOM_STEP)],
      ['=', () => onZoom(zoom * ZOOM_STEP)],
      ['-', () => onZoom(zoom / ZOOM_STEP)],
      ['0', () => onZoom(1)],
    ]).get(event.key);
    if (!shortcut || event.target === searchBox.current || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    shortcut();
  };

  return (
    <div className="kinship-explorer" onKeyDown={onKeyDown}>
      <Toolbar
        {...{ searchBox, query, occasion, zoom, onQuery, onZoom, onFit }}
        onLeaveSearch={() => scroller.current?.focus()}
        onOccasion={setOccasion}
        onCollapseAll={(collapsed) => choose(new Map([...family.members.keys()].map((key) => [key, collapsed])))}
      />
      <Graph {...{ scroller, layout, zoom, active, query, found, occasion, aboveLoss, onEffect }} />
      <div className="kinship-footer">
        <b role="status">{summaryOf(family, occasion, found)}</b>
        <span className="kinship-muted">{reasonsOf(active.member)}</span>
      </div>
    </div>
  );
}

export function FamilyView(page: PageProps): React.ReactElement {
  return (
    <WithFamily page={page} className="kinship-view">
      {(family) =>
        family.members.size > 0 ? (
          <Explorer family={family} />
        ) : (
          <div className="kinship-empty">This Application has no resources.</div>
        )
      }
    </WithFamily>
  );
}
