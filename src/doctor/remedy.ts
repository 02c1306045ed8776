/** What to do about a child: a policy that is there, one that is shipped, the operator's own setting, or `suggest`. */
import type { Verdict } from '../link/verdict.ts';
import { CHILD_ANNOTATIONS, SYNC_OPTIONS } from '../model/keys.ts';
import type { Remedy } from './finding.ts';
import { soleParent } from './kin.ts';
import type { Patient } from './patient.ts';

const GUARDS = `${SYNC_OPTIONS}: ${CHILD_ANNOTATIONS[SYNC_OPTIONS]}`;
const BY_ANNOTATION = 'Have Argo CD track by annotation: under label tracking, Kinship cannot show it safely.';

function byInstalled({ rule, reason }: Verdict, { survey }: Patient): string {
  if (survey.snapshot.world.standing(rule.policy)?.mode === 'Audit')
    return `Policy ${rule.policy} matches it, but is in Audit: check \`kinship plan\`, then set \`mode: Enforce\`.`;
  return ['Linked', 'Protected', 'NoParent'].includes(reason)
    ? `Policy ${rule.policy} matches it, and has not been applied: check that Kinship runs and may write it.`
    : `Policy ${rule.policy} matches it, with the reason ${reason}: \`kinship explain\` says more.`;
}

function byPolicy(verdict: Verdict, patient: Patient): Remedy {
  const policy = patient.survey.shipped.get(verdict.rule.policy);
  const blocked = verdict.reason === 'LabelTracking';
  if (policy === undefined) return { remedy: blocked ? BY_ANNOTATION : byInstalled(verdict, patient) };
  const install = `Install the shipped policy ${policy} (policies/${policy}.yaml).`;
  return { remedy: blocked ? `${install} ${BY_ANNOTATION}` : install, policy };
}

/** @param unknown What to say if no policy, operator or clue is known. */
export function remedyFor(patient: Patient, unknown?: string): Remedy {
  const { verdict, operator, kin, fate } = patient;
  const setting = operator?.setting;
  const withSetting = (first: Remedy, joint = ''): Remedy =>
    setting ? { ...first, remedy: `${first.remedy} ${joint}${setting}`, setting } : first;
  if (patient.entry.gitOrigin !== 'No' && !fate.inGit && !unknown) {
    const cause = 'Its metadata says that it came from Git, so Kinship will not write to it';
    return withSetting({
      remedy: `${cause}: have whatever makes it drop the tracking metadata, or set \`${GUARDS}\`.`,
    });
  }
  if (verdict) return withSetting(byPolicy(verdict, patient), "The operator's own way: ");
  if (operator?.policy) {
    const { policy } = operator;
    return patient.operatorRules.length > 0
      ? withSetting({
          remedy: `The shipped policy ${policy} leaves it alone: its opening comment says what it covers.`,
        })
      : withSetting({ remedy: `See the shipped policy ${policy} (policies/${policy}.yaml).`, policy });
  }
  if (operator) return withSetting({ remedy: 'No policy is safe with this operator.' });
  if (unknown) return { remedy: unknown };
  if (soleParent(kin) && kin?.clues.some(({ matcher }) => matcher))
    return { remedy: '`kinship suggest` prints a policy for it.' };
  if (fate.drawn === 'nowhere') return { remedy: 'Write a policy that says which parent is its own.' };
  const label = fate.claim?.label ? 'Have Argo CD track by annotation, select' : 'Select';
  return { remedy: `${label} it with a \`link: Protect\` rule, or have whatever makes it set \`${GUARDS}\`.` };
}
