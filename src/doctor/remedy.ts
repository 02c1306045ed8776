/** Chooses the advice for a child: an installed policy, a shipped one, the operator's own setting, or `suggest`. */
import type { PolicyResult } from '../link/context.ts';
import { CHILD_ANNOTATIONS, SYNC_OPTIONS } from '../model/keys.ts';
import type { Remedy } from './finding.ts';
import { soleParent } from '../suggest/inferred-parent.ts';
import type { Subject } from './subject.ts';

const GUARDS = `${SYNC_OPTIONS}: ${CHILD_ANNOTATIONS[SYNC_OPTIONS]}`;
const BY_ANNOTATION = 'Have Argo CD track by annotation: under label tracking, Kinship cannot show it safely.';

function byInstalled({ rule, reason }: PolicyResult, { inventory }: Subject): string {
  if (inventory.snapshot.cache.policyState(rule.policy)?.mode === 'Audit')
    return `Policy ${rule.policy} matches it, but is in Audit: check \`kinship plan\`, then set \`mode: Enforce\`.`;
  return ['Linked', 'Protected', 'NoParent'].includes(reason)
    ? `Policy ${rule.policy} matches it, and has not been applied: check that Kinship runs and may write it.`
    : `Policy ${rule.policy} matches it, with the reason ${reason}: \`kinship explain\` says more.`;
}

function byPolicy(result: PolicyResult, subject: Subject): Remedy {
  const policy = subject.inventory.shipped.get(result.rule.policy);
  const blocked = result.reason === 'LabelTracking';
  if (policy === undefined) return { remedy: blocked ? BY_ANNOTATION : byInstalled(result, subject) };
  const install = `Install the shipped policy ${policy} (\`kinship policies ${policy}\`).`;
  return { remedy: blocked ? `${install} ${BY_ANNOTATION}` : install, policy };
}

/** @param fallback The advice to give if no policy or known operator covers the object. */
export function remedyFor(subject: Subject, fallback?: string): Remedy {
  const { result, operator, inferred, prediction } = subject;
  const setting = operator?.setting;
  const withSetting = (first: Remedy, lead = ''): Remedy =>
    setting ? { ...first, remedy: `${first.remedy} ${lead}${setting}`, setting } : first;
  if (subject.entry.gitOrigin !== 'No' && !prediction.inGit && !fallback) {
    const cause = 'Its metadata says that it came from Git, so Kinship will not write to it';
    const action = `have whatever makes it drop the tracking metadata, or set \`${GUARDS}\``;
    return withSetting({ remedy: `${cause}: ${action}.` });
  }
  if (result) return withSetting(byPolicy(result, subject), "The operator's own way: ");
  if (operator?.policy) {
    const { policy } = operator;
    const notCovered = `The shipped policy ${policy} leaves it alone: its opening comment says what it covers.`;
    if (subject.operatorRules.length > 0) return withSetting({ remedy: notCovered });
    return withSetting({ remedy: `See the shipped policy ${policy} (\`kinship policies ${policy}\`).`, policy });
  }
  if (operator) return withSetting({ remedy: 'No policy is safe with this operator.' });
  if (fallback) return { remedy: fallback };
  if (soleParent(inferred) && inferred?.evidence.some(({ matcher }) => matcher))
    return { remedy: '`kinship suggest` prints a policy for it.' };
  if (prediction.drawn === 'nowhere') return { remedy: 'Write a policy that matches it to its parent.' };
  const label = prediction.claim?.label ? 'Have Argo CD track by annotation, select' : 'Select';
  return { remedy: `${label} it with a \`link: Protect\` rule, or have whatever makes it set \`${GUARDS}\`.` };
}
