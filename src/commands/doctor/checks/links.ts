/** The checks of what Kinship has written on an object, or has declined to write. */
import { firstReleaseWith, hasFeature } from '../../../argocd/releases.ts';
import { objectAt } from '../../../infer/inventory.ts';
import { isAppliedByArgoCd } from '../../../infer/traces.ts';
import { keyOf } from '../../../model/cached-object.ts';
import { isDataKind } from '../../../model/data.ts';
import { IGNORE_HEALTHCHECK, LAST_APPLIED, TRACKING_ID } from '../../../model/keys.ts';
import type { Finding } from '../finding.ts';
import type { Subject } from '../subject.ts';

/** Of the children that Kinship asks Argo CD to ignore, only these often become unhealthy. */
const WORKLOADS = ['Pod', 'Job.batch', 'Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps', 'ReplicaSet.apps'];

function whereInPolicy({ entry }: Subject): string {
  return entry.managed?.policy ? `policy ${entry.managed.policy}` : 'its policy';
}

function lostByRestore(subject: Subject): Finding[] {
  const { managed, kind, owners } = subject.entry;
  if (!managed || !isDataKind(kind)) return [];
  const loss = 'restored with these ownerReferences, it is garbage-collected.';
  const [policy, otherwise] = [whereInPolicy(subject), 'or restore with a tool that strips ownerReferences.'];
  if (managed.references.length > 0) {
    const remedy = `Use \`link: Tracking\` in ${policy}, ${otherwise}`;
    return [subject.finding('OwnerOnData', `It is data with an Owner link: ${loss}`, { remedy })];
  }
  if (!managed.anchor || owners.length > 0) return [];
  const remedy = `Have guards protect it, with \`link: Tracking\` and the default \`onGuardTaken\` in ${policy}, ${otherwise}`;
  const message = `It is data whose only owner is the anchor, which has another UID in another cluster: ${loss}`;
  return [subject.finding('OwnerOnData', message, { remedy })];
}

function anchorOnly(subject: Subject): Finding[] {
  if (subject.prediction.hiddenBy !== 'anchor') return [];
  const message = 'Its only owner is the anchor: it is safe, but Argo CD does not show it and nothing will delete it.';
  const remedy = 'Delete it if its parent is gone for good. Otherwise `kinship explain` says why it has no link.';
  return [subject.finding('AnchorOnly', message, { remedy })];
}

/** The cause and the remedy. An AppProject's refusal and a lone anchor have risks of their own. */
function whyNotShown(subject: Subject): [string, string] | undefined {
  const { entry, prediction, inventory } = subject;
  const release = firstReleaseWith('drawsUnderClusterScopedOwner');
  switch (prediction.hiddenBy) {
    case 'release':
      return [
        `before ${release}, it draws no namespaced object under a cluster-scoped one`,
        `Upgrade Argo CD to ${release}, or use \`link: Tracking\` in ${whereInPolicy(subject)}.`,
      ];
    case 'exclusion':
      return ['its kind is excluded in argocd-cm', 'Include the kind in argocd-cm, or leave it out of the policy.'];
    case 'owner':
      return [
        'it draws it only under its owner, which is in no Application',
        'Link that owner too. Argo CD takes a StatefulSet for the owner of its claims.',
      ];
    case 'untracked':
      return inventory.predictor.argocd.method === 'label' && entry.managed?.references.length === 0
        ? ['it tracks by label, which Kinship never writes', 'Have Argo CD track by annotation, or use `link: Owner`.']
        : ['its tracking metadata names no Application of this cluster', '`kinship explain` says more.'];
    default:
      return undefined;
  }
}

/** A link is meant to show the child, unless the parent is in no Application either. */
export function linkedButHidden(subject: Subject): Finding[] {
  const { entry, prediction, inventory } = subject;
  const parent = prediction.drawn === 'nowhere' ? objectAt(inventory, entry.managed?.parent) : undefined;
  const [cause, remedy] = (parent && inventory.predictor.of(parent).drawn !== 'nowhere' && whyNotShown(subject)) || [];
  return remedy ? [subject.finding('Hidden', `It is linked, but Argo CD does not show it: ${cause}.`, { remedy })] : [];
}

function healthNotIgnored(subject: Subject): Finding[] {
  const { entry, prediction, inventory } = subject;
  if (entry.managed?.annotations[IGNORE_HEALTHCHECK] === undefined || prediction.drawn !== 'top') return [];
  if (prediction.ignored) return [];
  if (hasFeature(inventory.predictor.argocd, 'ignoresHealthOfLiveObject') !== false) return [];
  if (!subject.result?.rule.spec.health?.ignore && !WORKLOADS.includes(entry.kind.id)) return [];
  const release = firstReleaseWith('ignoresHealthOfLiveObject');
  const message = `It counts towards the Application's health: before ${release}, Argo CD reads ignore-healthcheck only from Git.`;
  const remedy = `Upgrade Argo CD to ${release}, or use \`link: Owner\` in ${whereInPolicy(subject)}.`;
  return [subject.finding('HealthNotIgnored', message, { remedy })];
}

/** The controller sees only the object, and the Application knows what Git has. */
function isKnownNotToBeInGit({ entry, prediction, parent, inventory }: Subject): boolean {
  const application = prediction.claim?.application ?? (parent && inventory.predictor.of(parent).claim?.application);
  const compared = application?.inGit.get(keyOf(entry));
  if (compared !== undefined) return !compared;
  // With certain signs of Git and no Application that lists it, it may be another Argo CD's.
  return entry.gitOrigin === 'Unsure' && Boolean(application?.inGit.size);
}

function mistakenForGit(subject: Subject): Finding[] {
  const { entry, inventory } = subject;
  if (entry.gitOrigin === 'No' || entry.owners.length > 0 || isAppliedByArgoCd(entry, inventory.traceOf(entry)))
    return [];
  const isDeclined = inventory
    .resultsFor(entry)
    .some(({ reason, rule }) => reason === 'ManagedByGit' && inventory.installed.has(rule.policy));
  if (!isDeclined || !isKnownNotToBeInGit(subject)) return [];
  const message =
    'Its metadata says that it came from Git, so Kinship neither links nor protects it. Git does not have it.';
  const sign =
    entry.annotations[TRACKING_ID] === undefined
      ? `the annotation ${LAST_APPLIED}, and any managedFields entry of Argo CD`
      : `the annotation ${TRACKING_ID}, which names the object itself`;
  return [subject.finding('MistakenForGit', message, { remedy: `Remove ${sign}, and stop whatever writes it.` })];
}

export function linkRisks(subject: Subject): Finding[] {
  return [lostByRestore, anchorOnly, healthNotIgnored, mistakenForGit].flatMap((check) => check(subject));
}
