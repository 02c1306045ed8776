/** Risks in Argo CD's own state and settings. */
import { isByTracking } from '../../../deletion/predictor.ts';
import { packagePath } from '../../../read/files/shipped.ts';
import { NO_METADATA, objectOf, type CachedObject } from '../../../model/cached-object.ts';
import { NAMESPACE } from '../../../model/kind.ts';
import type { NewObject } from '../admission-match.ts';
import type { Inventory } from '../../../infer/inventory.ts';
import type { Inspection } from '../../../read/read-inventory.ts';
import type { Admission } from '../admission.ts';
import { APPLICATION } from '../../../argocd/application.ts';
import type { Application } from '../../../argocd/argocd.ts';
import { MOST_CHILDREN, objectName, type Finding } from '../finding.ts';
import type { Subject } from '../subject.ts';
import { CONFIG_MAP } from '../../../read/read-argocd.ts';
import { SETTINGS_NAME } from '../../../model/keys.ts';

const FAMILY = 'Argo CD';

/** Whether an operator creates the object with the tracking label, so a new one can be pruned before it is linked. */
export function isCreatedExposed(subject: Subject): boolean {
  const { entry, inventory } = subject;
  const { predictor } = inventory;
  const { inGit, onSync, owned } = subject.prediction;
  // Of all owners, only one that Argo CD infers is there as soon as the object is.
  const isOwnedAtOnce = owned && !entry.managed?.anchor && !entry.managed?.references.length;
  const pruned = entry.managed
    ? !inGit && !isOwnedAtOnce && predictor.removesByTracking(entry, 'Prune', NO_METADATA)
    : isByTracking(onSync);
  const claim = pruned ? predictor.cluster.placements.ifUnowned(entry, 'Prune', NO_METADATA)?.claim : undefined;
  if (!claim?.label || entry.gitOrigin !== 'No') return false;
  return Boolean(entry.managed ?? subject.inferred ?? subject.result ?? subject.operator);
}

/** The object as its operator wrote it. The cache has the fields that policies read, and so those that admission does. */
function asCreated(entry: CachedObject, inventory: Inventory): NewObject {
  const object = objectOf(entry);
  const annotations = { ...inventory.traceOf(entry).annotations, ...entry.annotations };
  return {
    kind: entry.kind,
    object: { ...object, metadata: { ...object.metadata, annotations } },
    namespaceLabels: inventory.snapshot.store.get(NAMESPACE.id, '', entry.namespace)?.labels,
  };
}

function admissionRemedy({ served }: Admission, hasChart: boolean): string {
  const install = hasChart ? 'upgrade the chart' : 'apply `kinship generate admission`';
  if (!served) return `Have Argo CD track by annotation. Or turn on MutatingAdmissionPolicy, and ${install}.`;
  return hasChart
    ? 'Upgrade the chart with the `policies`, `categoryGroups` and `instanceLabels` of `kinship doctor -o values`, with `admission.enabled` on and the policy in Enforce. Or have Argo CD track by annotation.'
    : 'Apply `kinship generate admission`, which names any rule that it cannot cover, or have Argo CD track by annotation.';
}

export function admissionRisks(
  exposed: readonly CachedObject[],
  admission: Admission,
  { inventory, reader }: Inspection,
): Finding[] {
  const uncovered = exposed.filter((entry) => !admission.anchors(asCreated(entry, inventory)));
  if (uncovered.length === 0) return [];
  const kinds = new Set(uncovered.map(({ kind }) => kind.id));
  const remedy = admissionRemedy(admission, reader.hasChart);
  return [
    {
      object: objectName({ kind: CONFIG_MAP, namespace: reader.installation.namespace, name: SETTINGS_NAME }),
      risk: 'NoAdmission',
      message: 'Argo CD tracks by label, and can prune a new child before Kinship protects it.',
      detail: `no admission policy for ${[...kinds].sort().join(', ')}`,
      children: uncovered.slice(0, MOST_CHILDREN).map(objectName),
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
    remedy: `Run a full sync from Argo CD. To prevent it, apply ${packagePath('manifests/optional/fresh-operation-state.yaml')}.`,
  };
}
