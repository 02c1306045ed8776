/** Evidence in an Event about a parent that tells of a child's creation. */
import { pointerFrom } from '../../match/pointer.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import type { KubeObject } from '../../model/object.ts';
import { mentionsKind, WEIGHT, type ByName, type Evidence } from './evidence.ts';

const NAME = '[a-z0-9](?:[-a-z0-9.]*[a-z0-9])?';
const MADE = /\b(?:creat|provision|generat)(?:ed|ing)\b|Created/i;
const LONGEST = 200;

/** The text as a pattern, in which whatever differs from one Event to the next stands for any name. */
function wording(text: string, { name, namespace }: CachedObject): string {
  const varies = (word: string): boolean => word.includes(name) || word === namespace || /\d/.test(word);
  return text.replace(/\w(?:[\w.-]*\w)?|[\\^$.*+?()[\]{}|]/g, (token) =>
    /^\w/.test(token) && varies(token) ? '[\\w.-]+' : token.replace(/[^\w-]/g, '\\$&'),
  );
}

export function eventEvidence(event: KubeObject, parents: ByName, children: ByName): Evidence[] {
  const { reason, message, involvedObject, metadata } = event;
  const subject = pointerFrom(involvedObject);
  if (!subject || typeof reason !== 'string' || typeof message !== 'string') return [];
  const parent = parents.in(subject.namespace ?? '', subject.name).find(({ uid }) => uid === subject.uid);
  if (!parent || (parent.namespace && parent.namespace !== metadata.namespace)) return [];
  if (!MADE.test(`${reason} ${message}`)) return [];

  return [...message.slice(0, LONGEST).matchAll(new RegExp(`(?<![\\w.-])${NAME}(?![\\w/-])`, 'g'))].flatMap(
    ({ 0: name, index }) => {
      const found = children.seenFrom(parent, name);
      const meant = found.filter((child) => mentionsKind(`${reason} ${message.slice(0, index)}`, child));
      const after = /^\W*[A-Za-z]*/.exec(message.slice(index + name.length))?.[0] ?? '';
      const pattern = `^${wording(message.slice(0, index), parent)}(?P<name>${NAME})${wording(after, parent)}`;
      const only = found.length === 1 && name !== parent.name;
      return (meant.length > 0 || !only ? meant : found).map((child) => ({
        child,
        parent,
        weight: WEIGHT.reported,
        matcher: { event: { ...(reason && { reason }), pattern } },
        description: `an Event of the ${parent.kind.kind}, with the reason "${reason}", names it`,
      }));
    },
  );
}
