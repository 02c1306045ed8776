/** Reports an operator that the cluster has gained, and whose shipped policy is not installed. */
import type { LivePolicy } from '../../cache/policies.ts';
import type { Operator } from '../../infer/inventory.ts';
import type { Catalog } from '../../model/catalog.ts';
import { upgradeCommand, type HelmRelease } from '../../read/chart-release.ts';
import { packagePath } from '../../read/files/shipped.ts';
import { isInstalled, readOperators, servedPolicies } from '../../read/operators.ts';
import type { EventRecorder } from './events.ts';

/** An operator's CRDs come one by one, and its policy may come in the same sync. */
const SETTLE_MS = 3000;
/** The API server drops an Event after an hour. */
const REPEAT_MS = 30 * 60_000;

export class NewOperators {
  private readonly operators: readonly Operator[] = readOperators(packagePath('data/operators.yaml'));
  /** The policies that were left out on purpose, as far as can be told: their operators were there at the start. */
  private declined: readonly string[] | undefined;
  private readonly timers = new Map<string, NodeJS.Timeout>();

  /** @param release Given if Helm installed the chart with `policies: auto`, which leaves out no policy on purpose. */
  constructor(
    private readonly events: Pick<EventRecorder, 'warn'>,
    private readonly release: HelmRelease | undefined,
  ) {}

  /** Call this when the kinds, the policies or the leader may have changed. */
  align(catalog: Catalog, policies: readonly LivePolicy[], leading: boolean): void {
    const policyNames = policies.map(({ object }) => object.metadata.name);
    const served = servedPolicies(this.operators, catalog);
    const declined = (this.declined ??= this.release ? [] : served);
    const missing = leading ? served.filter((one) => !declined.includes(one) && !isInstalled(one, policyNames)) : [];
    for (const [policy, timer] of this.timers) {
      if (missing.includes(policy)) continue;
      clearTimeout(timer);
      this.timers.delete(policy);
    }
    for (const policy of missing) if (!this.timers.has(policy)) this.reportAfter(SETTLE_MS, policy);
  }

  stop(): void {
    for (const timer of this.timers.values()) clearTimeout(timer);
  }

  private reportAfter(delayMs: number, policy: string): void {
    const report = (): void => {
      this.events.warn({ metadata: { name: policy } }, 'PolicyNotInstalled', this.describe(policy));
      this.reportAfter(REPEAT_MS, policy);
    };
    this.timers.set(policy, setTimeout(report, delayMs).unref());
  }

  private describe(policy: string): string {
    const operator = this.operators.find((one) => one.policy === policy)?.name ?? policy;
    const remedy = this.release
      ? `Run: ${upgradeCommand(this.release).join(' ')}`
      : `With the chart, have ${policy} or auto in the value \`policies\`, and upgrade or sync. Without it, run: kinship generate bundle ${policy} | kubectl apply -f -`;
    return `the cluster serves the kinds of ${operator}, and the shipped policy ${policy} is not installed. ${remedy}`;
  }
}
