import React from 'react';
import { CARD, type Placed } from '../family/layout.ts';
import type { MarkOutcome } from '../family/marks.ts';
import { HealthBadge, MarkBadges } from './badges.tsx';
import { titleOf } from './words.ts';

interface Props {
  readonly placed: Placed;
  readonly active: boolean;
  readonly found: boolean;
  /** Its outcome on the highlighted occasion. */
  readonly highlight?: MarkOutcome;
  /** It is collapsed over something that would go on the highlighted occasion, or might. */
  readonly hidesLoss: boolean;
  readonly onOpen: () => void;
  readonly onToggle: () => void;
}

export function cardId({ member }: Placed): string {
  return `kinship-node-${encodeURIComponent(member.key)}`;
}

/** Argo CD draws a kind that it has no icon for by its capitals. */
function initialsOf(kind = ''): string {
  return (kind.replace(/[^A-Z]/g, '') || kind.charAt(0).toUpperCase()).slice(0, 3);
}

export function Card({ placed, active, found, highlight, hidesLoss, onOpen, onToggle }: Props): React.ReactElement {
  const { member, x, y, collapsed, children, parent } = placed;
  const expandable = collapsed || children.length > 0;
  return (
    <div
      id={cardId(placed)}
      className="kinship-card"
      style={{ left: x, top: y, ...CARD }}
      role="treeitem"
      aria-level={placed.depth + 1}
      aria-posinset={placed.position}
      aria-setsize={parent?.children.length ?? 1}
      aria-expanded={expandable ? !collapsed : undefined}
      aria-selected={active}
      data-key={member.key}
      data-found={found || undefined}
      data-highlight={highlight}
      onClick={onOpen}
    >
      <span className="kinship-icon" aria-hidden>
        {initialsOf(member.ref.kind)}
      </span>
      <span className="kinship-lines">
        <span className="kinship-line">
          <span className="kinship-name" title={titleOf(member)}>
            {member.ref.name}
          </span>
          <HealthBadge health={member.health} />
        </span>
        <span className="kinship-line kinship-muted">
          <span className="kinship-kind">{member.ref.kind}</span>
          {member.otherNamespace && <span className="kinship-namespace">{member.otherNamespace}</span>}
        </span>
        {member.resource && <MarkBadges marks={member.marks} />}
      </span>
      {expandable && (
        <span
          className="kinship-toggle"
          title={collapsed ? 'Expand' : 'Collapse'}
          aria-hidden
          data-hides-loss={hidesLoss || undefined}
          onClick={(event) => {
            event.stopPropagation();
            onToggle();
          }}
        >
          {collapsed ? `+${member.children.length}` : '−'}
        </span>
      )}
    </div>
  );
}
