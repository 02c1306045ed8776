/** Runs every check of `doctor`. To add one, add its risk to `RISKS`, write it in checks/, and call it here. */
import { readAdmission } from './admission.ts';
import { clusterReader, type Inspection } from '../../read/inference.ts';
import { discover } from '../../kube/discovery.ts';
import { ApiError } from '../../kube/errors.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { failedChildren } from '../../infer/failed-children.ts';
import { inferParents } from '../../infer/infer-parents.ts';
import { anchorRisks, hasOrGetsAnchor } from './checks/anchor.ts';
import { applicationRisks, mayAffectApplication } from './checks/applications.ts';
import { admissionRisks, isCreatedExposed, staleOperation } from './checks/argocd.ts';
import { childRisks } from './checks/children.ts';
import { controllerRisks } from './checks/controller.ts';
import { helmRisks, isSharedWithHelm } from './checks/helm.ts';
import { ownerRisks, suspectReferences, type Suspect } from './checks/owners.ts';
import { podRisks } from './checks/pods.ts';
import { unhealthyChildren } from './checks/unhealthy.ts';
import { worstFirst, type Finding } from './finding.ts';
import { Subject } from './subject.ts';

async function withoutAdmission(exposed: readonly CachedObject[], inspection: Inspection): Promise<Finding[]> {
  if (exposed.length === 0) return [];
  const admission = await readAdmission(inspection.client, inspection.inventory.snapshot.cache.catalog);
  if (!(admission instanceof ApiError)) return admissionRisks(exposed, admission, inspection);
  inspection.onSkip(`skipped the check for admission policies: ${admission.message}`);
  return [];
}

async function staleOperations({ inventory, client, argoCdClient }: Inspection): Promise<Finding[]> {
  const stale = [...(inventory.predictor.argocd.applications ?? [])].filter(
    ([, { staleOperation, destination, namespace }]) =>
      staleOperation && [undefined, namespace, destination.namespace].includes(inventory.namespace),
  );
  if (stale.length === 0) return [];
  const catalog = argoCdClient === client ? inventory.snapshot.cache.catalog : await discover(argoCdClient);
  const admission = await readAdmission(argoCdClient, catalog);
  if (!(admission instanceof ApiError)) return admission.refreshesOperations ? [] : stale.map(staleOperation);
  return stale.map((one) => ({ ...staleOperation(one), assumes: ['no admission policy prevents it'] }));
}

export async function diagnose(inspection: Inspection): Promise<Finding[]> {
  const { inventory, client, onSkip } = inspection;
  const reader = clusterReader(inspection);
  const inferred = await inferParents(inventory, reader, false);
  const subjectOf = (entry: CachedObject): Subject => new Subject(entry, inventory, inferred.get(entry));
  const [findings, suspects]: [Finding[], Suspect[]] = [[], []];
  const [exposed, anchored]: [CachedObject[], CachedObject[]] = [[], []];
  const [affecting, shared]: [Subject[], Subject[]] = [[], []];
  for (const entry of inventory.snapshot.store.entries()) {
    const subject = subjectOf(entry);
    if (!subject.isInScope) continue;
    if (mayAffectApplication(subject)) affecting.push(subject);
    if (entry.deleting) continue;
    if (isSharedWithHelm(subject)) shared.push(subject);
    findings.push(...childRisks(subject));
    suspects.push(...suspectReferences(subject));
    if (isCreatedExposed(subject)) exposed.push(entry);
    if (hasOrGetsAnchor(subject)) anchored.push(entry);
  }
  findings.push(...anchorRisks(anchored, inventory));
  const [pods, ...others] = await Promise.all([
    podRisks(inventory, client, subjectOf),
    ownerRisks(suspects, client),
    withoutAdmission(exposed, inspection),
    staleOperations(inspection),
    applicationRisks(affecting, inspection),
    helmRisks(shared, inspection),
    controllerRisks(inspection),
    failedChildren(inventory, reader, inferred).then((failed) => unhealthyChildren(failed, subjectOf)),
  ]);
  if (pods instanceof ApiError) onSkip(`skipped the health of Pods: ${pods.message}`);
  return worstFirst([findings, pods instanceof ApiError ? [] : pods, ...others].flat());
}
