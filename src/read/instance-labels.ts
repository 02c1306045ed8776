/** Chooses the `--instance-labels` with which a command makes the controller's decisions. */
import { hasInstanceLabel } from '../argocd/exposure.ts';
import { unionOf } from '../argocd/tracking-labels.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { UsageError } from '../model/errors.ts';
import { DEFAULT_INSTANCE_LABELS } from '../model/keys.ts';
import { compareInstanceLabels, describeInstanceLabels, describeTracking, rightInstanceLabels } from './controllers.ts';
import type { Reader } from './reader.ts';

export interface LabelChoice {
  readonly instanceLabels: readonly string[];
  /** A warning if the controller may use other labels than Argo CD does, and one of these objects has such a label. */
  notesOn(objects: readonly CachedObject[]): string[];
}

interface Known extends Pick<Reader, 'settings' | 'controllers'> {
  readonly local: Pick<Reader['local'], 'followedLabels' | 'hasUnreadSettings'>;
}

/** Shards that differ give the labels of all of them. */
function labelsOfControllers({ controllers, local }: Known): string[] | undefined {
  const known = controllers.flatMap(({ instanceLabels }) =>
    instanceLabels === undefined ? [] : [instanceLabels === 'argocd-cm' ? local.followedLabels : instanceLabels],
  );
  return known.length > 0 ? unionOf(...known) : undefined;
}

function noteIfAnyHas(keys: readonly string[], note: string): LabelChoice['notesOn'] {
  return (objects) => (objects.some((object) => hasInstanceLabel(object, keys)) ? [note] : []);
}

/**
 * The flag comes first, and then what the installed controller uses. With no controller it is what one would find in
 * this cluster, or else the value that fits an Argo CD in another.
 */
export function labelsForPlanning(flag: readonly string[] | undefined, known: Known): LabelChoice {
  const { settings, local } = known;
  const [given, right] = [flag ?? labelsOfControllers(known), settings && rightInstanceLabels(settings)];
  if (!settings || !right)
    return { instanceLabels: given ?? unionOf(local.followedLabels, settings?.labelKeys ?? []), notesOn: () => [] };
  const { missing, surplus } = compareInstanceLabels(given ?? local.followedLabels, right);
  const [tracking, value] = [describeTracking(settings), describeInstanceLabels(right)];
  const note = given
    ? `this is for ${flag ? '' : "the controller's "}${describeInstanceLabels(given)}, but ${tracking}: the right value is ${value}`
    : `this is for ${value}, because ${tracking}: run the controller with the same value`;
  return { instanceLabels: given ?? right, notesOn: noteIfAnyHas([...missing, ...surplus], note) };
}

/**
 * Argo CD's settings can only add a label here. A second Argo CD, in a cluster that was not read, may track by one that
 * this one does not, so only the flag or the controller's own value takes protection away.
 */
export function labelsForUnlinking(flag: readonly string[] | undefined, known: Known): LabelChoice {
  const { settings, controllers, local } = known;
  if (!flag && local.hasUnreadSettings && controllers.some(({ instanceLabels }) => instanceLabels === 'argocd-cm'))
    throw new UsageError(
      "the controller follows Argo CD's settings, which could not be read, so it is not known which children need their protection: give --instance-labels",
    );
  const right = settings && rightInstanceLabels(settings);
  const given = flag ?? labelsOfControllers(known) ?? unionOf(DEFAULT_INSTANCE_LABELS, local.followedLabels);
  const instanceLabels = unionOf(given, right ?? settings?.labelKeys ?? []);
  if (!settings || !right) return { instanceLabels, notesOn: () => [] };
  const { surplus } = compareInstanceLabels(instanceLabels, right);
  const note = `objects with the label ${surplus.join()} keep their protection, although ${describeTracking(settings)}: if no other Argo CD deploys here, add ${describeInstanceLabels(right)}`;
  return { instanceLabels, notesOn: noteIfAnyHas(surplus, note) };
}
