/** Risks in Argo CD's own state and settings. */
import { NO_MARKS } from '../model/entry.ts';
import type { Kind } from '../model/kind.ts';
import type { Admission } from './admission.ts';
import { APPLICATION } from './application.ts';
import type { Application } from '../argocd/argocd.ts';
import { objectName, type Finding } from './finding.ts';
import type { Patient } from './patient.ts';
import { CONFIG_MAP, SETTINGS_NAME } from './read-argocd.ts';

const FAMILY = 'Argo CD';

/** Whether an operator makes the object with the tracking label, so that the next one is bare until Kinship sees it. */
export function isBornExposed(patient: Patient): boolean {
  const { entry, survey } = patient;
  const { pruned, claim } = entry.held ? survey.fates.of(entry, NO_MARKS) : patient.fate;
  if (!pruned || !claim?.label || entry.gitOrigin !== 'No') return false;
  return Boolean(entry.held ?? patient.kin ?? patient.verdict ?? patient.operator);
}

export function admissionRisks(exposed: readonly Kind[], admission: Admission, namespace: string): Finding[] {
  const uncovered = exposed.filter((kind) => !admission.anchors(kind)).map(({ id }) => id);
  if (uncovered.length === 0) return [];
  const remedy = admission.served
    ? 'Apply `kinship generate admission`, or have Argo CD track by annotation.'
    : 'Have Argo CD track by annotation. Or turn on MutatingAdmissionPolicy, and apply `kinship generate admission`.';
  return [
    {
      object: objectName({ kind: CONFIG_MAP, namespace, name: SETTINGS_NAME }),
      risk: 'NoAdmission',
      message: 'Argo CD tracks by label, and can prune a new child before Kinship protects it.',
      detail: `no admission policy for ${uncovered.sort().join(', ')}`,
      family: FAMILY,
      remedy,
    },
  ];
}

export function staleOperation([application, { namespace, name }]: [string, Application]): Finding {
  return {
    object: objectName({ kind: APPLICATION, namespace, name }),
    risk: 'StaleOperation',
    message:
      'Its last sync was selective. One requested by writing `operation` skips the same resources, and succeeds.',
    family: FAMILY,
    application,
    remedy: 'Run a full sync from Argo CD. To prevent it, apply manifests/optional/fresh-operation-state.yaml.',
  };
}
