/** A sync changes or creates an Application or an ApplicationSet, which then prunes by itself. */
import { APPLICATION, APPLICATION_SET, readApplication } from '../../argocd/application.ts';
import { claimOn } from '../../argocd/argocd.ts';
import { trackedMetadataOf } from '../../argocd/exposure.ts';
import { allOwners, keyOf, objectKeyOf, type CachedObject, type ObjectKey } from '../../model/cached-object.ts';
import { groupBy } from '../../model/group-by.ts';
import { isRecord, valuesAt, type FieldPath, type KubeObject } from '../../model/object.ts';
import { afterSync } from '../after-sync.ts';
import type { ClusterView } from '../cluster-view.ts';
import { ANY_OBJECT, type Effect } from '../effects.ts';
import { DEPLOYED, GENERATED, PRUNING, SET_POLICY, stringAt, TEMPLATE } from '../fields.ts';
import type { Applied, DeletionRule, Handlers, Run } from '../run.ts';

/** Argo CD drops some empty fields when it writes its own kinds, and adds others. The rest is put in a fixed order. */
function withoutEmptyFields(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(withoutEmptyFields) : undefined;
  if (!isRecord(value)) return value || undefined;
  const fields = Object.keys(value)
    .sort()
    .map((field) => [field, field === 'enabled' ? value[field] : withoutEmptyFields(value[field])])
    .filter(([, inner]) => inner !== undefined);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

function changesAny(paths: readonly FieldPath[], live: CachedObject, manifest: KubeObject): boolean {
  const read = (fields: unknown): string =>
    JSON.stringify(withoutEmptyFields(paths.map((path) => valuesAt(fields, path))));
  return read(live.fields) !== read(manifest);
}

/** The objects without an owner, by the name of an Application that they carry and that does not exist. */
function unclaimedIn(cluster: ClusterView): ReadonlyMap<string | undefined, readonly CachedObject[]> {
  return cluster.memoized(unclaimedIn, () => {
    const anyApplication = { ...cluster.contents.argocd, applications: undefined, labelsInUse: undefined };
    const unclaimed = cluster.objects.filter(
      (entry) => !trackedMetadataOf(entry).hasOwner && !cluster.placements.claimOf(entry)?.application,
    );
    return groupBy(unclaimed, (entry) => claimOn(entry, trackedMetadataOf(entry).annotations, anyApplication)?.name);
  });
}

/** Whether the template could give the name, going by the text before its first parameter and after its last. */
function mayGive(template: string, name: string): boolean {
  if (!template.includes('{{')) return template === name;
  const [start, end] = [template.slice(0, template.indexOf('{{')), template.slice(template.lastIndexOf('}}') + 2)];
  return name.startsWith(start.trim()) && name.endsWith(end.trim());
}

/** Whether anything but `spec.template` goes into the Applications of the set. */
function hasOverrides(set: KubeObject): boolean {
  const generators = JSON.stringify(withoutEmptyFields(valuesAt(set, ['spec', 'generators'])) ?? []);
  return valuesAt(set, ['spec', 'templatePatch']).length > 0 || generators.includes('"template":');
}

class NestedApplications implements Handlers {
  constructor(private readonly run: Run) {}

  onManifest(applied: Applied): void {
    const { kindId } = applied.key;
    if (kindId === APPLICATION.id && !this.isSyncedToo(applied.key)) this.followApplication(applied);
    if (kindId === APPLICATION_SET.id) this.followSet(applied);
  }

  /** The operation gives its new manifests, so what it prunes is known. */
  private isSyncedToo(key: ObjectKey): boolean {
    return (this.run.operation.syncs ?? []).some(({ object, manifests }) => manifests && keyOf(object) === keyOf(key));
  }

  private reach({ cause, cluster, key, live }: Applied, reason: string, notes?: string[]): Effect {
    return this.run.effects.add(cause, cluster, live ?? key, { outcome: 'Kept', reason, notes });
  }

  private addUnknown(above: Effect, kindId: string, reason: string): void {
    const key = { kindId, namespace: '', name: ANY_OBJECT };
    this.run.effects.add(above, above.cluster.blank(), key, { outcome: 'Unknown', reason });
  }

  private followApplication(applied: Applied): void {
    const { live, manifest } = applied;
    // Automatic pruning that someone turned on by hand outlasts a manifest that does not mention it.
    const after = afterSync(applied).find((one) => readApplication(one).prunesAutomatically) ?? manifest;
    const next = readApplication(after);
    if (!live) return next.prunesAutomatically ? this.followNewApplication(applied) : undefined;
    if (changesAny(DEPLOYED, live, manifest)) {
      const notes = ['To see what its own next sync prunes, run impact on it with its new manifests.'];
      const effect = this.reach(applied, 'Its source or destination changes.', notes);
      if (next.prunesAutomatically)
        this.addUnknown(
          effect,
          ANY_OBJECT,
          'The Application prunes automatically, and its new manifests were not given.',
        );
    } else if (next.prunesAutomatically && changesAny(PRUNING, live, after)) {
      const effect = this.reach(applied, 'It prunes automatically under its new sync policy or project.');
      this.run.notify.onAutomaticSync(effect, next);
    }
  }

  /** Objects that an earlier Application of the name left behind, or that Helm labelled, become this one's. */
  private followNewApplication(applied: Applied): void {
    const { name, namespace } = applied.key;
    const reason = `It has the name of the new Application, which prunes it unless its manifests have it.`;
    for (const cluster of this.run.view.clusters) {
      for (const entry of [name, `${namespace}_${name}`].flatMap((one) => unclaimedIn(cluster).get(one) ?? [])) {
        const effect = this.reach(applied, 'It is new, and prunes automatically.');
        this.run.effects.add(effect, cluster, entry, { outcome: 'Unknown', by: 'Application', reason });
      }
    }
  }

  private followSet(applied: Applied): void {
    const { cluster, live, manifest } = applied;
    const [spec] = valuesAt(manifest, [...TEMPLATE, 'spec']);
    const next = readApplication({ metadata: manifest.metadata, spec });
    if (!live) return this.followNewSet(applied, next.prunesAutomatically || hasOverrides(manifest));
    const unknown = (reason: string): void =>
      this.addUnknown(
        this.reach(applied, reason),
        APPLICATION.id,
        'The ApplicationSet may delete an Application, or have one prune.',
      );
    if (changesAny(GENERATED, live, manifest)) return unknown('What it generates changes.');
    const onlyCreates = stringAt(manifest, ['spec', 'syncPolicy', 'applicationsSync']) === 'create-only';
    if (changesAny(SET_POLICY, live, manifest) && !onlyCreates)
      return unknown('What it may do to its Applications changes.');
    const pruning = PRUNING.map((path) => [...TEMPLATE, ...path]);
    if (!changesAny(pruning, live, manifest)) return;
    const reason = 'The sync policy or project in its template changes.';
    if (hasOverrides(manifest) || JSON.stringify(valuesAt(spec, ['syncPolicy'])).includes('{{')) return unknown(reason);
    if (!next.prunesAutomatically) return;
    const generated = cluster.having('owner', objectKeyOf(live)).filter(({ kind }) => kind.id === APPLICATION.id);
    if (generated.length === 0 && cluster.whyUnread({ ...applied.key, kindId: APPLICATION.id })) return unknown(reason);
    for (const application of generated.filter((one) => !this.isSyncedToo(objectKeyOf(one)))) {
      const kept = { outcome: 'Kept', reason: 'It prunes automatically under the new template.' } as const;
      this.run.notify.onAutomaticSync(
        this.run.effects.add(this.reach(applied, reason), cluster, application, kept),
        next,
      );
    }
  }

  /** A set takes over an Application that has a name which it generates, and so do its Applications with objects. */
  private followNewSet(applied: Applied, mayPrune: boolean): void {
    const { cluster, key, manifest } = applied;
    const template = hasOverrides(manifest) ? '{{}}' : (stringAt(manifest, [...TEMPLATE, 'metadata', 'name']) ?? '');
    const applications = (cluster.byKind.get(APPLICATION.id) ?? []).filter(
      (one) =>
        one.namespace === key.namespace && allOwners(one).length === 0 && keyOf(one) !== keyOf(applied.cause.key),
    );
    const carried = this.run.view.clusters.flatMap((one) => [...unclaimedIn(one).keys()].flatMap((name) => name ?? []));
    const taken = [...applications.map(({ name }) => name), ...carried].find((name) => mayGive(template, name));
    if (!mayPrune || taken === undefined) return;
    const reason = `It may generate an Application named ${taken}, which would prune the objects that have that name.`;
    this.addUnknown(this.reach(applied, 'It is new.'), ANY_OBJECT, reason);
  }
}

export const nestedApplications: DeletionRule = (run) => new NestedApplications(run);
