/** What the viewer has chosen in the Family view, and how an address spells it. */
import type { Filter, Folding } from './layout.ts';
import { OCCASIONS } from './marks.ts';
import { HEALTHS, OUTCOMES } from './worst.ts';

export interface Choices extends Filter {
  readonly query: string;
  /** The key of the selected member. */
  readonly selected?: string;
  readonly browsing: Folding;
  /** A search or a filter shows all that it finds, so it has a folding of its own, and the other comes back after it. */
  readonly searching: Folding;
}

/** Proxies refuse an address of more than 8 KB, so it holds only the first choice, which may be for all, and the latest. */
const MOST_FOLDS = 25;

/** Ignores a value that it does not know, since anyone can write an address. */
export function parseChoices(parameters: URLSearchParams): Choices {
  const oneOf = <T>(name: string, values: readonly T[]): T | undefined =>
    values.find((value) => value === parameters.get(name));
  const folding = (prefix: string): Folding =>
    new Map(
      [...parameters]
        .filter(([name]) => name === `${prefix}collapsed` || name === `${prefix}expanded`)
        .map(([name, key]) => [key, name.endsWith('collapsed')]),
    );
  return {
    query: parameters.get('search') ?? '',
    occasion: oneOf('preview', OCCASIONS),
    health: oneOf('health', HEALTHS),
    outcome: oneOf('outcome', OUTCOMES),
    selected: parameters.get('selected') ?? undefined,
    browsing: folding(''),
    searching: folding('found.'),
  };
}

export function formatChoices(choices: Choices): URLSearchParams {
  const { query, occasion: preview, health, outcome, selected } = choices;
  const plain = Object.entries({ search: query || undefined, preview, health, outcome, selected });
  const folds = (prefix: string, folding: Folding): string[][] =>
    [...folding]
      .filter((_, at) => at === 0 || at > folding.size - MOST_FOLDS)
      .map(([key, collapsed]) => [prefix + (collapsed ? 'collapsed' : 'expanded'), key]);
  return new URLSearchParams([
    ...plain.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])),
    ...folds('', choices.browsing),
    ...folds('found.', choices.searching),
  ]);
}
