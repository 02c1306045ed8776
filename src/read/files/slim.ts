/** Drops unneeded fields from saved objects. It cannot go by kind: a later CRD may put a kind in any category. */
import { healthPaths } from '../../health/builtin/builtin.ts';
import { MENTION_FIELDS } from '../../match/event.ts';
import { CRD, EVENT } from '../../model/kind.ts';
import { isRecord, type FieldPath, type ManagedFieldsEntry } from '../../model/object.ts';
import { setsOf, type Policy } from '../../policy/policy.ts';
import { Projection } from '../../cache/projection.ts';
import { predictionPaths } from '../../deletion/fields.ts';
import type { SavedObject } from './objects.ts';
import { CRD_FIELDS, kindShownBy } from './saved-kinds.ts';
import { SETTINGS_NAME } from '../../model/keys.ts';

const READ_BY_KIND = new Map<string, readonly FieldPath[]>([
  [CRD.id, CRD_FIELDS],
  ['Secret', [['type']]],
  [EVENT.id, MENTION_FIELDS],
]);

function metadataFieldsOnly({ manager, time, fieldsV1 }: ManagedFieldsEntry): ManagedFieldsEntry {
  return { manager, time, fieldsV1: isRecord(fieldsV1) ? { 'f:metadata': fieldsV1['f:metadata'] } : undefined };
}

/** The few objects that say how Argo CD and Kinship are set up. They are kept whole. */
function describesSetup({ apiVersion, kind, metadata: { name, labels } }: SavedObject): boolean {
  if (kind === 'ConfigMap') return name === SETTINGS_NAME;
  if (kind !== 'Deployment' && kind !== 'StatefulSet')
    return apiVersion.startsWith('argoproj.io/') && (kind === 'Application' || kind === 'AppProject');
  const names = [name, labels?.['app.kubernetes.io/name'], labels?.['app.kubernetes.io/component']];
  return names.some((one) => one === 'kinship' || one?.endsWith('application-controller'));
}

/** Keeps the metadata, and each field that a prediction reads, or that one of the policies reads on any kind. */
export function slimmingTransform(policies: readonly Policy[]): (object: SavedObject) => SavedObject {
  const reads = policies.flatMap(setsOf).flatMap((set) => set.reads);
  const rollsUp = policies.some(({ rules }) => rules.some(({ rollUp }) => rollUp));
  const projections = new Map<string, Projection>();
  return (object) => {
    if (describesSetup(object)) return object;
    const { apiVersion, kind, metadata } = object;
    let projection = projections.get(`${apiVersion} ${kind}`);
    if (!projection) {
      const shown = kindShownBy(object, true);
      const paths = [
        ...reads,
        ...predictionPaths(shown.id),
        ...(READ_BY_KIND.get(shown.id) ?? []),
        ...(rollsUp ? healthPaths(shown.id) : []),
      ];
      projections.set(`${apiVersion} ${kind}`, (projection = new Projection(shown, paths)));
    }
    const managedFields = metadata.managedFields?.map(metadataFieldsOnly);
    const kept = managedFields ? { ...metadata, managedFields } : metadata;
    return { ...projection.fieldsOf(object), apiVersion, kind, metadata: kept };
  };
}
