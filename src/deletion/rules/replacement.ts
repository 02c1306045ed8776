/** A sync deletes some objects although the manifests still have them: hooks, and what it replaces by force. It also leaves some manifests out. */
import type { CachedObject } from '../../model/cached-object.ts';
import { HELM_HOOK, HOOK, optionsOf, SYNC_OPTIONS } from '../../model/keys.ts';
import { CRD, NAMESPACE } from '../../model/kind.ts';
import type { Dictionary } from '../../model/object.ts';
import type { Application } from '../../argocd/argocd.ts';
import { isHook } from '../../argocd/exposure.ts';
import { DELETE_POLICY_KEYS, hasIgnoredHook, isSkipped } from '../../argocd/hooks.ts';
import { addNote, type Consequence } from '../effects.ts';
import type { Applied, DeletionRule } from '../run.ts';
import { ORPHANING } from '../tracked.ts';

const NOT_APPLIED = `Its manifest has Kinship's annotation ${HOOK}, as when a linked child is exported into Git. Argo CD never applies such a manifest, and reports no error. Remove that annotation from it, with the tracking-id, the guards and the annotations under kinship.dev/.`;
const HOOK_TYPES = ['PreSync', 'Sync', 'PostSync', 'SyncFail', 'Skip'];
const HELM_HOOK_TYPES = new Map([
  ['pre-install', 'PreSync'],
  ['pre-upgrade', 'PreSync'],
  ['post-install', 'PostSync'],
  ['post-upgrade', 'PostSync'],
]);
const HELM_DELETE_POLICIES = new Map([
  ['before-hook-creation', 'BeforeHookCreation'],
  ['hook-succeeded', 'HookSucceeded'],
  ['hook-failed', 'HookFailed'],
]);

function phasesOf(annotations: Dictionary): string[] {
  const own = optionsOf(annotations[HOOK]).filter((type) => HOOK_TYPES.includes(type));
  return own.length > 0 ? own : optionsOf(annotations[HELM_HOOK]).flatMap((type) => HELM_HOOK_TYPES.get(type) ?? []);
}

function deletePoliciesOf(annotations: Dictionary): string[] {
  const known = [...HELM_DELETE_POLICIES.values()];
  const policies = [
    ...optionsOf(annotations[DELETE_POLICY_KEYS[0]]).filter((policy) => known.includes(policy)),
    ...optionsOf(annotations[DELETE_POLICY_KEYS[1]]).flatMap((policy) => HELM_DELETE_POLICIES.get(policy) ?? []),
  ];
  return policies.length > 0 ? policies : ['BeforeHookCreation'];
}

function runsInEverySync(annotations: Dictionary): boolean {
  return phasesOf(annotations).some((phase) => ['PreSync', 'Sync', 'PostSync'].includes(phase));
}

/** What a sync does to the live object that has a hook's name. @param annotations Those of the hook's manifest. */
function hookConsequence(annotations: Dictionary, { syncOptions }: Application): Consequence | undefined {
  const [phases, policies] = [phasesOf(annotations), deletePoliciesOf(annotations)];
  const runs = runsInEverySync(annotations);
  const policy = policies.find((one) => one === 'HookSucceeded') ?? policies.find((one) => one !== 'HookFailed');
  if (runs && policy) {
    return {
      outcome: 'Deleted',
      reason: `It is a hook with the delete policy ${policy}, which no guard stops.`,
      remedy: 'Make it an ordinary resource, and order it with a sync wave.',
      recreated: policy === 'BeforeHookCreation',
      orphans: syncOptions.includes(ORPHANING),
    };
  }
  const reason = 'It is a hook that is deleted only if the sync fails.';
  return runs || phases.includes('SyncFail') ? { outcome: 'Kept', reason } : undefined;
}

/** What applying a manifest does to the live object. It is undefined if the object is only updated. */
function forcedConsequence(
  live: CachedObject,
  annotations: Dictionary,
  { syncOptions }: Application,
): Consequence | undefined {
  const own = optionsOf(annotations[SYNC_OPTIONS]);
  const options = [...own, ...optionsOf(live.annotations[SYNC_OPTIONS])];
  if (!options.includes('Force=true') || isSkipped(annotations)) return undefined;
  const replaces = (among: readonly string[]): boolean => [...among, ...syncOptions].includes('Replace=true');
  const forced = { remedy: 'Take Force=true off the manifest and the live object.', recreated: true };
  if (!replaces(options)) {
    const reason = 'It has Force=true, so it is deleted and created again if the API server refuses the update.';
    return { ...forced, outcome: 'Unknown', reason };
  }
  // Argo CD updates these in place, because deleting one would delete all that it holds.
  if (live.kind.id === CRD.id || live.kind.id === NAMESPACE.id) return undefined;
  if (!own.includes('Force=true') || !replaces(own)) {
    const reason = 'The live object still has Replace=true and Force=true, which newer releases of Argo CD heed.';
    return { ...forced, outcome: 'Unknown', reason };
  }
  if (syncOptions.includes('ApplyOutOfSyncOnly=true')) {
    const reason = 'It has Replace=true and Force=true, so it is deleted and created again if it has changed.';
    return { ...forced, outcome: 'Unknown', reason };
  }
  return { ...forced, outcome: 'Deleted', reason: 'It has Replace=true and Force=true.' };
}

/** What a sync does to the live object if its manifest has these annotations. A hook that stays is applied as any other. */
function consequenceOf(live: CachedObject, annotations: Dictionary, application: Application): Consequence | undefined {
  if (!isHook({ annotations })) return forcedConsequence(live, annotations, application);
  const byPolicy = hookConsequence(annotations, application);
  if (byPolicy?.outcome === 'Deleted' || !runsInEverySync(annotations)) return byPolicy;
  return forcedConsequence(live, annotations, application) ?? byPolicy;
}

/** Whether Argo CD made the live object as a hook that the next sync would delete, even if nothing changed. */
function isMadeAnew(live: CachedObject, application: Application): boolean {
  const { annotations, gitOrigin } = live;
  return gitOrigin === 'Yes' && isHook(live) && consequenceOf(live, annotations, application)?.outcome === 'Deleted';
}

export const replacement: DeletionRule = ({ effects }) => {
  const ignored: Applied[] = [];
  return {
    onManifest(applied) {
      const { cause, application, cluster, live, manifest } = applied;
      const { annotations = {} } = manifest.metadata;
      if (hasIgnoredHook(annotations)) ignored.push(applied);
      if (!live) return;
      const consequence = consequenceOf(live, annotations, application);
      if (consequence) effects.add(cause, cluster, live, { ...consequence, routine: isMadeAnew(live, application) });
    },
    // Whatever else happens to these objects stays as it is. They need not exist.
    finish() {
      for (const { cause, cluster, key, live } of ignored) {
        const effect = effects.add(cause, cluster, live ?? key, {
          outcome: 'Kept',
          reason: 'The sync leaves its manifest out.',
        });
        effect.consequence = { ...effect.consequence, notApplied: true };
        addNote(effect, NOT_APPLIED);
      }
    },
  };
};
