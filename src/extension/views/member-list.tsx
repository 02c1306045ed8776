import React from 'react';
import type { Member } from '../family/family.ts';
import { openPanel } from '../page/panel.ts';
import { HealthBadge, LinkBadge, MarkBadges } from './badges.tsx';
import { titleOf } from './words.ts';

const PAGE = 50;

export function MemberButton({ member }: { member: Member }): React.ReactElement {
  return (
    <button type="button" className="kinship-reference" onClick={() => openPanel(member.ref)}>
      {titleOf(member)}
    </button>
  );
}

interface ListProps {
  readonly members: readonly Member[];
  readonly explain?: (member: Member) => string | undefined;
}

export function MemberList({ members, explain }: ListProps): React.ReactElement {
  const [limit, setLimit] = React.useState(PAGE);
  if (members.length === 0) return <p className="kinship-muted">None.</p>;
  return (
    <ul className="kinship-list">
      {members.slice(0, limit).map((member) => (
        <li key={member.key}>
          <MemberButton member={member} />
          <HealthBadge health={member.health} />
          {member.link && <LinkBadge link={member.link} />}
          <MarkBadges marks={member.marks} />
          {explain && <span className="kinship-reason kinship-muted">{explain(member)}</span>}
        </li>
      ))}
      {members.length > limit && (
        <li>
          <button type="button" onClick={() => setLimit(members.length)}>
            Show all {members.length.toLocaleString('en')}
          </button>
        </li>
      )}
    </ul>
  );
}
