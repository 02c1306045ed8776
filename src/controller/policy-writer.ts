/** Writes a policy's finalizer and status, each against the version last seen. */
import { isDeepStrictEqual } from 'node:util';
import { pathOf, type CallOptions, type Client } from '../kube/client.ts';
import { FINALIZER, MANAGER } from '../model/keys.ts';
import { POLICY } from '../model/kind.ts';
import type { PolicyStatus } from '../policy/schema/status.ts';
import type { PolicyObject } from '../cache/policies.ts';

export function hasFinalizer({ metadata }: PolicyObject): boolean {
  return metadata.finalizers?.includes(FINALIZER) === true;
}

function patch(
  client: Client,
  policy: PolicyObject,
  subresource: string,
  change: object,
  options?: CallOptions,
): Promise<PolicyObject> {
  const { name, resourceVersion } = policy.metadata;
  return client.transport.json({
    ...options,
    method: 'PATCH',
    path: `${pathOf(POLICY, undefined, name)}${subresource}?fieldManager=${MANAGER}`,
    contentType: 'application/json-patch+json',
    body: [
      { op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion },
      { op: 'add', ...change },
    ],
  });
}

export async function setFinalizer(
  client: Client,
  policy: PolicyObject,
  present: boolean,
  options?: CallOptions,
): Promise<PolicyObject> {
  if (hasFinalizer(policy) === present) return policy;
  const others = (policy.metadata.finalizers ?? []).filter((finalizer) => finalizer !== FINALIZER);
  return patch(
    client,
    policy,
    '',
    { path: '/metadata/finalizers', value: present ? [...others, FINALIZER] : others },
    options,
  );
}

export async function setStatus(
  client: Client,
  policy: PolicyObject,
  status: PolicyStatus,
  options?: CallOptions,
): Promise<PolicyObject> {
  if (isDeepStrictEqual(policy.status, status)) return policy;
  return patch(client, policy, '/status', { path: '/status', value: status }, options);
}
