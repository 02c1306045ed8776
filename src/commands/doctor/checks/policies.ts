/** Finds a controller that is down, and policies that cannot do their work. */
import { ApiError } from '../../../kube/errors.ts';
import { misspeltKinds } from '../../../link/unserved-kinds.ts';
import { LEASE, POLICY } from '../../../model/kind.ts';
import { howToRevive, readIdleLeases } from '../../../read/leases.ts';
import { faultOfPolicy } from '../../../read/policy-faults.ts';
import type { Inspection } from '../../../read/read-inventory.ts';
import { objectName, type Finding } from '../finding.ts';

export function policyRisks({ reader, inventory }: Inspection): Finding[] {
  return reader.live.flatMap((live): Finding[] => {
    const object = objectName({ kind: POLICY, namespace: '', name: live.object.metadata.name });
    const about = { object, risk: 'PolicyNotReady', family: 'Kinship' } as const;
    const [fault, { policy }] = [faultOfPolicy(live), live.compiled];
    if (fault) {
      const message = `Its reason is ${fault.reason}, so new children may be neither linked nor protected.`;
      return [{ ...about, message, detail: fault.message, remedy: fault.remedy }];
    }
    const message = 'It names a kind in the wrong case, and so matches no object of that kind.';
    return (policy ? misspeltKinds(policy, inventory.snapshot.cache) : []).map((detail) => ({
      ...{ ...about, message, detail },
      remedy: 'Write the kind as the cluster serves it.',
    }));
  });
}

/** Without a policy there is nothing to miss, and an uninstalled controller leaves its Lease behind. */
export async function idleControllers({ reader, inventory, onSkip }: Inspection): Promise<Finding[]> {
  const idle = reader.live.length > 0 ? await readIdleLeases(reader) : [];
  if (idle instanceof ApiError) {
    // The Lease is in another namespace, which a run on one namespace need not be able to read.
    if (!inventory.namespace) onSkip(`skipped the check that the controller runs: ${idle.message}`);
    return [];
  }
  return idle.map((lease) => ({
    object: objectName({ kind: LEASE, ...lease }),
    risk: 'ControllerDown',
    message:
      "No controller holds this Lease, so new children are neither linked nor protected, whatever a policy's status says.",
    detail: lease.state,
    family: 'Kinship',
    remedy: `${howToRevive(lease)} If you have retired that controller, delete its Lease.`,
  }));
}
