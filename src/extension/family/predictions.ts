/** Asks the project's model what Argo CD itself does with a resource, filling in what the page could not read. */
import { readApplication } from '../../argocd/application.ts';
import { trackingMethodOf, type ArgoCd } from '../../argocd/argocd.ts';
import { HOOK } from '../../argocd/exposure.ts';
import { Predictor, type Prediction } from '../../argocd/prediction.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { CHILD_ANNOTATIONS, INSTALLATION_ID, SYNC_OPTIONS, TRACKING_ID } from '../../model/keys.ts';
import { defineKind } from '../../model/kind.ts';
import type { Given } from './given.ts';
import { instanceLabelsOf, type TreeResource } from './resources.ts';

/** Each gap is filled once with what deletes the most, and once with what deletes the least. */
export type Guess = 'worst' | 'best';

/** Only the newer one heeds an Application's own `Prune=false` and `Delete=false`. */
const GUESSED_VERSIONS = { worst: [2, 0], best: [3, 4] } as const;

/** The name by which tracking metadata refers to the Application. */
function instanceNameOf({ application, settings }: Given): string {
  const {
    name,
    namespace,
    controllerNamespace = settings?.controllerNamespace ?? namespace,
  } = readApplication(application);
  return namespace === controllerNamespace ? name : `${namespace}_${name}`;
}

function argoCdOf(given: Given, name: string, guess: Guess): ArgoCd {
  const { application, settings } = given;
  const [, major, minor] = /^v?(\d+)\.(\d+)/.exec(given.version ?? '') ?? [];
  const version = major ? ([Number(major), Number(minor)] as const) : GUESSED_VERSIONS[guess];
  return {
    method: trackingMethodOf(settings?.trackingMethod, settings ? version : GUESSED_VERSIONS[guess]),
    labelKeys: instanceLabelsOf(given),
    installationId: settings?.installationID,
    version,
    applications: new Map([[name, readApplication(application)]]),
  };
}

/** Returns a function that predicts for a resource as if it had no owner. */
export function predictorFor(given: Given, guess: Guess): (resource: TreeResource) => Prediction {
  const application = instanceNameOf(given);
  const argocd = argoCdOf(given, application, guess);
  const predictor = new Predictor(argocd);
  const trackingLabels = Object.fromEntries(argocd.labelKeys.map((key) => [key, application]));
  return ({ node: { group = '', version = '', kind = '', uid = '' }, namespace, name, live, isHook, gitOrigin }) => {
    const guessed = {
      [TRACKING_ID]: `${application}:${group}/${kind}:${namespace}/${name}`,
      [INSTALLATION_ID]: argocd.installationId ?? '',
      ...(isHook && { [HOOK]: 'Sync' }),
      ...(guess === 'best' && { [SYNC_OPTIONS]: CHILD_ANNOTATIONS[SYNC_OPTIONS] }),
    };
    const entry: CachedObject = {
      kind: defineKind({ group, version, kind, plural: '', namespaced: namespace !== '' }),
      namespace,
      name,
      uid,
      resourceVersion: '',
      generation: undefined,
      deleting: false,
      // This counts only where Argo CD has not compared the object with Git, which may have lost it since.
      gitOrigin: guess === 'best' && gitOrigin !== 'No' ? 'Yes' : 'No',
      labels: live && given.settings ? (live.metadata.labels ?? {}) : trackingLabels,
      annotations: live ? (live.metadata.annotations ?? {}) : guessed,
      owners: [],
      ownerUnclaimed: false,
      managed: undefined,
      fields: undefined,
    };
    return predictor.of(entry);
  };
}
