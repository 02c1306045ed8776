/** Chooses the advice for a child: an installed policy, a shipped one, the operator's own setting, or `suggest`. */
import type { PolicyResult } from '../../link/context.ts';
import { GUARDS, SYNC_OPTIONS } from '../../model/keys.ts';
import { adviceOnInheriting, adviceToIgnore } from './advice.ts';
import type { Remedy } from './finding.ts';
import { soleParent } from '../../infer/inferred-parent.ts';
import { isAtRisk } from '../../infer/infer-parents.ts';
import { isMadeByPerson, shippedPolicy, whyWithheld } from '../../infer/coverage.ts';
import type { Subject } from './subject.ts';

const GUARD = `${SYNC_OPTIONS}: ${GUARDS[SYNC_OPTIONS]}`;
const NO_LINK = 'No link is safe with this operator.';
const BY_ANNOTATION = 'Have Argo CD track by annotation: under label tracking, Kinship cannot show it safely.';

/** The first half of a sentence that says how to install a shipped policy. */
export function toInstall(policy: string, { hasChart }: Subject): string {
  return hasChart ? `Add ${policy} to the chart's value \`policies\`` : `Install ${shippedPolicy(policy)}`;
}

function byInstalled({ rule, reason }: PolicyResult, { inventory, hasChart }: Subject): string {
  const enforce = hasChart ? `the chart's value \`modes: {${rule.policy}: Enforce}\`` : '`mode: Enforce`';
  if (inventory.snapshot.cache.policyState(rule.policy)?.mode === 'Audit')
    return `Policy ${rule.policy} matches it, but is in Audit: check \`kinship plan\`, then set ${enforce}.`;
  const groups =
    hasChart && rule.children.spec.categories ? " After a new XRD, that takes the chart's value `categoryGroups`." : '';
  return ['Linked', 'Protected', 'NoParent'].includes(reason)
    ? `Policy ${rule.policy} matches it, and has not been applied: check that Kinship runs and may write it.${groups}`
    : `Policy ${rule.policy} matches it, with the reason ${reason}: \`kinship explain\` says more.`;
}

function byPolicy(result: PolicyResult, subject: Subject): Remedy {
  const policy = subject.inventory.shipped.get(result.rule.policy);
  const blocked = result.reason === 'LabelTracking';
  if (policy === undefined) return { remedy: blocked ? BY_ANNOTATION : byInstalled(result, subject) };
  const install = `${toInstall(policy, subject)}.`;
  return { remedy: blocked ? `${install} ${BY_ANNOTATION}` : install, policy };
}

function bySuggestion({ entry, inferred, inventory, prediction }: Subject, mayLink: boolean): string {
  if (mayLink && soleParent(inferred) && inferred?.evidence.some(({ matcher }) => matcher))
    return '`kinship suggest` drafts a policy for it.';
  if (!isAtRisk(entry, inventory)) return mayLink ? 'Write a policy that matches it to its parent.' : '';
  if (!inferred && isMadeByPerson(inventory.traceOf(entry)))
    return `Put it in Git, remove its tracking ${prediction.claim?.label ? 'label' : 'annotation'}, or set \`${GUARD}\`.`;
  const label = prediction.claim?.label ? 'have Argo CD track by annotation, or ' : '';
  return `\`kinship suggest\` drafts a \`link: Protect\` rule for it. Otherwise ${label}have whatever makes it set \`${GUARD}\`.`;
}

/** @param fallback The advice to give if no policy or known operator covers the object. */
export function remedyFor(subject: Subject, fallback?: string): Remedy {
  const { result, operator, prediction } = subject;
  const setting = operator?.setting;
  const inheriting = adviceOnInheriting(subject);
  const withSetting = (first: Remedy, lead = ''): Remedy => {
    // A setting that is the cause takes the place of the operator's general one.
    if (inheriting) return { ...first, remedy: `${first.remedy} ${inheriting}`, setting: inheriting };
    return setting ? { ...first, remedy: `${first.remedy} ${lead}${setting}`, setting } : first;
  };
  if (subject.entry.gitOrigin !== 'No' && !prediction.inGit && !fallback) {
    const cause = 'Its metadata says that it came from Git, so Kinship will not write to it';
    const action = `have whatever makes it drop the tracking metadata, or set \`${GUARD}\``;
    return withSetting({ remedy: `${cause}: ${action}.` });
  }
  if (result) return withSetting(byPolicy(result, subject), "The operator's own way: ");
  const ignoring = adviceToIgnore(subject);
  if (ignoring) {
    const byLabel = subject.inventory.predictor.argocd.method === 'label' && !inheriting;
    return { remedy: [inheriting, ignoring, byLabel && BY_ANNOTATION].filter(Boolean).join(' '), setting: ignoring };
  }
  const withheld = whyWithheld(subject);
  if (withheld) return withSetting({ remedy: `No link is safe for it: ${withheld}.` });
  const policy = operator?.policy;
  if (policy && subject.operatorRules.length === 0)
    return withSetting({ remedy: `See ${shippedPolicy(policy)}.`, policy });
  if (fallback && !operator) return { remedy: fallback };
  const missed = policy ? `The shipped policy ${policy} leaves it alone: its opening comment says what it covers.` : '';
  if (fallback) return withSetting({ remedy: missed || NO_LINK });
  const mayLink = !operator || policy !== undefined;
  return withSetting({ remedy: `${mayLink ? missed : NO_LINK} ${bySuggestion(subject, mayLink)}`.trim() });
}
