/** Tries policies on a snapshot with the controller's own `decide`. */
import { CacheReader } from '../../cache/reader.ts';
import { policyStateFromFile, type Snapshot } from '../../evaluator/snapshot.ts';
import type { PolicyState, PolicyResult } from '../../link/context.ts';
import { tryDecide } from '../../link/decide.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import type { Policy } from '../../policy/policy.ts';
import { compareText } from '../../model/text.ts';

/** Reads a snapshot under other policies. They must need no field that the snapshot was not loaded with. */
class DryRunReader extends CacheReader {
  constructor(
    { store }: Snapshot,
    private readonly tried: readonly PolicyState[],
  ) {
    super(store);
  }

  override get policyStates(): readonly PolicyState[] {
    return this.tried;
  }

  override policyStatesFor(): readonly PolicyState[] {
    return this.tried;
  }

  override policyState(name: string): PolicyState | undefined {
    return this.tried.find((policyState) => policyState.name === name);
  }
}

/** Returns the result that would take effect on each matched object if the policies were enforced. */
export function dryRun(policies: readonly Policy[], snapshot: Snapshot): Map<CachedObject, PolicyResult> {
  const byName = [...policies].sort((a, b) => compareText(a.name, b.name));
  const cache = new DryRunReader(
    snapshot,
    byName.map((policy) => policyStateFromFile(policy, 'Enforce')),
  );
  const kinds = policies.flatMap(({ rules }) => rules.flatMap(({ children }) => cache.kindsOf(children).kinds));
  const results = new Map<CachedObject, PolicyResult>();
  for (const id of new Set(kinds.map((kind) => kind.id))) {
    for (const entry of snapshot.store.indexer(id)?.entries() ?? []) {
      const decision = tryDecide(entry, cache);
      const [result] = decision.results;
      if (result) results.set(entry, { ...result, desired: decision.desired });
    }
  }
  return results;
}
