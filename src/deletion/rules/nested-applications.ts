/** What a nested Application or an ApplicationSet renders after a change is not among the manifests. */
import { APPLICATION, APPLICATION_SET, readApplication } from '../../argocd/application.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { isRecord, valuesAt, type FieldPath, type KubeObject } from '../../model/object.ts';
import { ANY_OBJECT, type Effect } from '../effects.ts';
import { DEPLOYED, GENERATED } from '../fields.ts';
import type { DeletionRule } from '../run.ts';

/** Argo CD drops some empty fields when it writes its own kinds, and adds others. The rest is put in a fixed order. */
function withoutEmptyFields(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(withoutEmptyFields) : undefined;
  if (!isRecord(value)) return value || undefined;
  const fields = Object.keys(value)
    .sort()
    .map((field) => [field, withoutEmptyFields(value[field])])
    .filter(([, inner]) => inner !== undefined);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

function changesAny(paths: readonly FieldPath[], live: CachedObject, manifest: KubeObject): boolean {
  const read = (fields: unknown): string =>
    JSON.stringify(withoutEmptyFields(paths.map((path) => valuesAt(fields, path))));
  return read(live.fields) !== read(manifest);
}

export const nestedApplications: DeletionRule = ({ effects }) => ({
  onManifest({ cause, cluster, live, manifest }) {
    const addUnknown = (above: Effect, kindId: string, reason: string): void =>
      void effects.add(
        above,
        cluster.blank(),
        { kindId, namespace: '', name: ANY_OBJECT },
        { outcome: 'Unknown', reason },
      );
    if (live?.kind.id === APPLICATION.id && changesAny(DEPLOYED, live, manifest)) {
      const reason = 'Its source or destination changes.';
      const notes = ['To see what its own next sync prunes, run impact on it with its new manifests.'];
      const effect = effects.add(cause, cluster, live, { outcome: 'Kept', reason, notes });
      if (readApplication(manifest).prunesAutomatically)
        addUnknown(effect, ANY_OBJECT, 'The Application prunes automatically, and its new manifests were not given.');
    }
    if (live?.kind.id === APPLICATION_SET.id && changesAny(GENERATED, live, manifest)) {
      const effect = effects.add(cause, cluster, live, { outcome: 'Kept', reason: 'What it generates changes.' });
      addUnknown(effect, APPLICATION.id, 'The ApplicationSet may delete an Application, or have one prune.');
    }
  },
});
