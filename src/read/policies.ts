/** The policies that a command works on: its POLICY… arguments, or else the cluster's. */
import { Policies, type LivePolicy } from '../cache/policies.ts';
import { readPolicies } from './files/policies.ts';
import type { Client } from '../kube/client.ts';
import { hasCode } from '../kube/errors.ts';
import type { ClusterChoice } from '../kube/kubeconfig.ts';
import { UsageError } from '../model/errors.ts';
import { POLICY } from '../model/kind.ts';
import { describeProblem, type Policy } from '../policy/policy.ts';
import type { Cluster } from './cluster.ts';

export const NO_POLICY = 'the cluster has no LinkagePolicy: name a policy file or folder';

/** Imports the Kubernetes client only when it is needed, so that commands that work on files start faster. */
export async function withClient<T>(choice: ClusterChoice, work: (client: Client) => Promise<T>): Promise<T> {
  const client = (await import('../kube/client.ts')).Client.connect(choice);
  try {
    return await work(client);
  } finally {
    client.close();
  }
}

/** Lists all policies, including invalid ones. Returns none if the CRD is not installed. */
export async function clusterPolicies(cluster: Pick<Cluster, 'list'>): Promise<LivePolicy[]> {
  const policies = new Policies({ policySelector: [] });
  try {
    await cluster.list({ kind: POLICY }, (item) => policies.put(item));
  } catch (error) {
    if (!hasCode(error, 404)) throw error;
  }
  return policies.all;
}

export function describeInvalid({ object, compiled: { problems = [] } }: LivePolicy): string[] {
  return problems.map((problem) => `policy ${object.metadata.name}: ${describeProblem(problem)}`);
}

/** Throws a UsageError unless there is a policy and all are valid. It asks the cluster only if no path is given. */
export async function loadPolicies(paths: readonly string[], choice: ClusterChoice): Promise<Policy[]> {
  if (paths.length > 0) return readPolicies(paths);
  const live = await withClient(choice, clusterPolicies);
  if (live.length === 0) throw new UsageError(NO_POLICY);
  const problems = live.flatMap(describeInvalid);
  if (problems.length > 0) throw new UsageError(problems.join('\n'));
  return live.flatMap(({ compiled }) => compiled.policy ?? []);
}
