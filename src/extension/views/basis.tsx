/** Says which revision the marks go by, since a sync takes the newest commit and Argo CD may not have seen it. */
import React from 'react';
import { minutesSinceComparison, revisionOf } from '../family/comparison.ts';
import type { ApplicationObject } from '../family/given.ts';
import { refresh, useNow } from '../page/use-family.ts';

export function useBasis(application: ApplicationObject): string {
  const minutes = minutesSinceComparison(application, useNow());
  if (Number.isNaN(minutes)) return 'no revision yet';
  const age = minutes < 120 ? `${minutes || 'under 1'} min` : `${Math.floor(minutes / 60)} h`;
  return `revision ${revisionOf(application)}, compared ${age} ago`;
}

export function Basis({ application }: { application: ApplicationObject }): React.ReactElement {
  const [progress, setProgress] = React.useState('');
  const isShown = React.useRef(true);
  React.useEffect(() => () => void (isShown.current = false), []);
  const onClick = (): void => {
    setProgress('Refreshing…');
    void refresh(application).then(({ failure }) => {
      if (isShown.current) setProgress(failure ? `Argo CD did not refresh (${failure}).` : '');
    });
  };
  return (
    <div className="kinship-basis kinship-muted">
      The marks go by {useBasis(application)}. A sync takes the newest commit, which may delete more.{' '}
      <button type="button" className="kinship-reference" onClick={onClick}>
        Refresh from Git
      </button>{' '}
      <span aria-live="polite">{progress}</span>
    </div>
  );
}
