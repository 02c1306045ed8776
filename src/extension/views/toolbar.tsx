import React from 'react';
import type { Choices } from '../family/choices.ts';
import { OCCASIONS, type Occasion } from '../family/marks.ts';
import { HEALTHS, OUTCOMES } from '../family/worst.ts';
import { OCCASION_WORDS } from './words.ts';

interface Props {
  readonly searchBox: React.RefObject<HTMLInputElement>;
  readonly choices: Choices;
  readonly zoom: number;
  readonly onFind: (changes: Partial<Choices>) => void;
  readonly onLeaveSearch: () => void;
  readonly onOccasion: (occasion?: Occasion) => void;
  readonly onCollapseAll: (collapsed: boolean) => void;
  readonly onZoom: (zoom: number) => void;
  readonly onFit: () => void;
}

export const ZOOM_STEP = 1.2;

interface SelectProps<T> {
  readonly name: string;
  readonly values: readonly T[];
  readonly value?: T;
  readonly onChange: (value?: T) => void;
}

function Select<T extends string>({ name, values, value, onChange }: SelectProps<T>): React.ReactElement {
  return (
    <select
      aria-label={`Filter by ${name}`}
      value={value ?? ''}
      onChange={({ target }) => onChange(values.find((one) => one === target.value))}
    >
      <option value="">Any {name}</option>
      {values.map((one) => (
        <option key={one}>{one}</option>
      ))}
    </select>
  );
}

export function Toolbar(props: Props): React.ReactElement {
  const { choices, zoom, onZoom, onFind } = props;
  const { query, health, outcome, occasion } = choices;
  const onKeyDown = (event: React.KeyboardEvent): void => {
    if (event.key === 'Escape') onFind({ query: '' });
    if (event.key === 'Enter' || event.key === 'Escape') props.onLeaveSearch();
  };
  return (
    <div className="kinship-toolbar">
      <input
        ref={props.searchBox}
        type="search"
        aria-label="Search"
        placeholder="Search by kind or name"
        value={query}
        onChange={(event) => onFind({ query: event.target.value })}
        onKeyDown={onKeyDown}
      />
      <Select name="health" values={HEALTHS} value={health} onChange={(one) => onFind({ health: one })} />
      <Select name="outcome" values={OUTCOMES} value={outcome} onChange={(one) => onFind({ outcome: one })} />
      <span className="kinship-switch" role="group" aria-label="Highlight what would go">
        <span className="kinship-muted">What would go:</span>
        <span className="kinship-buttons">
          {[undefined, ...OCCASIONS].map((one) => (
            <button key={one ?? ''} type="button" aria-pressed={one === occasion} onClick={() => props.onOccasion(one)}>
              {one ? OCCASION_WORDS[one].long : 'Off'}
            </button>
          ))}
        </span>
      </span>
      <span className="kinship-buttons">
        <button type="button" onClick={() => props.onCollapseAll(true)}>
          Collapse all
        </button>
        <button type="button" onClick={() => props.onCollapseAll(false)}>
          Expand all
        </button>
      </span>
      <span className="kinship-buttons">
        <button type="button" aria-label="Zoom out" onClick={() => onZoom(zoom / ZOOM_STEP)}>
          −
        </button>
        <button type="button" title="Reset the zoom" onClick={() => onZoom(1)}>
          {Math.round(zoom * 100)}%
        </button>
        <button type="button" aria-label="Zoom in" onClick={() => onZoom(zoom * ZOOM_STEP)}>
          +
        </button>
        <button type="button" onClick={props.onFit}>
          Fit
        </button>
      </span>
    </div>
  );
}
