/** The small signs that the views share. None depends on colour alone. */
import React from 'react';
import type { ResourceHealth } from '../family/given.ts';
import { OCCASIONS, type Marks } from '../family/marks.ts';
import { OCCASION_WORDS } from './words.ts';

export function HealthBadge({ health }: { health?: ResourceHealth }): React.ReactElement | null {
  if (!health?.status) return null;
  return (
    <span className="kinship-health" data-health={health.status} title={health.message}>
      {health.status}
    </span>
  );
}

export function MarkBadges({ marks }: { marks?: Marks }): React.ReactElement {
  if (!marks) return <span className="kinship-muted">Not in the cluster</span>;
  return (
    <span className="kinship-marks">
      {OCCASIONS.map((occasion) => (
        <span
          key={occasion}
          className="kinship-mark"
          data-occasion={occasion}
          data-fate={marks[occasion].fate}
          title={`${OCCASION_WORDS[occasion].long}: ${marks[occasion].why}`}
        >
          {OCCASION_WORDS[occasion].short}: <b>{marks[occasion].fate}</b>
        </span>
      ))}
    </span>
  );
}

export function Problems({ problems }: { problems: readonly string[] }): React.ReactElement | null {
  if (problems.length === 0) return null;
  return (
    <div className="kinship-notice" role="alert">
      {problems.join(' ')}
    </div>
  );
}
