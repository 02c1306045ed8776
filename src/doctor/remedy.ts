/** What to do about a child: a policy that is there, one that is shipped, the operator's own setting, or `suggest`. */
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
  const install = `Install the shipped policy ${policy} (policies/${policy}.yaml).`;
  return { remedy: blocked ? `${install} ${BY_ANNOTATION}` : install, policy };
}

/** @param unknown What to say if no policy, operator or clue is known. */
export function remedyFor(subject: Subject, unknown?: string): Remedy {
  const { result, operator, inferred, prediction } = subject;
  const setting = operator?.setting;
  const withSetting = (first: Remedy, joint = ''): Remedy =>
    setting ? { ...first, remedy: `${first.remedy} ${joint}${setting}`, setting } : first;
  if (subject.entry.gitOrigin !== 'No' && !prediction.inGit && !unknown) {
    const cause = 'Its metadata says that it came from Git, so Kinship will not write to it';
    return withSetting({
      remedy: `${cause}: have whatever makes it drop the tracking metadata, or set \`${GUARDS}\`.`,
    });
  }
  if (result) return withSetting(byPolicy(result, subject), "The operator's own way: ");
  if (operator?.policy) {
    const { policy } = operator;
    return subject.operatorRules.length > 0
      ? withSetting({
          remedy: `The shipped policy ${policy} leaves it alone: its opening comment says what it covers.`,
        })
      : withSetting({ remedy: `See the shipped policy ${policy} (policies/${policy}.yaml).`, policy });
  }
  if (operator) return withSetting({ remedy: 'No policy is safe with this operator.' });
  if (unknown) return { remedy: unknown };
  if (soleParent(inferred) && inferred?.evidence.some(({ matcher }) => matcher))
    return { remedy: '`kinship suggest` prints a policy for it.' };
  if (prediction.drawn === 'nowhere') return { remedy: 'Write a policy that says which parent is its own.' };
  const label = prediction.claim?.label ? 'Have Argo CD track by annotation, select' : 'Select';
  return { remedy: `${label} it with a \`link: Protect\` rule, or have whatever makes it set \`${GUARDS}\`.` };
}
