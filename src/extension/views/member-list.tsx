import React from 'react';
import type { Member } from '../family/family.ts';
import { openPanel } from '../page/panel.ts';
import { HealthBadge, LinkBadge, MarkBadges } from './badges.tsx';
import { titleOf } from './words.ts';

const PAGE = 50;

export function MemberButton({ member }: { member: Member }): React.ReactElement {
  return (
    <button type="button" className="kinship-reference" onClick={() => openPanel(member)}>
      {titleOf(member)}
    </button>
  );
}

interface ListProps {
  readonly members: readonly Member[];
  readonly explain?: (member: Member) => React.ReactNode;
}

export function MemberList({ members, explain }: ListProps): React.ReactElement {
  const [showsAll, setShowsAll] = React.useState(false);
  const list = React.useRef<HTMLUListElement>(null);
  // "Show all" goes when it is pressed, and the first name that it has shown takes its place and its focus.
  React.useLayoutEffect(() => {
    if (showsAll) list.current?.children[PAGE]?.querySelector('button')?.focus();
  }, [showsAll]);
  if (members.length === 0) return <p className="kinship-muted">None.</p>;
  return (
    <ul ref={list} className="kinship-list">
      {(showsAll ? members : members.slice(0, PAGE)).map((member) => (
        <li key={member.key}>
          <MemberButton member={member} />
          <HealthBadge health={member.health} />
          {member.link && <LinkBadge link={member.link} />}
          <MarkBadges marks={member.marks} />
          {explain && <span className="kinship-reason kinship-muted">{explain(member)}</span>}
        </li>
      ))}
      {!showsAll && members.length > PAGE && (
        <li>
          <button type="button" onClick={() => setShowsAll(true)}>
            Show all {members.length.toLocaleString('en')}
          </button>
        </li>
      )}
    </ul>
  );
}
