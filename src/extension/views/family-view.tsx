/** The Family view of an Application: what the viewer has chosen, and the parts that show it. */
import React from 'react';
import { formatChoices, parseChoices, type Choices } from '../family/choices.ts';
import type { ApplicationFamily, Member } from '../family/family.ts';
import type { KeyEffect } from '../family/keyboard.ts';
import { EVERY, FOUR_COLUMNS, layOut, searchFamily, type Folding } from '../family/layout.ts';
import { OCCASIONS, type MarkOutcome, type Occasion } from '../family/marks.ts';
import { useAddress } from '../page/address.ts';
import { openPanel } from '../page/panel.ts';
import type { PageProps } from '../page/use-family.ts';
import { Command } from './advice.tsx';
import { Graph } from './graph.tsx';
import { Toolbar, ZOOM_STEP } from './toolbar.tsx';
import { WithFamily } from './with-family.tsx';
import { explanationOf, OCCASION_WORDS, titleOf } from './words.ts';

const [MIN_ZOOM, MAX_ZOOM] = [0.25, 2];
/** The view starts at a zoom that shows four columns, unless its text would be smaller than this. */
const LEGIBLE_ZOOM = 0.8;
const SCROLLBAR = 16;
/** Foreground, Background and Non-cascading are the choices in Argo CD's dialog. */
const NON_CASCADING = 'Non-cascading keeps everything, unless deletion hooks run.';
const KEYS = 'Arrow keys move, Space collapses, Enter opens, / searches, + and − zoom.';

function summaryOf({ members }: ApplicationFamily, occasion?: Occasion, found?: ReadonlySet<Member>): string {
  const size = [...members.values()].filter(({ resource }) => resource).length;
  const total = `${size.toLocaleString('en')} ${size === 1 ? 'resource' : 'resources'}`;
  const shown = found ? `Found ${found.size.toLocaleString('en')} of ${total}.` : `${total}.`;
  if (!occasion) return shown;
  const count = (outcome: MarkOutcome): string =>
    `${[...members.values()].filter(({ marks }) => marks?.[occasion].outcome === outcome).length.toLocaleString('en')} ${outcome}`;
  const counts = `${count('deleted')}, ${count('kept')}, ${count('unknown')}`;
  return occasion === 'prune'
    ? `${shown} ${OCCASION_WORDS.prune.long}: ${counts}.`
    : `${shown} ${OCCASION_WORDS.delete.long}, Foreground or Background: ${counts}. ${NON_CASCADING}`;
}

function reasonsOf(member: Member): string {
  const { marks } = member;
  if (!marks) return KEYS;
  return [`${titleOf(member)}.`, ...OCCASIONS.map((occasion) => explanationOf(marks, occasion))].join(' ');
}

function Explorer({ family }: { family: ApplicationFamily }): React.ReactElement {
  const [choices, choose] = useAddress(parseChoices, formatChoices);
  const { query, health, outcome, occasion, selected } = choices;
  const [zoom, setZoom] = React.useState(1);
  const [scroller, searchBox] = [React.useRef<HTMLDivElement>(null), React.useRef<HTMLInputElement>(null)];
  React.useLayoutEffect(() => {
    const room = (scroller.current?.offsetWidth ?? 0) - SCROLLBAR;
    setZoom(Math.min(1, Math.max(LEGIBLE_ZOOM, room / FOUR_COLUMNS)));
  }, []);

  const found = React.useMemo(
    () => searchFamily(family, query, { health, outcome, occasion }),
    [family, query, health, outcome, occasion],
  );
  const folding = found ? choices.searching : choices.browsing;
  const fold = (next: Folding): void => choose(found ? { searching: next } : { browsing: next });
  const layout = React.useMemo(() => layOut(family, folding, found), [family, folding, found]);
  const active =
    (selected === undefined ? undefined : layout.placed.get(selected)) ??
    [...layout.placed.values()].find(({ member }) => found?.has(member)) ??
    layout.root;

  const { marks } = active.member;
  const command = occasion ? marks?.[occasion].command : (marks?.delete.command ?? marks?.prune.command);

  const onZoom = (wanted: number): void => setZoom(Math.min(MAX_ZOOM, Math.max(MIN_ZOOM, wanted)));
  const onFit = (): void => {
    const { offsetWidth = 0, offsetHeight = 0 } = scroller.current ?? {};
    onZoom(Math.min(1, (offsetWidth - 1) / layout.width, (offsetHeight - 1) / layout.height));
  };
  const onFind = (changes: Partial<Choices>): void =>
    choose({ ...changes, searching: new Map(), ...(Object.values(changes).some(Boolean) && { selected: undefined }) });
  const onEffect = ({ action, target: { member, collapsed } }: KeyEffect): void => {
    choose({ selected: member.key });
    if (action === 'toggle') fold(new Map(folding).set(member.key, !collapsed));
    if (action === 'open') openPanel(member);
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
        {...{ searchBox, choices, zoom, onFind, onZoom, onFit }}
        onLeaveSearch={() => scroller.current?.focus()}
        onOccasion={(one) => choose({ occasion: one })}
        onCollapseAll={(collapsed) => fold(new Map([[EVERY, collapsed]]))}
      />
      <Graph
        {...{ scroller, layout, zoom, active, found, occasion, onEffect }}
        query={[query, health, outcome].join()}
      />
      <div className="kinship-footer">
        <b role="status">{summaryOf(family, occasion, found)}</b>
        <span className="kinship-muted">
          {reasonsOf(active.member)}
          {command && <Command command={command} />}
        </span>
      </div>
    </div>
  );
}

export function FamilyView(page: PageProps): React.ReactElement {
  return (
    <WithFamily page={page} className="kinship-view">
      {(family, isComplete) =>
        family.members.size > 0 ? (
          <Explorer family={family} />
        ) : (
          isComplete && <div className="kinship-empty">This Application has no resources.</div>
        )
      }
    </WithFamily>
  );
}
