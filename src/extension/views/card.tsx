import React from 'react';
import type { Member } from '../family/family.ts';
import { CARD, STRIP, type Placed } from '../family/layout.ts';
import type { Occasion } from '../family/marks.ts';
import { descendantsOf, worstHealthOf, worstMarkOf } from '../family/worst.ts';
import { HealthBadge, MarkBadges } from './badges.tsx';
import { OCCASION_WORDS, titleOf } from './words.ts';

interface Props {
  readonly placed: Placed;
  readonly active: boolean;
  readonly found: boolean;
  /** The one that is previewed. */
  readonly occasion?: Occasion;
  readonly onOpen: () => void;
  readonly onToggle: () => void;
}

export function cardId({ member }: Placed): string {
  return `kinship-node-${encodeURIComponent(member.key)}`;
}

/** What a collapsed card hides, at any depth. */
function Below({ member, occasion }: { member: Member; occasion?: Occasion }): React.ReactElement {
  const [status, mark] = React.useMemo(() => {
    const below = descendantsOf(member);
    return [worstHealthOf(below), worstMarkOf(below, occasion)] as const;
  }, [member, occasion]);
  return (
    <span className="kinship-below" style={{ height: STRIP }} title="The worst health and outcome below it">
      <span className="kinship-muted">Below</span>
      <HealthBadge health={{ status }} />
      {mark && (
        <span className="kinship-mark" data-outcome={mark.outcome}>
          {mark.outcome !== 'kept' && `${OCCASION_WORDS[mark.occasion].short}: `}
          <b>{mark.outcome}</b>
        </span>
      )}
    </span>
  );
}

export function Card({ placed, active, found, occasion, onOpen, onToggle }: Props): React.ReactElement {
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
      data-unlisted={member.link === 'unlisted' || undefined}
      data-found={found || undefined}
      data-highlight={occasion && member.marks?.[occasion].outcome}
      onClick={onOpen}
    >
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
        {member.parent && <MarkBadges marks={member.marks} />}
      </span>
      {collapsed && <Below member={member} occasion={occasion} />}
      {expandable && (
        <span
          className="kinship-toggle"
          title={collapsed ? 'Expand' : 'Collapse'}
          aria-hidden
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
