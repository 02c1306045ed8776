/** Which resources the status panel counts. */
import { optionsOf, RESOURCE_POLICY, SYNC_OPTIONS } from '../../model/keys.ts';
import type { Marks } from './marks.ts';
import { isHookFromGit, type TreeResource } from './resources.ts';

export type Safety = 'protected' | 'at-risk' | 'unknown';

function hasProtection({ anchored, live }: TreeResource): boolean {
  const annotations = live?.metadata.annotations ?? {};
  const options = [SYNC_OPTIONS, RESOURCE_POLICY].flatMap((key) => optionsOf(annotations[key]));
  return anchored || options.includes('Delete=false') || options.includes('keep');
}

/**
 * An operator's child is one that Argo CD never applied, and that has the anchor or no real owner. A Pod that goes with
 * its Deployment is not at risk, and neither is a ConfigMap that someone has removed from Git.
 */
function isOperatorsChild(resource: TreeResource): boolean {
  const { inGit, gitOrigin, owners, anchored } = resource;
  const goesWithOwner = !anchored && owners.some(({ mayBeInferred }) => !mayBeInferred);
  return !inGit && !isHookFromGit(resource) && gitOrigin !== 'Yes' && !goesWithOwner;
}

/**
 * Counts all data, and the children of operators.
 *
 * @param resource It is absent for what the page cannot list. That may hold no data, so it is not certainly at risk.
 */
export function safetyOf(resource: TreeResource | undefined, marks: Marks): Safety | undefined {
  const isChild = resource !== undefined && isOperatorsChild(resource);
  const counted = [marks.prune, marks.delete].filter(
    ({ outcome, isData }) => outcome !== 'kept' && (isChild || isData),
  );
  if (counted.some(({ outcome, isData, isPending }) => (isData && isPending) || (resource && outcome === 'deleted')))
    return 'at-risk';
  if (counted.length > 0) return 'unknown';
  return isChild && hasProtection(resource) ? 'protected' : undefined;
}
