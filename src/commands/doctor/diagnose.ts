/** Runs every check of `doctor`. To add one, add its risk to `RISKS`, write it in checks/, and call it here. */
import { readAdmission } from './admission.ts';
import { clusterReader, type Inspection } from '../../read/read-inventory.ts';
import { ApiError } from '../../kube/errors.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { failedChildren } from '../../infer/failed-children.ts';
import { inferParents } from '../../infer/infer-parents.ts';
import { anchorRisks, hasOrGetsAnchor } from './checks/anchor.ts';
import { applicationRisks, mayAffectApplication } from './checks/applications.ts';
import { admissionRisks, isCreatedExposed, staleOperation } from './checks/argocd.ts';
import { childRisks } from './checks/children.ts';
import { controllerRisks } from './checks/controller.ts';
import { standingConfirmations } from './checks/guard.ts';
import { helmRisks } from './checks/helm.ts';
import { leftovers } from './checks/leftovers.ts';
import { ownerRisks, suspectReferences, type Suspect } from './checks/owners.ts';
import { podRisks } from './checks/pods.ts';
import { idleControllers, policyRisks } from './checks/policies.ts';
import { unhealthyChildren } from './checks/unhealthy.ts';
import { worstFirst, type Finding } from './finding.ts';
import { Subject } from './subject.ts';
import type { ClusterChoice } from '../../kube/kubeconfig.ts';

async function withoutAdmission(exposed: readonly CachedObject[], inspection: Inspection): Promise<Finding[]> {
  if (exposed.length === 0) return [];
  const admission = await readAdmission(inspection.reader.cluster);
  if (!(admission instanceof ApiError)) return admissionRisks(exposed, admission, inspection);
  inspection.onSkip(`skipped the check for admission policies: ${admission.message}`);
  return [];
}

async function staleOperations({ inventory, reader }: Inspection): Promise<Finding[]> {
  const stale = [...(inventory.predictor.argocd.applications ?? [])].filter(
    ([, { staleOperation, destination, namespace }]) =>
      staleOperation && [undefined, namespace, destination.namespace].includes(inventory.namespace),
  );
  if (stale.length === 0) return [];
  const admission = await readAdmission(reader.hub);
  if (!(admission instanceof ApiError)) return admission.refreshesOperations ? [] : stale.map(staleOperation);
  return stale.map((one) => ({ ...staleOperation(one), assumes: ['no admission policy prevents it'] }));
}

export async function diagnose(inspection: Inspection, target: ClusterChoice = {}): Promise<Finding[]> {
  const { inventory, onSkip } = inspection;
  const { cluster } = inspection.reader;
  const reader = clusterReader(inspection);
  const inferred = await inferParents(inventory, reader, false);
  const { hasChart } = inspection.reader;
  const subjectOf = (entry: CachedObject): Subject => new Subject(entry, inventory, inferred.get(entry), hasChart);
  const [findings, suspects]: [Finding[], Suspect[]] = [[], []];
  const [exposed, anchored]: [CachedObject[], CachedObject[]] = [[], []];
  const affecting: Subject[] = [];
  for (const entry of inventory.snapshot.store.entries()) {
    const subject = subjectOf(entry);
    if (!subject.isInScope) continue;
    if (mayAffectApplication(subject)) affecting.push(subject);
    if (entry.deleting) continue;
    findings.push(...childRisks(subject), ...helmRisks(subject, inspection));
    suspects.push(...suspectReferences(subject));
    if (isCreatedExposed(subject)) exposed.push(entry);
    if (hasOrGetsAnchor(subject)) anchored.push(entry);
  }
  findings.push(...anchorRisks(anchored, inventory));
  const [pods, ...others] = await Promise.all([
    podRisks(inventory, cluster, subjectOf),
    ownerRisks(suspects, cluster),
    withoutAdmission(exposed, inspection),
    staleOperations(inspection),
    idleControllers(inspection),
    leftovers(inspection, target),
    failedChildren(inventory, reader, inferred).then((failed) => unhealthyChildren(failed, subjectOf)),
  ]);
  if (pods instanceof ApiError) onSkip(`skipped the health of Pods: ${pods.message}`);
  return worstFirst(
    [
      findings,
      applicationRisks(affecting, inspection),
      controllerRisks(inspection),
      policyRisks(inspection),
      standingConfirmations(inventory),
      pods instanceof ApiError ? [] : pods,
      ...others,
    ].flat(),
  );
}
