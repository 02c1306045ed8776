/**
 * What `plan`, `explain`, `tree` and `unlink` know of Argo CD and of the controller. Unlike `doctor` they read few
 * kinds, so they look at a few of an Application's objects to learn whether it deploys to this cluster.
 */
import type { Application, ArgoCd } from '../argocd/argocd.ts';
import { settingsIn } from '../argocd/settings.ts';
import type { Store } from '../cache/store.ts';
import type { Client } from '../kube/client.ts';
import { kindIdOf } from '../model/kind.ts';
import type { SavedObject } from './files/objects.ts';
import { controllerIn, DEPLOYMENT, readControllers, type InstalledController } from './controllers.ts';
import { serversOf } from './locate.ts';
import { readArgoCd, savedArgoCd, type Installation } from './read-argocd.ts';
import { locateBySampling } from './sample.ts';

export interface Setup {
  readonly installation: Installation;
  /** What the controller sees of Argo CD. It is `installation`, unless Argo CD runs in another cluster. */
  readonly local: Installation;
  /** Argo CD's settings alone. Undefined if they could not be read, or if there is more than one Argo CD to choose. */
  readonly settings?: ArgoCd;
  readonly controllers: readonly InstalledController[];
  readonly notes: readonly string[];
  /** What to predict with for the objects in the store. @param labelKeys Used if the settings could not be read. */
  argoCdFor(store: Store, labelKeys: readonly string[], also?: Application): Promise<ArgoCd>;
}

export interface ArgoCdChoice {
  readonly argocdContext?: string;
  readonly argocdNamespace?: string;
}

function settingsOf({ settings, version, isOneOfSeveral }: Installation): ArgoCd | undefined {
  return settings && !isOneOfSeveral ? settingsIn(settings, version) : undefined;
}

/** Many users may not read Argo CD, and a prediction names its assumptions. So only one who asks for it is warned. */
function notesOn({ notes, isOneOfSeveral }: Installation, choice: ArgoCdChoice): readonly string[] {
  return isOneOfSeveral || (choice.argocdContext ?? choice.argocdNamespace) !== undefined ? notes : [];
}

export async function readSetup(client: Client, argoCdClient: Client, choice: ArgoCdChoice): Promise<Setup> {
  const [installation, local, controllers] = await Promise.all([
    readArgoCd(argoCdClient, choice.argocdNamespace),
    argoCdClient === client ? undefined : readArgoCd(client),
    readControllers(client),
  ]);
  const servers = serversOf(client.transport.server, argoCdClient.transport.server);
  return {
    installation,
    local: local ?? installation,
    settings: settingsOf(installation),
    controllers,
    notes: notesOn(installation, choice),
    argoCdFor: (store, labelKeys, also) => locateBySampling(installation, { store, labelKeys, also, servers, client }),
  };
}

/** Saved Applications are taken to deploy to the cluster that the objects were saved from. */
export function savedSetup(objects: readonly SavedObject[], choice: ArgoCdChoice): Setup {
  const installation = savedArgoCd(objects, choice.argocdNamespace);
  return {
    installation,
    local: installation,
    settings: settingsOf(installation),
    controllers: objects.flatMap((object) => (kindIdOf(object) === DEPLOYMENT.id && controllerIn(object)) || []),
    notes: notesOn(installation, choice),
    argoCdFor: (store, labelKeys) => locateBySampling(installation, { store, labelKeys, servers: [] }),
  };
}
