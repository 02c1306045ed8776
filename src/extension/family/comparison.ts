/** All that the page knows of Git and of the cluster comes from Argo CD's last comparison of the two. */
import { keyOf } from '../../model/cached-object.ts';
import { keyOfRef, type ApplicationObject, type Given, type Sources } from './given.ts';

/** Argo CD compares every three minutes by default. After this many, its controller may be down, and its tree old too. */
const TRUSTED_MINUTES = 15;
const FAILURES = ['ComparisonError', 'InvalidSpecError', 'UnknownError'];

/** The revision that was compared, or that of each source, with commits abbreviated. */
export function revisionOf({ status }: ApplicationObject): string {
  const { revision = 'unknown', revisions = [revision] } = status?.sync ?? {};
  return revisions.map((one) => one.replace(/^([\da-f]{7})[\da-f]{33,}$/, '$1')).join(', ');
}

export function minutesSinceComparison({ status }: ApplicationObject, now: number): number {
  return Math.max(0, Math.floor((now - Date.parse(status?.reconciledAt ?? '')) / 60_000));
}

export function isOutdated(application: ApplicationObject, now: number): boolean {
  return minutesSinceComparison(application, now) >= TRUSTED_MINUTES;
}

function sourcesOf({ source, sources }: Sources = {}): string | undefined {
  return JSON.stringify(sources?.length ? sources : source);
}

function changedSince(compared: Sources = {}, spec: Sources = {}): 'source' | 'destination' | undefined {
  if (sourcesOf(spec) && sourcesOf(spec) !== sourcesOf(compared)) return 'source';
  const { destination } = compared;
  return destination && destination.namespace !== spec.destination?.namespace ? 'destination' : undefined;
}

/** Why the comparison proves nothing, if it does not. */
export function whyUnproved({ application: { spec, status }, tree, outdated }: Given): string | undefined {
  const failure = status?.conditions?.find(({ type = '' }) => FAILURES.includes(type));
  if (failure) return `Argo CD could not compare the Application with Git (${failure.message}).`;
  if (!status?.reconciledAt || !['Synced', 'OutOfSync'].includes(status.sync?.status ?? ''))
    return 'Argo CD has not compared the Application with Git.';
  const changed = changedSince(status.sync?.comparedTo, spec);
  if (changed) return `The Application's ${changed} has changed since Argo CD compared it with Git.`;
  if (outdated) return `Argo CD's last comparison with Git is more than ${TRUSTED_MINUTES} minutes old.`;
  const drawn = new Set(tree.nodes?.map((node) => keyOf(keyOfRef(node))));
  const absent = status.resources?.find(
    (one) => (one.requiresPruning ?? one.status === 'Synced') && !one.hook && !drawn.has(keyOf(keyOfRef(one))),
  );
  return absent && `The Application lists ${absent.kind} ${absent.name}, which Argo CD's tree does not have.`;
}
