/** Tries policies on a snapshot with the controller's own `decide`. */
import { decide } from '../link/decide.ts';
import type { Standing } from '../link/knowledge.ts';
import type { Verdict } from '../link/verdict.ts';
import type { Entry } from '../model/entry.ts';
import type { Policy } from '../policy/policy.ts';
import { freshStanding, type Snapshot } from '../store/snapshot.ts';
import { World } from '../store/world.ts';

/** The snapshot's objects, under other policies than those it was filled for. They must read no further field. */
class Trial extends World {
  constructor(
    { store }: Snapshot,
    private readonly tried: readonly Standing[],
  ) {
    super(store);
  }

  override get standings(): readonly Standing[] {
    return this.tried;
  }

  override standingsFor(): readonly Standing[] {
    return this.tried;
  }

  override standing(name: string): Standing | undefined {
    return this.tried.find((standing) => standing.name === name);
  }
}

/** The winning verdict on each object for which one of the policies has any, if they were enforced. */
export function verdictsUnder(policies: readonly Policy[], snapshot: Snapshot): Map<Entry, Verdict> {
  const byName = [...policies].sort((a, b) => (a.name < b.name ? -1 : 1));
  const world = new Trial(
    snapshot,
    byName.map((policy) => freshStanding(policy, 'Enforce')),
  );
  const kinds = policies.flatMap(({ rules }) => rules.flatMap(({ children }) => world.kindsOf(children).kinds));
  const verdicts = new Map<Entry, Verdict>();
  for (const id of new Set(kinds.map((kind) => kind.id))) {
    for (const entry of snapshot.store.table(id)?.entries() ?? []) {
      const [verdict] = decide(entry, world).verdicts;
      if (verdict) verdicts.set(entry, verdict);
    }
  }
  return verdicts;
}
