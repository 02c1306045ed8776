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
 * Only an object that Argo CD never applied counts, and only if it has the anchor or no real owner. A Pod that goes
 * with its Deployment is not at risk, and neither is an object that someone has removed from Git. A StatefulSet's
 * claim may be, because Argo CD deletes it if it has the Application's tracking metadata.
 */
export function safetyOf(resource: TreeResource, { prune, delete: deletion }: Marks): Safety | undefined {
  const { inGit, gitOrigin, owners } = resource;
  const goesWithOwner = !resource.anchored && owners.some(({ mayBeInferred }) => !mayBeInferred);
  if (inGit || isHookFromGit(resource) || gitOrigin === 'Yes' || goesWithOwner) return undefined;
  const outcomes = [prune.outcome, deletion.outcome];
  if (outcomes.includes('deleted')) return 'at-risk';
  if (outcomes.includes('unknown')) return 'unknown';
  return hasProtection(resource) ? 'protected' : undefined;
}
