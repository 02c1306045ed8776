/** Chooses the labels that count as Argo CD's tracking labels when `--instance-labels` is not given. */
import { DEFAULT_INSTANCE_LABELS } from '../model/keys.ts';
import type { ArgoCd } from './argocd.ts';

export const DEFAULT_ARGOCD_NAMESPACE = 'argocd';

export interface TrackingLabels {
  /** The labels that the settings give. */
  readonly configured: readonly string[];
  /** Those, and the usual labels too if there may be an Argo CD whose settings are not known. They are sorted. */
  readonly all: readonly string[];
  /** The namespaces of the Argo CDs that have Applications, and whose settings are not known. */
  readonly unread: readonly string[];
}

export function unionOf(...lists: (readonly string[])[]): string[] {
  return [...new Set(lists.flat())].sort();
}

/** If the method depends on a version that is not known, Argo CD may track by its label. */
function labelsOf({ method = 'label', labelKeys }: ArgoCd): readonly string[] {
  return method === 'label' ? labelKeys : [];
}

/**
 * Anyone can create a ConfigMap named argocd-cm, so one counts only in a namespace that an Application names as its
 * controller's. If there are no such namespaces, each adds its label, and only the one in `argocd` can take any away.
 *
 * @param settings By namespace.
 */
export function labelsToFollow(
  settings: ReadonlyMap<string, ArgoCd>,
  controllerNamespaces: ReadonlySet<string>,
): TrackingLabels {
  const hasNone = controllerNamespaces.size === 0;
  const counted = [...settings].filter(([namespace]) => hasNone || controllerNamespaces.has(namespace));
  const configured = unionOf(...counted.map(([, argocd]) => labelsOf(argocd)));
  const unread = [...controllerNamespaces].filter((namespace) => !settings.has(namespace));
  const isComplete = hasNone ? settings.has(DEFAULT_ARGOCD_NAMESPACE) : unread.length === 0;
  return { configured, all: isComplete ? configured : unionOf(configured, DEFAULT_INSTANCE_LABELS), unread };
}
