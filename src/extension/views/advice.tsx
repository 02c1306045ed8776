/** What to do about a mark. A viewer may have no right but to get the Application, so each step says whom it takes. */
import React from 'react';
import type { Member } from '../family/family.ts';
import { OCCASIONS, type Mark } from '../family/marks.ts';
import { explanationOf } from './words.ts';

export function Command({ command }: { command: string }): React.ReactElement {
  return (
    <span className="kinship-advice">
      Someone with access to the cluster can settle it with <code>{command}</code>
      {command.endsWith('/') && ', where that folder has the manifests'}.
    </span>
  );
}

export function Advice({ mark: { outcome, remedy, command } }: { mark: Mark }): React.ReactElement {
  return (
    <>
      {outcome !== 'kept' && remedy && (
        <span className="kinship-advice">To keep it: {remedy} That takes write access to Git or to the cluster.</span>
      )}
      {command && <Command command={command} />}
    </>
  );
}

/** Each occasion that may remove the member, with why and what to do. */
export function explainRisk({ marks }: Member): React.ReactNode {
  return OCCASIONS.map(
    (occasion) =>
      marks &&
      marks[occasion].outcome !== 'kept' && (
        <span key={occasion} className="kinship-advice">
          {explanationOf(marks, occasion)}
          <Advice mark={marks[occasion]} />
        </span>
      ),
  );
}
