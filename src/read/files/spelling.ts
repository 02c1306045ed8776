/** Suggests what a user probably meant by a misspelt name. */
import { distance } from 'fastest-levenshtein';
import type { Catalog } from '../../model/catalog.ts';
import { kindId, type Kind } from '../../model/kind.ts';
import { parseKindName } from '../../policy/kinds.ts';

function sorted(word: string): string {
  return [...word].sort().join('');
}

/** Finds the most similar candidate, if one is close. Swapped letters count as one typo, and case is ignored. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > 400) return undefined;
  const typed = word.toLowerCase();
  let best: string | undefined;
  let least = Math.max(1, Math.min(3, Math.floor(word.length / 3))) + 1;
  for (const candidate of candidates) {
    const meant = candidate.toLowerCase();
    const edits = distance(typed, meant);
    const typos = edits === 2 && sorted(typed) === sorted(meant) ? 1 : edits;
    if (typos < least) [best, least] = [candidate, typos];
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
 * Finds the kinds that kubectl would accept the text for: a kind, plural or short name in any case, optionally with a
 * group, its prefix, or a version and a group. The core group wins over others, and a full name over a short one.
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

/** Finds the kind whose name differs from the text only by a typo. */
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
