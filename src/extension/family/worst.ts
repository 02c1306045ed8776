/** The worst health and outcome among several members, for a filter and for a collapsed parent. */
import type { Member } from './family.ts';
import { OCCASIONS, type MarkOutcome, type Occasion } from './marks.ts';

/** The worst comes first. Argo CD ranks Unknown below Degraded, but that would hide a child that is known to fail. */
export const HEALTHS = ['Degraded', 'Unknown', 'Missing', 'Progressing', 'Suspended', 'Healthy'] as const;
export const OUTCOMES: readonly MarkOutcome[] = ['deleted', 'unknown', 'kept'];

export interface WorstMark {
  readonly outcome: MarkOutcome;
  readonly occasion: Occasion;
}

export function worstHealthOf(members: readonly Member[]): string | undefined {
  return HEALTHS.find((status) => members.some(({ health }) => health?.status === status));
}

/** Without a previewed occasion, both count. */
export function worstMarkOf(members: readonly Member[], previewed?: Occasion): WorstMark | undefined {
  const occasions = previewed ? [previewed] : OCCASIONS;
  for (const outcome of OUTCOMES) {
    const occasion = occasions.find((one) => members.some(({ marks }) => marks?.[one].outcome === outcome));
    if (occasion) return { outcome, occasion };
  }
  return undefined;
}

export function descendantsOf({ children }: Member): Member[] {
  const all = [...children];
  // An array's iterator also visits what is added on the way.
  for (const member of all) for (const child of member.children) all.push(child);
  return all;
}
