/** Asks the API server whether the account may patch what each policy would write, before there is anything to write. */
import { Subject } from 'rxjs';
import { sleep } from '../kube/backoff.ts';
import type { Client } from '../kube/client.ts';
import { retryAfterMs } from '../kube/errors.ts';
import { NAMESPACE, type Kind } from '../model/kind.ts';
import type { Unknown } from '../model/reason.ts';
import { accessToChild, type ObjectSet, type Policy } from '../policy/policy.ts';
import { satisfies } from '../policy/selector.ts';
import type { Store } from '../cache/store.ts';
import { DENIAL_MS } from './state.ts';

/** One kind that a policy would patch, and the set of objects through which it names the kind. */
interface Need {
  readonly kind: Kind;
  readonly set: ObjectSet;
}

interface Check {
  readonly needs: readonly Need[];
  readonly stop: AbortController;
  unknown: Unknown | undefined;
}

/** A policy for a whole API group can lack hundreds of permissions, so each round of reviews stops at this many. */
const MOST_DENIALS = 5;
const ASKING: Unknown = { reason: 'Waiting', message: 'checking its permissions', transient: true };

export class PatchRights {
  /** Emits after each round of access reviews. */
  readonly changes = new Subject<void>();
  private readonly checks = new Map<Policy, Check>();

  constructor(
    private readonly client: Client,
    private readonly store: Store,
  ) {}

  /** The permissions that the policy lacks, or a transient Unknown until the first reviews are answered. */
  unknownOf(name: string): Unknown | undefined {
    return [...this.checks].find(([policy]) => policy.name === name)?.[1].unknown;
  }

  /** Call this when the store may have a new plan. It checks each policy whose spec or kinds have changed. */
  align(): void {
    const enforcing = this.store.plan.policyStates.flatMap(({ role, mode, policy }) =>
      role === 'active' && mode === 'Enforce' && policy ? [policy] : [],
    );
    const ids = (needs: readonly Need[]): string => needs.map(({ kind }) => kind.id).join();
    for (const [policy, { needs, stop }] of this.checks) {
      if (enforcing.includes(policy) && ids(needs) === ids(this.needsOf(policy))) continue;
      stop.abort();
      this.checks.delete(policy);
    }
    for (const policy of enforcing.filter((one) => !this.checks.has(one))) {
      const check = { needs: this.needsOf(policy), stop: new AbortController(), unknown: ASKING };
      this.checks.set(policy, check);
      void this.askUntilAllowed(check);
    }
  }

  /** Also forgets the answers, because a standby makes no reviews and starts again when it becomes the leader. */
  stop(): void {
    for (const { stop } of this.checks.values()) stop.abort();
    this.checks.clear();
  }

  private needsOf({ rules, parent }: Policy): Need[] {
    const needsFor = (set: ObjectSet): Need[] => this.store.plan.kindsOf(set).kinds.map((kind) => ({ kind, set }));
    return [
      ...rules.flatMap((rule) => needsFor(rule.children).filter(({ kind }) => accessToChild(rule, kind.id) !== 'read')),
      ...(parent && rules.some(({ rollUp }) => rollUp) ? needsFor(parent) : []),
    ];
  }

  /** A permission that is revoked later, or whose review fails, is found out at the next write. */
  private async askUntilAllowed(check: Check): Promise<void> {
    const { signal } = check.stop;
    const open = new Set(check.needs);
    while (!signal.aborted) {
      let pauseMs = DENIAL_MS;
      try {
        const denials = new Set<string>();
        for (const need of open) {
          const denial = await this.denialOf(need, signal);
          if (denial === undefined) open.delete(need);
          else if (denials.add(denial).size === MOST_DENIALS) break;
        }
        check.unknown = denials.size > 0 ? { reason: 'Forbidden', message: [...denials].join('; ') } : undefined;
      } catch (error) {
        if (check.unknown === ASKING) check.unknown = undefined;
        pauseMs = Math.max(pauseMs, retryAfterMs(error));
      }
      if (!signal.aborted) this.changes.next();
      if (open.size === 0) return;
      await sleep(pauseMs, signal);
    }
  }

  private async denialOf({ kind, set }: Need, signal: AbortSignal): Promise<string | undefined> {
    if (await this.mayPatch(kind, signal)) return undefined;
    const denial = `the controller's account cannot patch resource "${kind.plural}" in API group "${kind.group}"`;
    const namespaces = kind.namespaced ? await this.namespacesOf(set, signal) : undefined;
    if (!namespaces) return `${denial} at the cluster scope`;
    for (const namespace of namespaces)
      if (!(await this.mayPatch(kind, signal, namespace))) return `${denial} in the namespace "${namespace}"`;
    return undefined;
  }

  /** The namespaces in which Roles would be enough. Undefined if the set's objects can be in any. */
  private async namespacesOf(set: ObjectSet, signal: AbortSignal): Promise<readonly string[] | undefined> {
    if (set.namespaceSelector.length === 0) return this.store.options.namespaces;
    while (this.store.whyUnknown(NAMESPACE.id)?.transient && !signal.aborted) await sleep(100, signal);
    return this.store
      .entriesOf(NAMESPACE.id)
      .filter(({ labels }) => satisfies(labels, set.namespaceSelector))
      .map(({ name }) => name)
      .filter((name) => this.store.options.namespaces?.includes(name) ?? true)
      .sort();
  }

  private async mayPatch({ group, plural }: Kind, signal: AbortSignal, namespace?: string): Promise<boolean> {
    const { status } = await this.client.transport.json<{ status: { allowed: boolean } }>({
      method: 'POST',
      path: '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews',
      body: { spec: { resourceAttributes: { verb: 'patch', group, resource: plural, namespace } } },
      signal,
    });
    return status.allowed;
  }
}
