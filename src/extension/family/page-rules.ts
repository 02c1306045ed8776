/** Two more rules for the deletion model, which tell it what the page has read of a sync, and what it has not read. */
import { APPLICATION } from '../../argocd/application.ts';
import { STATEFUL_SET } from '../../argocd/inferred-owners.ts';
import { labelOfKey, type Effect } from '../../deletion/effects.ts';
import { STORAGE_BINDINGS } from '../../deletion/fields.ts';
import { matchersViewOf, objectsOfSet, profilesOfKind } from '../../deletion/profiles/view.ts';
import { profilesAbout } from '../../deletion/rules/operators.ts';
import { lacksProfile } from '../../deletion/rules/unprofiled.ts';
import type { DeletionRule, RenderedManifest } from '../../deletion/run.ts';
import { selects } from '../../match/membership.ts';
import { isCustom } from '../../model/builtin-kinds.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { isDataKind } from '../../model/data.ts';
import { optionsOf, SYNC_OPTIONS } from '../../model/keys.ts';
import type { Kind } from '../../model/kind.ts';
import type { KubeObject } from '../../model/object.ts';
import type { ProfileRule } from '../../policy/profile/profile.ts';
import { satisfies } from '../../policy/selector.ts';
import type { Known } from './given.ts';
import type { Guess } from './guessed-cluster.ts';
import { isHookFromGit, type TreeResource } from './resources.ts';

function isForced(object: KubeObject | undefined): boolean {
  return optionsOf(object?.metadata.annotations?.[SYNC_OPTIONS]).includes('Force=true');
}

/** What a sync applies, if that was read. Argo CD gives no manifest for a hook, so the live object stands in. */
function manifestOf({ live, isStale, isHook, isSynced, target }: TreeResource): RenderedManifest | undefined {
  if (!live || isStale) return undefined;
  return (isHook ? live : (target ?? (isSynced ? live : undefined))) as RenderedManifest | undefined;
}

/** Whether applying the manifest can do anything. Argo CD does not say whether Git still has a hook. */
function hasEffect(resource: TreeResource, manifest: KubeObject, guess: Guess): boolean {
  const { isHook, isSynced, live } = resource;
  return isHook ? guess === 'worst' && isHookFromGit(resource) : !isSynced || [manifest, live].some(isForced);
}

/** A sync also deletes by applying: it replaces objects, runs hooks again, and scales StatefulSets down. */
export function appliedManifests(resources: readonly TreeResource[], { parsed }: Known, guess: Guess): DeletionRule {
  return ({ view: { destination: cluster }, operation, effects, notify }) => ({
    start() {
      const [cause] = effects.all;
      if (!operation.syncs || !cluster || !cause) return;
      for (const resource of resources.filter(({ inGit, isHook }) => inGit ?? isHook)) {
        const [live, manifest] = [cluster.get(resource), manifestOf(resource)];
        if (manifest && hasEffect(resource, manifest, guess))
          notify.onManifest({ cause, application: parsed, cluster, key: resource, manifest, live });
        if (manifest || !live || guess === 'best') continue;
        const reason = 'It was not read, and a sync deletes a hook, or an object that it replaces by force.';
        const effect = effects.add(cause, cluster, live, { outcome: 'Unknown', reason });
        const scaled = `It goes if the sync scales ${labelOfKey(resource)} down, and that one was not read.`;
        for (const claim of resource.kindId === STATEFUL_SET ? cluster.having('inferredOwner', resource) : [])
          effects.add(effect, cluster, claim, { outcome: 'Unknown', reason: scaled });
      }
    },
  });
}

/** Whether the effect is on an Application, other than the page's own, that may take its resources with it. */
export function cascades({ key, entry, cause }: Effect): boolean {
  if (key.kindId !== APPLICATION.id || !cause) return false;
  const finalizers = (entry?.fields as KubeObject | undefined)?.metadata.finalizers ?? [];
  return !entry?.fields || finalizers.some((one) => one.includes('argocd.argoproj.io'));
}

/** The objects that may be children under the rule, although the model cannot match them. */
function unmatchable(rule: ProfileRule, { cluster, key, entry }: Effect): readonly CachedObject[] {
  const { children, matchers, spec } = rule;
  if (!children) return rule.everyInstanceOf ? cluster.objects.filter(({ kind }) => isCustom(kind)) : [];
  const isNamedUnreadably = matchers.some(
    (one) => one.type === 'parentField' && ('evaluate' in one.field || !entry?.fields),
  );
  return objectsOfSet(children, cluster).filter(({ fields, labels, namespace }) => {
    if (isNamedUnreadably) return !fields || satisfies(labels, children.selector);
    const isNear = !namespace || !key.namespace || namespace === key.namespace || spec.crossNamespace === true;
    return !fields && isNear;
  });
}

/** An object is not kept just because the page could not read what would tie it to one that goes. */
export const unreadTies: DeletionRule = ({ effects }) => {
  const done = new Set<string>();
  return {
    onRemoval(effect) {
      const { cluster, key, entry: parent } = effect;
      // Another parent in the same place would find the same objects again.
      const doubt = (what: string, find: () => readonly CachedObject[], why: string): void => {
        const place = `${what} ${key.namespace} ${!parent?.fields}`;
        if (done.has(place)) return;
        done.add(place);
        const reason = `It may go with ${labelOfKey(key)}: ${why}.`;
        for (const entry of find())
          if (entry !== parent) effects.add(effect, cluster, entry, { outcome: 'Unknown', by: 'Operator', reason });
      };
      const data = (): CachedObject[] => cluster.objects.filter(({ kind }) => isDataKind(kind));
      if (cascades(effect)) doubt('application', data, 'that one may deploy its Namespace, its CRD or its parent');
      const unread = (fits: (kind: Kind) => boolean): CachedObject[] =>
        cluster.objects.filter(({ kind, fields }) => !fields && fits(kind));
      // Only its own fields tell whether a custom resource is data.
      if (lacksProfile(effect))
        doubt('no profile', () => unread((kind) => isDataKind(kind) || isCustom(kind)), 'it was not read');
      for (const { storageKind } of STORAGE_BINDINGS.filter(({ claimKind }) => claimKind === key.kindId))
        doubt(storageKind, () => unread(({ id }) => id === storageKind), 'it was not read');
      // An unread object may be the source of any that was read and is marked as a copy.
      for (const { name, rules } of parent?.fields ? [] : profilesOfKind(cluster, key.kindId)) {
        const copies = (): CachedObject[] =>
          rules.flatMap(({ children: set, spec }) =>
            set && spec.trigger !== 'Edit'
              ? objectsOfSet(set, cluster).filter((one) => one.fields && selects(set, one, matchersViewOf(cluster)))
              : [],
          );
        doubt(name, copies, `that one was not read (profile ${name})`);
      }
      for (const { profile } of profilesAbout(effect)) {
        const why = `the page cannot tell whether it is a child (profile ${profile.name})`;
        for (const rule of profile.rules.filter(({ spec }) => spec.trigger !== 'Edit'))
          doubt(`${profile.name}/${rule.name}`, () => unmatchable(rule, effect), why);
      }
    },
  };
};
