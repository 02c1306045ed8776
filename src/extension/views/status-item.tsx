/** The item in the Application's status panel, and the flyout that it opens. */
import React from 'react';
import type { ApplicationFamily, Member } from '../family/family.ts';
import type { ApplicationObject } from '../family/given.ts';
import type { Safety } from '../family/safety.ts';
import { useFamily, useResourceTree } from '../page/use-family.ts';
import { Problems } from './badges.tsx';
import type { ViewProps } from './family-view.tsx';
import { MemberList } from './member-list.tsx';

interface Props {
  readonly application: ApplicationObject;
  readonly openFlyout: () => void;
}

const SECTIONS: readonly (readonly [Safety, string, string])[] = [
  ['at-risk', 'At risk', 'These are not from Git, and a sync with pruning or deleting the Application removes them.'],
  ['unknown', 'Unknown', 'The page could not read enough to tell whether these are safe.'],
  ['protected', 'Protected', 'These are not from Git, and the anchor or the guards keep them.'],
];

function having(safety: Safety, { members }: ApplicationFamily): Member[] {
  return [...members.values()].filter((member) => member.safety === safety);
}

function whyUnsafe({ marks }: Member): string | undefined {
  return (marks?.prune.fate === 'kept' ? marks.delete : marks?.prune)?.why;
}

function Counts({ family, onClick }: { family: ApplicationFamily; onClick: () => void }): React.ReactElement {
  const count = (safety: Safety): number => having(safety, family).length;
  const [atRisk, unknown] = [count('at-risk'), count('unknown')];
  return (
    <>
      <button
        type="button"
        className="kinship-count"
        data-fate={atRisk > 0 ? 'deleted' : unknown > 0 ? 'unknown' : 'kept'}
        onClick={onClick}
      >
        {atRisk === 0 && unknown > 0 ? `${unknown} unknown` : `${atRisk} at risk`}
      </button>
      <div>
        {count('protected')} protected{atRisk > 0 && unknown > 0 && `, ${unknown} unknown`}
      </div>
    </>
  );
}

export function StatusItem({ application, openFlyout }: Props): React.ReactElement {
  const tree = useResourceTree(application);
  const { family } = useFamily(application, tree.value);
  return (
    <div className="application-status-panel__item kinship kinship-status" role="group" aria-label="Children">
      <label>CHILDREN</label>
      {family ? (
        <Counts family={family} onClick={() => openFlyout()} />
      ) : (
        <div className="kinship-muted">{tree.failure ? `Unknown (${tree.failure})` : 'Loading…'}</div>
      )}
    </div>
  );
}

export function StatusFlyout({ application, tree }: ViewProps): React.ReactElement {
  const { family, problems } = useFamily(application, tree);
  if (!family) return <div className="kinship kinship-empty">Loading…</div>;
  const sections = SECTIONS.filter(([safety]) => safety !== 'unknown' || having(safety, family).length > 0);
  return (
    <div className="kinship kinship-sheet">
      <Problems problems={problems} />
      {sections.map(([safety, title, meaning]) => (
        <section key={safety} className="kinship-box" aria-label={title}>
          <h3>{title}</h3>
          <p className="kinship-muted">{meaning}</p>
          <MemberList members={having(safety, family)} explain={safety === 'protected' ? undefined : whyUnsafe} />
        </section>
      ))}
    </div>
  );
}
