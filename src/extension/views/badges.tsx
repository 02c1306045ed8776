/** The small signs that the views share. None depends on colour alone. */
import React from 'react';
import type { ResourceHealth } from '../family/given.ts';
import { OCCASIONS, type Marks } from '../family/marks.ts';
import type { LinkSort } from '../family/parents.ts';
import { explanationOf, LINK_WORDS, OCCASION_WORDS } from './words.ts';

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
          data-outcome={marks[occasion].outcome}
          title={explanationOf(marks, occasion)}
        >
          {OCCASION_WORDS[occasion].short}: <b>{marks[occasion].outcome}</b>
        </span>
      ))}
    </span>
  );
}

export function LinkBadge({ link }: { link: LinkSort }): React.ReactElement {
  return (
    <span className="kinship-link" data-link={link} title={LINK_WORDS[link].meaning}>
      {LINK_WORDS[link].label}
    </span>
  );
}
