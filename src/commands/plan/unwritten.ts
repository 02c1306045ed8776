/** Says why a change that Kinship has decided on is not on the object, and what to do about it. */
import { ApiError } from '../../kube/errors.ts';
import { howToRevive, readIdleLeases } from '../../read/leases.ts';
import { faultOfPolicy } from '../../read/policy-faults.ts';
import type { Reader } from '../../read/reader.ts';
import type { PlannedObject } from './plan.ts';

function byPolicy(name: string | undefined, audit: boolean, { given, live }: Reader): string[] {
  if (given.some((policy) => policy.name === name))
    return [`Policy ${name} was read from your arguments, and only the cluster's own policies write. Apply it.`];
  const policy = live.find(({ object }) => object.metadata.name === name);
  const fault = policy && faultOfPolicy(policy);
  return [
    ...(audit ? [`Policy ${name} is in Audit, which writes nothing. Set \`mode: Enforce\`.`] : []),
    ...(fault ? [`Policy ${name} is not Ready (${fault.reason}): ${fault.message}`, fault.remedy] : []),
    ...(policy && !policy.object.status && !audit
      ? [`No controller has reported on policy ${name}. Check that one runs, and that it selects the policy.`]
      : []),
  ];
}

/** A sentence for each controller that is down. Many users may not read Leases, and get none. */
export async function outagesOf(reader: Reader): Promise<string[]> {
  const idle = reader.live.length > 0 ? await readIdleLeases(reader) : [];
  return (idle instanceof ApiError ? [] : idle).map(
    (lease) => `The controller is down: Lease ${lease.namespace}/${lease.name} ${lease.state}. ${howToRevive(lease)}`,
  );
}

export function whyUnwritten({ decision, audit }: PlannedObject, outages: readonly string[], reader: Reader): string[] {
  const causes = [...byPolicy(decision.policy, audit, reader), ...outages];
  return causes.length > 0
    ? causes
    : ['The controller has not got to it yet. If this lasts, check that it runs, and read its log.'];
}
