/** Every label, annotation and name that Kinship shares with Argo CD or with its own earlier runs. */

export const TRACKING_ID = 'argocd.argoproj.io/tracking-id';
export const INSTALLATION_ID = 'argocd.argoproj.io/installation-id';
export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';
export const COMPARE_OPTIONS = 'argocd.argoproj.io/compare-options';
export const IGNORE_HEALTHCHECK = 'argocd.argoproj.io/ignore-healthcheck';
export const IGNORE_RESTART_POLICY = 'argocd.argoproj.io/ignore-restart-policy';
export const HOOK = 'argocd.argoproj.io/hook';
export const HELM_HOOK = 'helm.sh/hook';
export const RESOURCE_POLICY = 'helm.sh/resource-policy';
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

export const OWN_PREFIX = 'kinship.dev/';
/** On an annotated child: which annotations Kinship wrote, for which policy. It outlives `managedFields`. */
export const LINK_RECORD = 'kinship.dev/link';
/** On a parent: `Healthy`, `Progressing` or `Degraded`. */
export const HEALTH = 'kinship.dev/health';
export const HEALTH_MESSAGE = 'kinship.dev/health-message';
/** The parent's `metadata.generation` that the verdict is about. */
export const HEALTH_GENERATION = 'kinship.dev/health-generation';
/** `<parent's UID>/<policy>[,<policy>…][ <shards' verdicts as JSON>]`. The UID exposes a verdict that was copied. */
export const HEALTH_SOURCE = 'kinship.dev/health-source';
/** On an object whose deletion is meant. It counts only if its value is the object's own name, so a copy confirms nothing. */
export const CONFIRM_DELETION = 'kinship.dev/confirm-deletion';
/** On a Namespace: with the value `off`, the deletion guard leaves out the data in it. */
export const GUARD_LABEL = 'kinship.dev/guard';
/** On a policy: each new value makes Kinship try its Contested links again. */
export const RETRY_CONTESTED = 'kinship.dev/retry-contested';
/** Makes operators built with kopf ignore changes to every annotation under Kinship's prefix, by the source of 1.44.6. */
export const KOPF_MANAGED = 'kinship.dev/kopf-managed';

/**
 * Argo CD neither runs nor prunes nor compares a hook whose type it does not know. It also never applies a manifest that
 * has one, so the value speaks to whoever exports the object. It has no comma, which would make it a list of types.
 */
export const IGNORED_HOOK = 'Set by Kinship. Remove this annotation from a manifest or Argo CD never applies it.';
/**
 * An option that Argo CD ignores. Writing a value that is already there changes no field manager, so without this
 * nothing would show that a person has asked for the guards too.
 */
export const GUARD_MARKER = 'SetBy=kinship';
/** The options that keep a child safe and its Application Synced. */
export const GUARDS: Readonly<Record<string, string>> = {
  [SYNC_OPTIONS]: 'Prune=false,Delete=false',
  [COMPARE_OPTIONS]: 'IgnoreExtraneous',
};

/** The annotations outside its own prefix that Kinship may write on a child, each with its value if that is fixed. */
export const CHILD_ANNOTATIONS: Readonly<Record<string, string | undefined>> = {
  [TRACKING_ID]: undefined,
  [INSTALLATION_ID]: undefined,
  [SYNC_OPTIONS]: `${GUARDS[SYNC_OPTIONS]},${GUARD_MARKER}`,
  [COMPARE_OPTIONS]: `${GUARDS[COMPARE_OPTIONS]},${GUARD_MARKER}`,
  [HOOK]: IGNORED_HOOK,
  [RESOURCE_POLICY]: 'keep',
  [IGNORE_HEALTHCHECK]: 'true',
  [IGNORE_RESTART_POLICY]: 'true',
};

export const DEFAULT_INSTANCE_LABELS: readonly string[] = ['app.kubernetes.io/instance', 'argocd.argoproj.io/instance'];
export const ARGOCD_MANAGERS: readonly string[] = ['argocd-controller', 'argocd-application-controller'];

/** Where the manifests install the controller. */
export const KINSHIP_NAMESPACE = 'kinship-system';

/** A Namespace that can never be deleted. */
export const ANCHOR_NAMESPACE = 'kube-system';
export const FINALIZER = 'kinship.dev/withdraw';
/** Field managers are `kinship`, `kinship/<policy>`, and `kinship/<policy>/event` for a link made from an Event. */
export const MANAGER = 'kinship';
/** The API server gives these the fields whose writer it does not know. */
export const NO_MANAGERS: readonly string[] = ['before-first-apply', 'ancient-changes'];
/** The Events about a cluster-scoped object, such as a policy, stand in this namespace. */
export const EVENTS_NAMESPACE = 'default';
/** The ConfigMap with Argo CD's settings. */
export const SETTINGS_NAME = 'argocd-cm';
/** The label that marks Argo CD's Secrets, such as those of its clusters. */
export const SECRET_TYPE = 'argocd.argoproj.io/secret-type';
export const RELEASE_NAME = 'meta.helm.sh/release-name';
export const RELEASE_NAMESPACE = 'meta.helm.sh/release-namespace';

export function isKinshipManager(manager = ''): boolean {
  return manager === MANAGER || manager.startsWith(`${MANAGER}/`);
}

/** The two annotations that keep a child safe and its Application Synced. */
export const GUARD_KEYS: readonly string[] = Object.keys(GUARDS);
/** Every annotation by which Kinship protects a child. */
export const PROTECTING_KEYS: readonly string[] = [...GUARD_KEYS, RESOURCE_POLICY, HOOK];

/** The options in a comma-separated annotation. */
export function optionsOf(value: string | undefined): string[] {
  return value?.split(',').map((option) => option.trim()) ?? [];
}

/** Whether the option is the first of its name. From 3.4, Argo CD reads `Prune=true,Prune=false` as `Prune=true`. */
export function heeds(options: readonly string[], option: string): boolean {
  const name = option.replace(/=.*/, '=');
  return options.find((one) => (name.endsWith('=') ? one.startsWith(name) : one === name)) === option;
}

/** The options that Kinship needs under the key, and that the value lacks. The marker is not among them. */
export function missingOptions(key: string, value: string): string[] {
  return optionsOf(GUARDS[key] ?? CHILD_ANNOTATIONS[key]).filter((option) => !heeds(optionsOf(value), option));
}

/**
 * Appends the guards that the value has nowhere, and then the marker. A value that lacks none is unchanged.
 *
 * @param marked False omits the marker, as 0.1 and 0.2 did.
 */
export function withGuardsAppended(key: string, value: string, marked = true): string {
  const absent = missingOptions(key, value).filter((option) => !optionsOf(value).includes(option));
  return absent.length > 0 ? [...(value ? [value] : []), ...absent, ...(marked ? [GUARD_MARKER] : [])].join() : value;
}

/** The value with the missing options and the marker appended. Undefined if it contradicts one, as `Prune=true` does. */
export function withGuardsMerged(key: string, value: string): string | undefined {
  const missing = missingOptions(key, value);
  const nameOf = (option: string): string | undefined => option.split('=')[0];
  if (optionsOf(value).some((option) => missing.some((guard) => nameOf(guard) === nameOf(option)))) return undefined;
  return withGuardsAppended(key, value);
}
