/** Chooses the `--instance-labels` with which a command makes the controller's decisions. */
import { hasInstanceLabel } from '../argocd/exposure.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { DEFAULT_INSTANCE_LABELS } from '../model/keys.ts';
import { compareInstanceLabels, describeInstanceLabels, describeTracking, rightInstanceLabels } from './controllers.ts';
import type { Setup } from './setup.ts';

export interface LabelChoice {
  readonly instanceLabels: readonly string[];
  /** A warning if the controller may use other labels than Argo CD does, and one of these objects has such a label. */
  notesOn(objects: readonly CachedObject[]): string[];
}

type Known = Pick<Setup, 'settings' | 'controllers'>;

function union(...lists: (readonly string[])[]): string[] {
  return [...new Set(lists.flat())];
}

/** Shards that differ give the labels of all of them. */
function labelsOfControllers({ controllers }: Known): string[] | undefined {
  const known = controllers.flatMap(({ instanceLabels }) => (instanceLabels ? [instanceLabels] : []));
  return known.length > 0 ? union(...known) : undefined;
}

function noteIfAnyHas(keys: readonly string[], note: string): LabelChoice['notesOn'] {
  return (objects) => (objects.some((object) => hasInstanceLabel(object, keys)) ? [note] : []);
}

/** The flag comes first, then the installed controller's own value, and then the value that fits Argo CD. */
export function labelsForPlanning(flag: readonly string[] | undefined, known: Known): LabelChoice {
  const { settings } = known;
  const [given, right] = [flag ?? labelsOfControllers(known), settings && rightInstanceLabels(settings)];
  if (!settings || !right)
    return { instanceLabels: given ?? union(DEFAULT_INSTANCE_LABELS, settings?.labelKeys ?? []), notesOn: () => [] };
  const { missing, surplus } = compareInstanceLabels(given ?? DEFAULT_INSTANCE_LABELS, right);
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
  const { settings } = known;
  const right = settings && rightInstanceLabels(settings);
  const given = flag ?? labelsOfControllers(known) ?? DEFAULT_INSTANCE_LABELS;
  const instanceLabels = union(given, right ?? settings?.labelKeys ?? []);
  if (!settings || !right) return { instanceLabels, notesOn: () => [] };
  const { surplus } = compareInstanceLabels(instanceLabels, right);
  const note = `objects with the label ${surplus.join()} keep their protection, although ${describeTracking(settings)}: if no other Argo CD deploys here, add ${describeInstanceLabels(right)}`;
  return { instanceLabels, notesOn: noteIfAnyHas(surplus, note) };
}
