/** Runs every check. */
import type { Client } from '../cluster/client.ts';
import { discover } from '../cluster/discovery.ts';
import { ApiError } from '../cluster/errors.ts';
import type { Entry } from '../model/entry.ts';
import type { Kind } from '../model/kind.ts';
import { readAdmission } from './admission.ts';
import { findKin } from './find-kin.ts';
import { worstFirst, type Finding } from './finding.ts';
import { Patient } from './patient.ts';
import { orRefusal } from './reading.ts';
import { admissionRisks, isBornExposed, staleOperation } from './risks-argocd.ts';
import { childRisks } from './risks-children.ts';
import { ownerRisks, suspectReferences, type Suspect } from './risks-owners.ts';
import { podRisks } from './risks-pods.ts';
import type { Survey } from './survey.ts';

export interface Visit {
  readonly survey: Survey;
  readonly client: Client;
  /** For the cluster that Argo CD runs in. It may be `client`. */
  readonly argoCdClient: Client;
  readonly argoCdNamespace: string;
  readonly onSkip: (note: string) => void;
}

/** A cluster-scoped object concerns a namespace if its parent is there, or its Application deploys there. */
function isInScope(patient: Patient): boolean {
  const { entry, fate, survey } = patient;
  if (survey.namespace === undefined || entry.namespace) return true;
  return [patient.parent?.namespace, fate.claim?.application?.destination.namespace].includes(survey.namespace);
}

async function withoutAdmission(exposed: readonly Kind[], visit: Visit): Promise<Finding[]> {
  if (exposed.length === 0) return [];
  const admission = await readAdmission(visit.client, visit.survey.snapshot.world.catalog);
  if (!(admission instanceof ApiError)) return admissionRisks(exposed, admission, visit.argoCdNamespace);
  visit.onSkip(`skipped the check for admission policies: ${admission.message}`);
  return [];
}

async function staleOperations({ survey, client, argoCdClient }: Visit): Promise<Finding[]> {
  const stale = [...(survey.fates.argocd.applications ?? [])].filter(
    ([, { staleOperation, destination, namespace }]) =>
      staleOperation && [undefined, namespace, destination.namespace].includes(survey.namespace),
  );
  if (stale.length === 0) return [];
  const catalog = argoCdClient === client ? survey.snapshot.world.catalog : await discover(argoCdClient);
  const admission = await readAdmission(argoCdClient, catalog);
  if (!(admission instanceof ApiError)) return admission.refreshesOperations ? [] : stale.map(staleOperation);
  return stale.map((one) => ({ ...staleOperation(one), assumes: ['no admission policy prevents it'] }));
}

export async function diagnose(visit: Visit): Promise<Finding[]> {
  const { survey, client, onSkip } = visit;
  const kin = await findKin(survey, client, { thorough: false, onSkip });
  const examine = (entry: Entry): Patient => new Patient(entry, survey, kin.get(entry));
  const [findings, suspects, exposed]: [Finding[], Suspect[], Set<Kind>] = [[], [], new Set()];
  for (const entry of survey.snapshot.store.entries()) {
    const patient = examine(entry);
    if (entry.deleting || !isInScope(patient)) continue;
    findings.push(...childRisks(patient));
    suspects.push(...suspectReferences(patient));
    if (isBornExposed(patient)) exposed.add(entry.kind);
  }
  const [pods, ...others] = await Promise.all([
    orRefusal(podRisks(survey, client, examine)),
    ownerRisks(suspects, client),
    withoutAdmission([...exposed], visit),
    staleOperations(visit),
  ]);
  if (pods instanceof ApiError) onSkip(`skipped the health of Pods: ${pods.message}`);
  return worstFirst([findings, pods instanceof ApiError ? [] : pods, ...others].flat());
}
