/** A sync can also destroy by updating an object: a volume's reclaim policy, a nested Application or an ApplicationSet. */
import { isDeepStrictEqual } from 'node:util';
import type { CachedObject } from '../../model/cached-object.ts';
import { isRecord, valuesAt, type FieldPath, type KubeObject } from '../../model/object.ts';
import { APPLICATION, APPLICATION_SET, readApplication } from '../../argocd/application.ts';
import type { ClusterView } from '../cluster-view.ts';
import { reclaimed } from './containers.ts';
import { ANY_OBJECT, mayGo, type Effect, type Effects } from '../effects.ts';
import { boundClaimOf, DEPLOYED, GENERATED, hasUid, STORAGE_BINDINGS, stringAt } from '../fields.ts';

export interface Update {
  readonly cluster: ClusterView;
  readonly live: CachedObject;
  readonly manifest: KubeObject;
}

/** Argo CD drops some empty fields when it writes its own kinds, and adds others. */
function withoutEmptyFields(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(withoutEmptyFields) : undefined;
  if (!isRecord(value)) return value || undefined;
  const fields = Object.entries(value)
    .map(([field, inner]) => [field, withoutEmptyFields(inner)])
    .filter(([, inner]) => inner !== undefined);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

function changesAny(paths: readonly FieldPath[], { live, manifest }: Update): boolean {
  const read = (fields: unknown): unknown => withoutEmptyFields(paths.map((path) => valuesAt(fields, path)));
  return !isDeepStrictEqual(read(live.fields), read(manifest));
}

/** What a nested Application or an ApplicationSet renders after a change is not among the manifests. */
export function followNewSource(effects: Effects, cause: Effect, update: Update): void {
  const { cluster, live, manifest } = update;
  const addUnknown = (above: Effect, kindId: string, reason: string): void =>
    void effects.add(
      above,
      cluster.blank(),
      { kindId, namespace: '', name: ANY_OBJECT },
      { outcome: 'Unknown', reason },
    );
  if (live.kind.id === APPLICATION.id && changesAny(DEPLOYED, update)) {
    const reason = 'Its source or destination changes.';
    const notes = ['To see what its own next sync prunes, run impact on it with its new manifests.'];
    const effect = effects.add(cause, cluster, live, { outcome: 'Kept', reason, notes });
    if (readApplication(manifest).prunesAutomatically)
      addUnknown(effect, ANY_OBJECT, 'The Application prunes automatically, and its new manifests were not given.');
  }
  if (live.kind.id === APPLICATION_SET.id && changesAny(GENERATED, update)) {
    const effect = effects.add(cause, cluster, live, { outcome: 'Kept', reason: 'What it generates changes.' });
    addUnknown(effect, APPLICATION.id, 'The ApplicationSet may delete an Application, or have one prune.');
  }
}

/** A volume whose reclaim policy the manifests change goes as soon as it has no claim. Call this last. */
export function followNewReclaimPolicy(effects: Effects, cause: Effect, { cluster, live, manifest }: Update): void {
  const binding = STORAGE_BINDINGS.find(({ storageKind }) => storageKind === live.kind.id);
  const [policy, key] = [binding && stringAt(manifest, binding.policy), boundClaimOf(live)];
  if (!binding || !key || !policy || [stringAt(live.fields, binding.policy), 'Retain'].includes(policy)) return;
  const [claim, ofClaim] = [cluster.get(key), effects.of(cluster, key)];
  const isBound = claim && hasUid(claim, stringAt(live.fields, [...binding.claimReference, 'uid']));
  if (isBound && !mayGo(ofClaim)) return;
  const unread = !claim && cluster.whyUnread(key);
  const change = `The manifests set its ${binding.policy.at(-1)} to ${policy}`;
  effects.add((isBound && ofClaim) || cause, cluster, live, {
    ...reclaimed(policy, binding),
    ...(unread && { outcome: 'Unknown' }),
    reason: unread ? `${change}, and its claim could not be read: ${unread}.` : `${change}, and it has lost its claim.`,
  });
}
