/** Finds the objects that one Application tracks today, and that the change gives to another. */
import type { ClusterView } from '../../../deletion/cluster-view.ts';
import { keyOf, type CachedObject } from '../../../model/cached-object.ts';
import type { Manifest } from '../../../render/manifests.ts';
import type { SetChange } from '../../../render/result.ts';
import { namespacedName } from '../../../render/spec.ts';
import { isOrdinary, keyOfManifest } from './placed.ts';
import type { SyncStep } from './steps.ts';
import type { ChangedView } from './view.ts';

export interface Move {
  readonly cluster: ClusterView;
  readonly entry: CachedObject;
  readonly manifest: Manifest;
  /** The tracking name of the Application that has it today. */
  readonly from: string;
  /** Who takes it over, such as `Application argocd/shop`. */
  readonly to: string;
  /** It is taken over with no manual sync. */
  readonly isAutomatic: boolean;
}

export function movesIn(view: ChangedView, syncs: readonly SyncStep[], sets: readonly SetChange[]): Move[] {
  const takers = [
    ...syncs
      .filter(({ doubt }) => !doubt)
      .map(({ application, sync, automation }) => ({
        name: view.trackingNameOf(application),
        cluster: view.destinationOf(application),
        manifests: sync.manifests ?? [],
        to: `Application ${namespacedName(application)}`,
        isAutomatic: automation !== 'Nothing',
      })),
    ...sets.map(({ key, generation }) => ({
      name: undefined,
      cluster: view.hub,
      manifests: generation.outcome === 'Generated' ? generation.applications : [],
      to: `ApplicationSet ${key}`,
      isAutomatic: true,
    })),
  ];
  const moves = takers.flatMap(({ name, cluster, manifests, to, isAutomatic }) =>
    manifests.filter(isOrdinary).flatMap((manifest) => {
      const entry = cluster?.get(cluster.scoped(keyOfManifest(manifest)));
      const from = entry && cluster?.placements.claimOf(entry)?.name;
      return cluster && entry && from && from !== name ? [{ cluster, entry, manifest, from, to, isAutomatic }] : [];
    }),
  );
  // Two Applications may go on sharing an object.
  const kept = new Set(
    takers.flatMap(({ name, cluster, manifests }) =>
      cluster && moves.length > 0
        ? manifests.filter(isOrdinary).map((one) => `${name} ${keyOf(cluster.scoped(keyOfManifest(one)))}`)
        : [],
    ),
  );
  return moves.filter(({ from, entry }) => !kept.has(`${from} ${keyOf(entry)}`));
}
