/** The checks of what a child's tracking metadata does to a whole Application. */
import { APPLICATION } from '../../../argocd/application.ts';
import type { Application } from '../../../argocd/argocd.ts';
import { hasIgnoredHook } from '../../../argocd/hooks.ts';
import { trackedMetadataOf } from '../../../argocd/exposure.ts';
import type { Inspection } from '../../../read/read-inventory.ts';
import type { ApplicationState } from '../../../read/read-argocd.ts';
import { keyOf, objectKeyOf } from '../../../model/cached-object.ts';
import { groupBy } from '../../../model/group-by.ts';
import { SYNC_OPTIONS, TRACKING_ID } from '../../../model/keys.ts';
import { trackingIdNames } from '../../../model/tracking-id.ts';
import { MOST_CHILDREN, objectName, type Finding } from '../finding.ts';
import type { Subject } from '../subject.ts';

interface KnownApplication extends ApplicationState {
  readonly trackingName: string;
  readonly application: Application;
}

/** Argo CD never counts such an object as one to prune. */
function hasAnothersId({ entry, prediction: { claim } }: Subject): boolean {
  const id = trackedMetadataOf(entry).annotations[TRACKING_ID];
  return claim?.label === undefined && !trackingIdNames(id, objectKeyOf(entry));
}

function holdsOffAllowEmpty(subject: Subject): boolean {
  const { entry, prediction } = subject;
  const prunes = prediction.claim?.application?.prunesAutomatically === true;
  return prunes && !entry.deleting && !prediction.inGit && hasAnothersId(subject);
}

/** Argo CD counts such an object as one to prune unless it has a manifest for it. */
function mayHideManifest(subject: Subject): boolean {
  const { entry } = subject;
  return !entry.deleting && hasIgnoredHook(trackedMetadataOf(entry).annotations) && !hasAnothersId(subject);
}

function mayHoldUpDeletion({ entry }: Subject): boolean {
  return entry.deleting && entry.managed?.annotations[TRACKING_ID] !== undefined;
}

export function mayAffectApplication(subject: Subject): boolean {
  const checks = [holdsOffAllowEmpty, mayHideManifest, mayHoldUpDeletion];
  return subject.prediction.drawn === 'top' && checks.some((check) => check(subject));
}

/** What would let the controller change the link that the child has. */
function howToUnfreeze({ entry, inventory }: Subject): string {
  const name = entry.managed?.policy;
  const policy = name ? `policy ${name}` : 'its policy';
  return inventory.snapshot.cache.policyState(name ?? '')?.mode === 'Audit'
    ? `Kinship changes nothing while ${policy} is in Audit: set \`mode: Enforce\`.`
    : `Check that Kinship runs and that ${policy} is Ready, or withdraw its links with \`kinship unlink\`.`;
}

function emptySyncAllowed(
  { trackingName, application, allowsEmpty }: KnownApplication,
  children: readonly Subject[],
): Finding[] {
  const remedyOf = (child: Subject): string =>
    child.entry.managed?.annotations[TRACKING_ID] === undefined
      ? `Have the operator stop copying ${TRACKING_ID}, and remove the copies. Otherwise give what must not be lost \`${SYNC_OPTIONS}: Prune=false\` in Git.`
      : `An earlier release of Kinship wrote these links, and they must move to the present form. ${howToUnfreeze(child)}`;
  const causes = groupBy(allowsEmpty ? [] : children.filter(holdsOffAllowEmpty), remedyOf);
  return [...causes].map(([remedy, alike]) => ({
    object: objectName({ ...application, kind: APPLICATION }),
    risk: 'EmptySyncAllowed',
    message:
      "It tracks an object that has another object's tracking-id, so `allowEmpty: false` has no effect: a commit that renders nothing prunes everything.",
    family: 'Argo CD',
    application: trackingName,
    children: alike.slice(0, MOST_CHILDREN).map(({ entry }) => objectName(entry)),
    remedy,
    assumes: alike[0].prediction.assumes.length > 0 ? alike[0].prediction.assumes : undefined,
  }));
}

function deletionWaits({ deleting }: KnownApplication, children: readonly Subject[]): Finding[] {
  const message =
    'It is terminating and still has the tracking-id that Kinship lent it, so the deletion of its Application waits for it.';
  return children
    .filter((child) => deleting && mayHoldUpDeletion(child))
    .map((child) =>
      child.finding('DeletionWaits', message, {
        remedy: `Remove its annotation ${TRACKING_ID}, or have Kinship do so. ${howToUnfreeze(child)}`,
      }),
    );
}

/** The manifest may be in another Application than the one that tracks the child. */
function manifestsWait(
  { trackingName, wantedHooks }: KnownApplication,
  byKey: ReadonlyMap<string, Subject>,
): Finding[] {
  const message =
    "Git now has a manifest for it, but Kinship's ignored hook keeps that from starting an automatic sync.";
  const remedy = 'Sync the Application by hand. That applies the manifest, and Kinship then withdraws its link.';
  return wantedHooks
    .flatMap((key) => byKey.get(key) ?? [])
    .map((child) => ({ ...child.finding('ManifestWaits', message, { remedy }), application: trackingName }));
}

/** @param children Those that `mayAffectApplication`. */
export function applicationRisks(children: readonly Subject[], { inventory, reader }: Inspection): Finding[] {
  const states = [...(inventory.predictor.argocd.applications ?? [])].flatMap(([trackingName, application]) => {
    const state = reader.installation.states.get(`${application.namespace}/${application.name}`);
    return state ? { ...state, trackingName, application } : [];
  });
  const tracked = groupBy(children, ({ prediction }) => prediction.claim?.name);
  const hooked = new Map(children.filter(mayHideManifest).map((child) => [keyOf(child.entry), child]));
  return states.flatMap((state) => {
    const own = tracked.get(state.trackingName) ?? [];
    return [...emptySyncAllowed(state, own), ...deletionWaits(state, own), ...manifestsWait(state, hooked)];
  });
}
