import React from 'react';
import type { ApplicationFamily } from '../family/family.ts';
import { useFamily, type PageProps } from '../page/use-family.ts';
import { Command } from './advice.tsx';
import { Basis } from './basis.tsx';

interface Props {
  readonly page: PageProps;
  readonly className: string;
  readonly children: (family: ApplicationFamily, isComplete: boolean) => React.ReactNode;
}

/** After a reload Argo CD asks for a login, in whichever way it is set up, and then returns to this address. */
export function LogIn(): React.ReactElement {
  return (
    <button type="button" className="kinship-reference" onClick={() => location.reload()}>
      Log in again
    </button>
  );
}

/** Reads the family and says what could not be read. The children are drawn once there is a family. */
export function WithFamily({ page, className, children }: Props): React.ReactElement {
  const { family, problems, limit, loggedOut } = useFamily(page);
  return (
    <div className={`kinship ${className}`}>
      {(problems.length > 0 || limit) && (
        <div className="kinship-notice" role="alert">
          {[...problems, limit].join(' ')} {loggedOut && <LogIn />}
          {family && <Command command={family.command} />}
        </div>
      )}
      {family && <Basis application={page.application} />}
      {family
        ? children(family, problems.length === 0)
        : problems.length === 0 && <div className="kinship-empty">Loading…</div>}
    </div>
  );
}
