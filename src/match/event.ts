import type { CachedObject } from '../model/cached-object.ts';
import { EVENT, type Kind } from '../model/kind.ts';
import type { FieldPath } from '../model/object.ts';
import type { MatcherOf } from '../policy/policy.ts';
import { chooseClaimant, hasKind, whyUnknownIn } from './membership.ts';
import type { MatchResult, Pointer, MatchInput } from './result.ts';
import { fitsKind, pointerFrom } from './pointer.ts';

/** The Events that some matcher's pattern fits. They are stored apart from any that a policy selects as objects. */
export const MENTIONS: Kind = { ...EVENT, id: 'Event (mentions)' };
export const MENTION_FIELDS: readonly FieldPath[] = [
  ['reason'],
  ['message'],
  ...['apiVersion', 'kind', 'namespace', 'name', 'uid'].map((field) => ['involvedObject', field]),
];

/** The API server keeps the Events of cluster-scoped objects here. */
const CLUSTER_EVENTS = ['default', 'kube-system'];

/** The children that an Event's message names. */
export function mentionedIn(
  { reason, pattern }: MatcherOf<'event'>,
  event: Readonly<Record<string, unknown>> | undefined,
): Pointer[] {
  if (typeof event?.message !== 'string' || (reason !== undefined && event.reason !== reason)) return [];
  const hasNamespace = 'namespace' in pattern.namedGroups();
  const mentioned: Pointer[] = [];
  for (const found = pattern.matcher(event.message); found.find();) {
    const name = found.group('name');
    if (name) mentioned.push({ name, namespace: (hasNamespace && found.group('namespace')) || undefined });
  }
  return mentioned;
}

/** Anyone who can write an Event can name any subject, so it counts only in its subject's namespace and with its UID. */
function subjectOf(event: CachedObject, { parents, view }: MatchInput): CachedObject[] {
  const subject = pointerFrom(event.fields?.involvedObject);
  if (!subject?.kind) return [];
  return view
    .kindsOf(parents)
    .kinds.filter((kind) => fitsKind(subject, kind))
    .flatMap((kind) => {
      const atHome = kind.namespaced ? subject.namespace === event.namespace : CLUSTER_EVENTS.includes(event.namespace);
      const parent = atHome ? view.get(kind.id, kind.namespaced ? event.namespace : '', subject.name) : undefined;
      return parent && parent.uid === subject.uid ? [parent] : [];
    });
}

/** The parent of a link that was made from an Event, which may have expired since. A link with no record counts too. */
function remembered({ child: { managed }, parents, view }: MatchInput): CachedObject | undefined {
  const uid = managed?.eventUid ?? (managed?.policy === undefined ? managed?.references[0]?.uid : undefined);
  if (!uid || !managed?.parent || !hasKind(parents, managed.parent.kindId, view)) return undefined;
  const parent = view.get(managed.parent.kindId, managed.parent.namespace, managed.parent.name);
  return parent?.uid === uid ? parent : undefined;
}

export function matchEvent(matcher: MatcherOf<'event'>, input: MatchInput): MatchResult | undefined {
  const { child, parents, view } = input;
  const unknown =
    view.whyUnknown(MENTIONS.id, child.namespace || undefined) ?? whyUnknownIn(parents, view, child.namespace);
  if (unknown) return { type: 'unknown', unknown };
  const subjects = view.mentions(matcher, child).flatMap((event) => subjectOf(event, input));
  const earlier = remembered(input);
  const lasting = earlier && !subjects.includes(earlier) ? chooseClaimant([earlier], input) : undefined;
  const result = lasting ?? chooseClaimant(subjects, input);
  return result?.type === 'found' ? { ...result, fromEvent: true } : result;
}
