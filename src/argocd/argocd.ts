/** What is known about the Argo CD that manages the cluster, and which Application it assigns an object to. */
import type { CachedObject } from '../model/cached-object.ts';
import { INSTALLATION_ID, TRACKING_ID } from '../model/keys.ts';
import type { Kind } from '../model/kind.ts';
import { own, type Dictionary } from '../model/object.ts';
import { parseTrackingId } from '../model/tracking-id.ts';

export type TrackingMethod = 'label' | 'annotation' | 'annotation+label';

/** The cluster that Argo CD itself runs in. */
export const IN_CLUSTER = { server: 'https://kubernetes.default.svc', name: 'in-cluster' } as const;

export interface Application {
  readonly namespace: string;
  readonly name: string;
  readonly project: string;
  /** Absent if the Application itself was not read. */
  readonly finalizers?: readonly string[];
  readonly destination: { readonly server?: string; readonly name?: string; readonly namespace?: string };
  readonly prunesAutomatically: boolean;
  readonly syncOptions: readonly string[];
  /** Options that would spare objects, which it has but its last sync did not. They are not among `syncOptions`. */
  readonly bypassedOptions?: readonly string[];
  /** By `keyOf`, whether Git had the object when Argo CD last compared the two. */
  readonly inGit: ReadonlyMap<string, boolean>;
  /** Its last operation has finished, and was a selective sync that someone asked for. */
  readonly staleOperation: boolean;
  /** Its health as Argo CD last reported it, such as `Healthy`. */
  readonly health?: string;
  readonly ignoredDifferences?: readonly IgnoredDifference[];
  /**
   * Whether its AppProject permits the object. Absent if the project could not be read.
   *
   * @param spec The project's spec, in place of the live one.
   */
  readonly permission?: (entry: CachedObject, spec?: object) => ProjectPermission;
}

/** It is empty if the AppProject certainly permits the object. */
export interface ProjectPermission {
  /** What the AppProject does not permit, such as "the kind Secret". */
  readonly refusal?: string;
  /** What must be true for the object to be permitted, and could not be read. */
  readonly assumes?: string;
}

/** An item of an Application's `ignoreDifferences`. */
export interface IgnoredDifference {
  readonly group?: string;
  readonly kind?: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly jsonPointers?: readonly string[];
  readonly jqPathExpressions?: readonly string[];
  readonly managedFieldsManagers?: readonly string[];
}

/** Argo CD's settings. An optional field is absent if it could not be read. */
export interface ArgoCd {
  readonly method?: TrackingMethod;
  /** The tracking label's key, or all the keys that it may have if the setting is unknown. */
  readonly labelKeys: readonly string[];
  /** '' if it has none. */
  readonly installationId?: string;
  /** The major and the minor version. */
  readonly version?: readonly [number, number];
  readonly excludes?: (kind: Kind) => boolean;
  readonly ignoredDifferences?: readonly IgnoredDifference[];
  /** By `keyOf`, the Secrets of the type service-account-token. An object's metadata does not show its type. */
  readonly tokenSecrets?: ReadonlySet<string>;
  /** The Lua that replaces the health check of Pods; '' for none. */
  readonly podCheck?: string;
  /** The Applications that deploy to this cluster, by the name that tracking metadata uses for them. */
  readonly applications?: ReadonlyMap<string, Application>;
  /** Only the Applications in Argo CD's own namespace could be read. */
  readonly ownNamespaceOnly?: boolean;
  /** `key=value` of each label by which Argo CD was seen to track an object that it applied. */
  readonly labelsInUse?: ReadonlySet<string>;
}

/** The fact that an Application tracks an object. */
export interface Claim {
  readonly name: string;
  readonly application?: Application;
  /** The label by which it is tracked. This is undefined if it is tracked by a tracking-id. */
  readonly label?: string;
  /** The assumptions behind this claim that could not be checked. */
  readonly assumes: readonly string[];
}

export function isAtLeast({ version }: ArgoCd, major: number, minor: number): boolean | undefined {
  return version && (version[0] === major ? version[1] >= minor : version[0] > major);
}

/** The method that the setting names, or else the release's default. */
export function trackingMethodOf(setting: string | undefined, version: ArgoCd['version']): TrackingMethod | undefined {
  const methods: readonly TrackingMethod[] = ['label', 'annotation', 'annotation+label'];
  return methods.find((method) => method === setting) ?? (version && (version[0] < 3 ? 'label' : 'annotation'));
}

function claimBy(label: string | undefined, name: string, argocd: ArgoCd): Claim | undefined {
  const application = argocd.applications?.get(name);
  const listed = argocd.applications !== undefined && !(argocd.ownNamespaceOnly && name.includes('_'));
  if (!name || (listed && !application)) return undefined;
  const assumes = [
    ...(argocd.method ? [] : [`Argo CD tracks by ${label ? `the label ${label}` : 'annotation'}`]),
    ...(application ? [] : [`Application ${name} exists`]),
  ];
  // Helm and many operators set the same label, so without the facts it counts only where Argo CD is seen to use it.
  if (label && assumes.length > 0 && argocd.labelsInUse?.has(`${label}=${name}`) === false) return undefined;
  return { name, application, label, assumes };
}

/** From 2.13, Argo CD ignores a tracking-id unless the installation-id beside it is its own, or neither has one. */
function ofInstallation(claim: Claim | undefined, annotations: Dictionary, argocd: ArgoCd): Claim | undefined {
  const { installationId } = argocd;
  if (!claim || (annotations[INSTALLATION_ID] ?? '') === (installationId ?? '')) return claim;
  const compares = isAtLeast(argocd, 2, 13) ?? (installationId ? true : undefined);
  if (compares && installationId !== undefined) return undefined;
  return { ...claim, assumes: [...claim.assumes, 'Argo CD does not tell it apart by its installation-id'] };
}

/** The Application that tracks the object, if any. @param annotations All of them, Kinship's included. */
export function claimOn({ labels }: CachedObject, annotations: Dictionary, argocd: ArgoCd): Claim | undefined {
  const { method, labelKeys } = argocd;
  const id = method === 'label' ? undefined : parseTrackingId(annotations[TRACKING_ID]);
  const claim = id && ofInstallation(claimBy(undefined, id.application, argocd), annotations, argocd);
  if (claim || (method && method !== 'label')) return claim;
  return labelKeys.map((key) => claimBy(key, own(labels, key) ?? '', argocd)).find(Boolean);
}
