/** The cluster's policies, compiled, and whether this controller runs each of them. */
import type { PolicyState } from '../link/context.ts';
import { messageOf } from '../model/errors.ts';
import { POLICY } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import { compilePolicy, type Compiled } from '../policy/compile.ts';
import type { PolicyStatus, Report } from '../policy/schema/status.ts';
import type { RuleSpec } from '../policy/schema/schema.ts';
import { satisfies, type Requirement } from '../policy/selector.ts';

export interface PolicyObject extends KubeObject {
  readonly spec?: { readonly mode?: string; readonly rules?: readonly RuleSpec[] };
  readonly status?: PolicyStatus;
}

export interface LivePolicy {
  readonly object: PolicyObject;
  readonly compiled: Compiled;
  /** False for another shard's. */
  readonly mine: boolean;
}

export interface Shard {
  readonly policySelector: readonly Requirement[];
  /** Sorted. Default: all. */
  readonly namespaces?: readonly string[];
}

function compileObject({ metadata: { name }, spec }: PolicyObject): Compiled {
  try {
    return compilePolicy({ apiVersion: POLICY.apiVersion, kind: POLICY.kind, metadata: { name }, spec });
  } catch (error) {
    return { problems: [{ path: ['spec'], message: `cannot be compiled: ${messageOf(error)}` }] };
  }
}

/** The part of the status that this controller wrote. A new shard starts from the sum of all. */
export function ownReport(status: PolicyStatus | undefined, { namespaces }: Pick<Shard, 'namespaces'>): Report {
  return status?.shards?.find((shard) => shard.namespaces.join() === namespaces?.join()) ?? status ?? {};
}

export function policyStateOf(
  { object, compiled: { policy }, mine }: LivePolicy,
  shard: Pick<Shard, 'namespaces'>,
): PolicyState {
  const { name, deletionTimestamp } = object.metadata;
  const role = mine && deletionTimestamp ? 'withdrawing' : mine && policy ? 'active' : 'opaque';
  const { writtenKinds = [] } = mine ? ownReport(object.status, shard) : (object.status ?? {});
  return {
    name,
    mode: object.spec?.mode === 'Audit' ? 'Audit' : 'Enforce',
    role,
    invalid: mine && role === 'opaque',
    policy: mine ? policy : undefined,
    rules: object.spec?.rules,
    writtenKinds,
  };
}

export class Policies {
  private readonly byName = new Map<string, LivePolicy>();

  constructor(readonly shard: Shard) {}

  get all(): LivePolicy[] {
    return [...this.byName.values()];
  }

  get(name: string): LivePolicy | undefined {
    return this.byName.get(name);
  }

  policyStates(): PolicyState[] {
    return this.all.map((policy) => policyStateOf(policy, this.shard));
  }

  put(object: PolicyObject): LivePolicy {
    const { name, uid, generation, labels = {} } = object.metadata;
    const known = this.byName.get(name);
    const unchanged =
      known !== undefined && known.object.metadata.uid === uid && known.object.metadata.generation === generation;
    const policy = {
      object,
      compiled: unchanged ? known.compiled : compileObject(object),
      mine: satisfies(labels, this.shard.policySelector),
    };
    this.byName.set(name, policy);
    return policy;
  }

  /** The answer to a write can overtake the watch, whose older versions must then not replace it. */
  isOutdated({ metadata }: PolicyObject): boolean {
    const known = this.byName.get(metadata.name)?.object.metadata;
    return known !== undefined && Number(metadata.resourceVersion) < Number(known.resourceVersion);
  }

  delete(name: string): void {
    this.byName.delete(name);
  }
}
