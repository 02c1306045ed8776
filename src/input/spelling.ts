/** What a user probably meant. */
import { distance } from 'fastest-levenshtein';
import type { Catalog } from '../model/catalog.ts';
import { kindId, type Kind } from '../model/kind.ts';
import { parseKindName } from '../policy/kinds.ts';

function sorted(word: string): string {
  return [...word].sort().join('');
}

/** Letters in the wrong order count as one slip, and case as none. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > 400) return undefined;
  const typed = word.toLowerCase();
  let [best, least]: [string | undefined, number] = [
    undefined,
    Math.max(1, Math.min(3, Math.floor(word.length / 3))) + 1,
  ];
  for (const candidate of candidates) {
    const meant = candidate.toLowerCase();
    const edits = distance(typed, meant);
    const slips = edits === 2 && sorted(typed) === sorted(meant) ? 1 : edits;
    if (slips < least) [best, least] = [candidate, slips];
  }
  return best;
}

export function didYouMean(meant: string | undefined): string {
  return meant === undefined ? '' : `; did you mean ${meant}?`;
}

function namesOf({ kind, plural }: Kind): string[] {
  return [kind.toLowerCase(), plural];
}

/**
 * The kinds that kubectl would take the text for: a kind, plural or short name in any case, with a group or the start
 * of one, or with a version and a group. The core group comes before any other, and a full name before a short one.
 */
export function kindsSpelled(text: string, catalog: Catalog): Kind[] {
  const { kind: name, version, group } = parseKindName(text.toLowerCase().replace(/\.$/, ''));
  const served = catalog.kinds.filter((kind) => (version ? kind.version === version : kind.preferred));
  const byName = served.filter((kind) => namesOf(kind).includes(name));
  const byShortName = served.filter((kind) => kind.shortNames.includes(name));
  const choices = [byName, byShortName].flatMap((kinds) => [
    kinds.filter((kind) => kind.group === (group ?? '')),
    kinds.filter((kind) => kind.group.startsWith(group ?? '')),
  ]);
  return choices.find((kinds) => kinds.length > 0) ?? [];
}

/** The kind whose name is a slip away. */
export function closestKind(text: string, catalog: Catalog): Kind | undefined {
  const { kind: name, group } = parseKindName(text);
  const spellings = new Map<string, Kind>();
  for (const kind of catalog.watchable()) {
    for (const one of namesOf(kind)) {
      const spelling = group ? kindId(one, kind.group) : one;
      if (!spellings.has(spelling) || !kind.group) spellings.set(spelling, kind);
    }
  }
  return spellings.get(closest(kindId(name, group ?? ''), spellings.keys()) ?? '');
}
