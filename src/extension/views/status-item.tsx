/** The item in the Application's status panel, and the flyout that it opens. */
import React from 'react';
import type { ApplicationFamily, Member } from '../family/family.ts';
import type { MarkOutcome } from '../family/marks.ts';
import type { Safety } from '../family/safety.ts';
import { useFamily, type FamilyReading, type PageProps } from '../page/use-family.ts';
import { explainRisk } from './advice.tsx';
import { useBasis } from './basis.tsx';
import { MemberList } from './member-list.tsx';
import { LogIn, WithFamily } from './with-family.tsx';

const SECTIONS: readonly (readonly [Safety, string, string])[] = [
  [
    'at-risk',
    'At risk',
    'Git cannot bring these back, and a sync with pruning or deleting the Application can remove them.',
  ],
  ['unknown', 'Unknown', 'The page could not read enough to tell whether these are safe.'],
  ['protected', 'Protected', 'These are not from Git, and the anchor or the guards keep them.'],
];

function having(safety: Safety, { members }: ApplicationFamily): Member[] {
  return [...members.values()].filter((member) => member.safety === safety);
}

/** The worst count, and under it the others. */
function summaryOf({ family, problems }: FamilyReading): { outcome?: MarkOutcome; headline: string; rest?: string } {
  if (!family)
    return problems.length > 0 ? { outcome: 'unknown', headline: 'Unknown', rest: problems[0] } : { headline: '…' };
  const count = (safety: Safety): number => having(safety, family).length;
  const [atRisk, unknown, safe] = [count('at-risk'), count('unknown'), `${count('protected')} protected`];
  if (atRisk > 0)
    return {
      outcome: 'deleted',
      headline: `${atRisk} at risk`,
      rest: problems[0] ?? (unknown > 0 ? `${safe}, ${unknown} unknown` : safe),
    };
  if (problems.length > 0) return { outcome: 'unknown', headline: 'Unknown', rest: problems[0] };
  if (unknown > 0) return { outcome: 'unknown', headline: `${unknown} unknown`, rest: safe };
  return { outcome: 'kept', headline: '0 at risk', rest: safe };
}

export function StatusItem({ application, openFlyout }: PageProps & { openFlyout: () => void }): React.ReactElement {
  const reading = useFamily({ application });
  const { outcome, headline, rest } = summaryOf(reading);
  const basis = useBasis(application);
  return (
    <div className="application-status-panel__item kinship kinship-status" role="group" aria-label="Children">
      <div className="kinship-heading">CHILDREN</div>
      <button type="button" className="kinship-count" data-outcome={outcome} onClick={() => openFlyout()}>
        {headline}
      </button>
      <div className="kinship-rest" title={rest}>
        {reading.loggedOut ? <LogIn /> : rest}
      </div>
      {reading.family && <div className="kinship-muted">By {basis}</div>}
    </div>
  );
}

export function StatusFlyout(page: PageProps): React.ReactElement {
  return (
    <WithFamily page={page} className="kinship-sheet">
      {(family, isComplete) =>
        SECTIONS.map(([safety, title, meaning]) => {
          const members = having(safety, family);
          // An empty list of what is at risk would be a promise, and there is none while anything is unknown.
          const isCertain =
            safety === 'protected' || (safety === 'at-risk' && isComplete && having('unknown', family).length === 0);
          if (members.length === 0 && !isCertain) return null;
          return (
            <section key={safety} className="kinship-box" aria-label={title}>
              <h3>{title}</h3>
              <p className="kinship-muted">{meaning}</p>
              <MemberList members={members} explain={safety === 'protected' ? undefined : explainRisk} />
            </section>
          );
        })
      }
    </WithFamily>
  );
}
