/** Finds evidence in a parent's Events that report the creation of a child. */
import { pointerFrom } from '../../match/pointer.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import type { KubeObject } from '../../model/object.ts';
import { mentionsKind, WEIGHT, type ByName, type Evidence } from './evidence.ts';

const NAME = '[a-z0-9](?:[-a-z0-9.]*[a-z0-9])?';
const CREATED = /\b(?:creat|provision|generat)(?:ed|ing)\b|Created/i;
const MAX_MESSAGE_LENGTH = 200;

/** Turns the text into a regular expression in which words that vary between Events match any name. */
function asPattern(text: string, { name, namespace }: CachedObject): string {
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
  if (!CREATED.test(`${reason} ${message}`)) return [];

  return [...message.slice(0, MAX_MESSAGE_LENGTH).matchAll(new RegExp(`(?<![\\w.-])${NAME}(?![\\w/-])`, 'g'))].flatMap(
    ({ 0: name, index }) => {
      const found = children.seenFrom(parent, name);
      const meant = found.filter((child) => mentionsKind(`${reason} ${message.slice(0, index)}`, child));
      const after = /^\W*[A-Za-z]*/.exec(message.slice(index + name.length))?.[0] ?? '';
      const pattern = `^${asPattern(message.slice(0, index), parent)}(?P<name>${NAME})${asPattern(after, parent)}`;
      const only = found.length === 1 && name !== parent.name;
      return (meant.length > 0 || !only ? meant : found).map((child): Evidence => ({
        child,
        parent,
        weight: WEIGHT.reported,
        place: 'event',
        matcher: { event: { ...(reason && { reason }), pattern } },
        description: `an Event of the ${parent.kind.kind}, with the reason "${reason}", names it`,
      }));
    },
  );
}
