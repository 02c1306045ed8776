/** Reports the children that have failed below an Application that is Healthy. */
import { resultWithParent } from '../../../infer/inventory.ts';
import type { CachedObject } from '../../../model/cached-object.ts';
import type { FailedChild } from '../../../infer/failed-children.ts';
import { rollingResult } from '../../../infer/coverage.ts';
import { objectName, type Finding, type Remedy } from '../finding.ts';
import { toInstall } from '../remedy.ts';
import type { Subject } from '../subject.ts';

const MESSAGE = 'It has failed, but its Application is Healthy, because Argo CD does not count the health of a child.';
const INSTALL_CHECK = 'merge `kinship generate argocd-cm` into argocd-cm';

function remedyForFailure(subject: Subject): Remedy {
  const { entry, inventory } = subject;
  const rolling = rollingResult(subject)?.rule.policy;
  const policy = inventory.shipped.get(rolling ?? '');
  if (policy) return { remedy: `${toInstall(policy, subject)}, and ${INSTALL_CHECK}.`, policy };
  if (rolling)
    return { remedy: `Policy ${rolling} rolls its health up: check that it is in Enforce, and ${INSTALL_CHECK}.` };
  const linking = entry.owners.length === 0 ? resultWithParent(inventory, entry)?.rule : undefined;
  if (linking)
    return {
      remedy: `Add \`health: {rollUp: {}}\` to rule ${linking.name} of policy ${linking.policy}, and ${INSTALL_CHECK}.`,
    };
  return { remedy: `\`kinship suggest\` drafts a rule that rolls its health up. Enforce it, and ${INSTALL_CHECK}.` };
}

export function unhealthyChildren(
  failed: readonly FailedChild[],
  subjectOf: (entry: CachedObject) => Subject,
): Finding[] {
  return failed.map(({ child, parent, cause }) => {
    const subject = subjectOf(child);
    const detail = `of ${parent.kind.kind} ${parent.name}, ${cause}`;
    return {
      ...subject.finding('UnhealthyChild', MESSAGE, remedyForFailure(subject), detail),
      parent: objectName(parent),
    };
  });
}
