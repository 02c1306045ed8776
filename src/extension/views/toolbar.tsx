import React from 'react';
import { OCCASIONS, type Occasion } from '../family/marks.ts';
import { OCCASION_WORDS } from './words.ts';

interface Props {
  readonly searchBox: React.RefObject<HTMLInputElement>;
  readonly query: string;
  readonly occasion?: Occasion;
  readonly zoom: number;
  readonly onQuery: (query: string) => void;
  readonly onLeaveSearch: () => void;
  readonly onOccasion: (occasion?: Occasion) => void;
  readonly onCollapseAll: (collapsed: boolean) => void;
  readonly onZoom: (zoom: number) => void;
  readonly onFit: () => void;
}

export const ZOOM_STEP = 1.2;

export function Toolbar(props: Props): React.ReactElement {
  const { occasion, zoom, onZoom } = props;
  const onKeyDown = (event: React.KeyboardEvent): void => {
    if (event.key === 'Escape') props.onQuery('');
    if (event.key === 'Enter' || event.key === 'Escape') props.onLeaveSearch();
  };
  return (
    <div className="kinship-toolbar">
      <input
        ref={props.searchBox}
        type="search"
        aria-label="Search"
        placeholder="Search by kind or name"
        value={props.query}
        onChange={(event) => props.onQuery(event.target.value)}
        onKeyDown={onKeyDown}
      />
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
