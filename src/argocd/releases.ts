/** What each release of Argo CD can draw and ignore. docs/install.md says the same for users. */
import { isAtLeast, type ArgoCd } from './argocd.ts';

/** The first release, as major and minor version, that has each feature. */
const FIRST_RELEASE = {
  /** Earlier releases read `ignore-healthcheck` only from the manifest in Git. */
  ignoresHealthOfLiveObject: [3, 2],
  /** Earlier releases show such a child neither in the tree nor among the orphans. */
  drawsUnderClusterScopedOwner: [3, 3],
  /** Earlier releases need a Lua check to honour `ignore-restart-policy`. */
  ignoresRestartPolicy: [3, 6],
} as const;

export type ArgoCdFeature = keyof typeof FIRST_RELEASE;

/** Undefined if the release is not known. */
export function hasFeature(argocd: ArgoCd, feature: ArgoCdFeature): boolean | undefined {
  const [major, minor] = FIRST_RELEASE[feature];
  return isAtLeast(argocd, major, minor);
}

export function firstReleaseWith(feature: ArgoCdFeature): string {
  return FIRST_RELEASE[feature].join('.');
}

/** Whether the release can draw an object under a cluster-scoped owner. Every release can if the object is one too. */
export function drawsUnderClusterScoped(
  argocd: ArgoCd,
  { namespace }: { readonly namespace: string },
): boolean | undefined {
  return namespace === '' || hasFeature(argocd, 'drawsUnderClusterScopedOwner');
}
