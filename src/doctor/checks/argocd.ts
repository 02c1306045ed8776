/** Risks in Argo CD's own state and settings. */
import { NO_METADATA } from '../../model/cached-object.ts';
import type { Kind } from '../../model/kind.ts';
import type { Admission } from '../../inventory/admission.ts';
import { APPLICATION } from '../../argocd/application.ts';
import type { Application } from '../../argocd/argocd.ts';
import { objectName, type Finding } from '../finding.ts';
import type { Subject } from '../subject.ts';
import { CONFIG_MAP, SETTINGS_NAME } from '../../inventory/read-argocd.ts';

const FAMILY = 'Argo CD';

/** Whether an operator creates the object with the tracking label, so a new one can be pruned before it is linked. */
export function isCreatedExposed(subject: Subject): boolean {
  const { entry, inventory } = subject;
  const { pruned, claim } = entry.managed ? inventory.predictor.of(entry, NO_METADATA) : subject.prediction;
  if (!pruned || !claim?.label || entry.gitOrigin !== 'No') return false;
  return Boolean(entry.managed ?? subject.inferred ?? subject.result ?? subject.operator);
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
