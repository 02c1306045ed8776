/** What an inventory is evaluated with: the cluster's policies, and those that Kinship ships. */
import { readFileSync } from 'node:fs';
import { loadAll } from 'js-yaml';
import { policyStateOf } from '../cache/policies.ts';
import { WatchPlan } from '../cache/watch-plan.ts';
import { policyStateFromFile } from '../evaluator/snapshot.ts';
import { readPolicies } from './files/policies.ts';
import { shippedFiles } from './files/shipped.ts';
import type { PolicyState } from '../link/context.ts';
import type { Catalog } from '../model/catalog.ts';
import { resolveKinds } from '../policy/kinds.ts';
import type { Reader } from './reader.ts';
import type { PolicyDocument } from '../policy/schema/schema.ts';

function readsSecrets(policyState: PolicyState, catalog: Catalog): boolean {
  return new WatchPlan([policyState], catalog).projections.get('Secret')?.metadataOnly === false;
}

function isServed({ parent }: Pick<PolicyDocument['spec'], 'parent'>, catalog: Catalog): boolean {
  return !parent || resolveKinds(parent, catalog).kinds.length > 0;
}

/** A test checks the shipped files. Compiling them all would take a tenth of the time of `doctor` on a large cluster. */
function hasServedPolicy(file: string, catalog: Catalog): boolean {
  return (loadAll(readFileSync(file, 'utf8')) as PolicyDocument[]).some(({ spec }) => isServed(spec, catalog));
}

/** Loads only the policies whose parent kinds the cluster serves. The others would have objects read for nothing. */
export async function shippedPolicyStates(
  catalog: Catalog,
  installed: ReadonlySet<string>,
): Promise<Map<PolicyState, string>> {
  const policyStates = new Map<PolicyState, string>();
  for (const [name, file] of shippedFiles()) {
    if (!hasServedPolicy(file, catalog)) continue;
    for (const policy of await readPolicies([file])) {
      const applies = isServed(policy.document.spec, catalog);
      const policyState = policyStateFromFile(policy, 'Audit');
      if (applies && !installed.has(policy.name) && !readsSecrets(policyState, catalog))
        policyStates.set(policyState, name);
    }
  }
  return policyStates;
}

/** If listing policies is refused, that is reported with the other skipped kinds. */
export function installedPolicyStates({ live, catalog }: Reader, notes: string[]): PolicyState[] {
  return live.map((one): PolicyState => {
    const policyState = policyStateOf(one, {});
    if (!readsSecrets(policyState, catalog)) return policyState;
    notes.push(`skipped policy ${policyState.name}: it reads more of a Secret than its metadata`);
    return { ...policyState, role: 'opaque', policy: undefined };
  });
}
