/** Settles each policy's status and finalizer. Nothing else writes a policy. */
import { hasCode, retryAfterMs } from '../../kube/errors.ts';
import { sleep } from '../../kube/backoff.ts';
import { hasKind } from '../../match/membership.ts';
import { keyOf } from '../../model/cached-object.ts';
import { messageOf } from '../../model/errors.ts';
import type { Unknown } from '../../model/reason.ts';
import { MOST_NAMED, type Report } from '../../policy/schema/status.ts';
import { countByReason, countByRule, type ChildCounter } from '../../evaluator/counts.ts';
import type { Context } from '../context.ts';
import { describeLosses } from './edits.ts';
import { ownReport, type LivePolicy, type PolicyObject } from '../../cache/policies.ts';
import { hasFinalizer, setFinalizer, setStatus } from '../../cluster/policy-writer.ts';
import { unknownsOf, readinessOf, withAdvice } from './readiness.ts';
import { DECIDING, lastReadiness, statusFor, type Readiness } from './status.ts';

/** Counts change with every link of a backlog. */
const INTERVAL_MS = 1000;
const WRITING: Readiness = { reason: 'Waiting', message: 'writing the changes of this generation' };

export class StatusUpdater {
  private timer: NodeJS.Timeout | undefined;
  private lastRound = -Infinity;
  /** By policy: the write under way, which the next one waits for. */
  private readonly turns = new Map<string, Promise<unknown>>();
  private readonly reporting = new Set<string>();

  constructor(private readonly context: Context) {}

  /** Has every status looked at shortly. */
  schedule(): void {
    this.timer ??= setTimeout(
      () => this.round(),
      Math.max(20, this.lastRound + INTERVAL_MS - performance.now()),
    ).unref();
  }

  /** Whether the policy would still find a link on this kind after a crash, and cannot be deleted without withdrawing it. */
  hasRecorded(name: string, kindId: string): boolean {
    const object = this.context.policies.get(name)?.object;
    if (!object || object.metadata.deletionTimestamp) return true;
    const { namespaces } = this.context.options;
    const report = ownReport(object.status, { namespaces });
    return (
      hasFinalizer(object) &&
      (!namespaces || report !== object.status) &&
      report.writtenKinds?.includes(kindId) === true
    );
  }

  /** To be awaited before the policy's first write to a kind. */
  record(name: string, kindId: string): Promise<void> {
    return this.inTurn(name, (policy) =>
      this.hasRecorded(name, kindId) ? Promise.resolve() : this.write(policy, kindId),
    );
  }

  /** Writes now what a restart must not forget. */
  flush(name: string): Promise<void> {
    return this.inTurn(name, (policy) => this.write(policy));
  }

  /** Ready only once the writes of the policy's generation are done. After that, new children do not change it. */
  readiness(policy: LivePolicy): Readiness {
    const { evaluator, cache, backlog, options } = this.context;
    const { object } = policy;
    const { name, generation } = object.metadata;
    const readiness = readinessOf(policy, evaluator.counters.ofPolicy(name), cache, this.obstacle(name));
    const isWriting = readiness.reason === 'Ready' || readiness.reason === 'Withdrawing';
    const failure = isWriting ? backlog.persistentFailure(object) : undefined;
    if (failure !== undefined || readiness.reason !== 'Ready') {
      backlog.reset(name);
      if (failure === undefined) return readiness;
      return {
        reason: readiness.reason === 'Ready' ? 'WriteFailed' : readiness.reason,
        message: withAdvice([failure]),
      };
    }
    const last = lastReadiness(object.status, options.namespaces);
    // Release 0.1, which did not count by rule, reported Ready before its writes were done.
    const wasReady =
      last?.reason === 'Ready' && last.observedGeneration === generation && ownReport(object.status, options).rules;
    if (wasReady) return readiness;
    if (!this.isSettled(name)) return DECIDING;
    return backlog.isDone(object) ? readiness : WRITING;
  }

  private round(): void {
    this.timer = undefined;
    this.lastRound = performance.now();
    const { leaderElector, policyWatch, policies, log } = this.context;
    if (!leaderElector.leading || !policyWatch.trusted || !this.context.configured) return;
    // A failure becomes persistent by lasting, which no event announces.
    if (this.context.backlog.hasFailures) this.schedule();
    for (const { mine, object } of policies.all) {
      const { name } = object.metadata;
      if (this.reporting.has(name) || (mine && !this.isSettled(name) && !policyWatch.uninstalling)) this.schedule();
      else if (mine) {
        this.reporting.add(name);
        void this.flush(name)
          .catch(async (error: unknown) => {
            if (!hasCode(error, 404, 409))
              log.warn('cannot write the status', { policy: name, error: messageOf(error) });
            await sleep(hasCode(error, 404, 409) ? 0 : retryAfterMs(error) || 2000, leaderElector.signal);
            this.schedule();
          })
          .finally(() => this.reporting.delete(name));
      }
    }
  }

  /** Half-made counts would rewrite every status at every restart. */
  private isSettled(name: string): boolean {
    const { evaluator, cache, policyWatch } = this.context;
    const unknowns = [this.obstacle(name), ...unknownsOf(name, cache)];
    return policyWatch.trusted && evaluator.idle && !unknowns.some((unknown) => unknown?.brief);
  }

  /** What keeps the controller from writing for this policy, whatever its children are. */
  private obstacle(name: string): Unknown | undefined {
    return this.context.anchor.unknown ?? this.context.patchRights.unknownOf(name);
  }

  private inTurn(name: string, act: (policy: LivePolicy) => Promise<void>): Promise<void> {
    const turn = (this.turns.get(name) ?? Promise.resolve()).then(() => {
      const policy = this.context.policies.get(name);
      return policy?.mine ? act(policy) : undefined;
    });
    const ended: Promise<unknown> = turn
      .catch(() => undefined)
      .then(() => this.turns.get(name) === ended && this.turns.delete(name));
    this.turns.set(name, ended);
    return turn;
  }

  /** Whether every object of the kind has been looked at, and none is waiting for a write that may concern the policy. */
  private isQuiet(name: string, kindId: string): boolean {
    const { evaluator, cache, expectations } = this.context;
    const due = ({ policy, kindId: id, pending }: ChildCounter): boolean =>
      pending && id === kindId && (policy === name || !cache.policyState(policy));
    return (
      this.isSettled(name) &&
      !cache.whyUnknown(kindId) &&
      !evaluator.counters.all().some(due) &&
      !expectations.includesKind(kindId)
    );
  }

  private reportOf({ object, compiled: { policy } }: LivePolicy, newKind?: string): Report {
    const { evaluator, cache, memory, options } = this.context;
    const { name, deletionTimestamp } = object.metadata;
    const before = ownReport(object.status, options);
    const counters = evaluator.counters.ofPolicy(name);
    const marked = counters.filter((counter) => counter.marked).map(({ kindId }) => kindId);
    const selected = (id: string): boolean =>
      policy?.rules.some((rule) => hasKind(rule.children, id, cache) || rule.rollUp) ?? true;
    const opaque = cache.policyState(name)?.role === 'opaque';
    const kept = (before.writtenKinds ?? []).filter(
      (id) => opaque || (!deletionTimestamp && selected(id)) || !this.isQuiet(name, id),
    );
    const settled = this.isSettled(name);
    // An invalid edit changes no link, so the next edit is compared with the counts from before it.
    const counted = settled && policy && !opaque;
    return {
      counts: settled ? countByReason(counters) : before.counts,
      rules: counted ? countByRule(policy, counters) : before.rules,
      keptAnchors: counted ? this.keptAnchors(counters) : before.keptAnchors,
      writtenKinds: [...new Set([...kept, ...(deletionTimestamp ? [] : marked), ...(newKind ? [newKind] : [])])].sort(),
      contests: memory.contests.report(name, Date.now()),
      gates: policy ? memory.gates.report(policy) : before.gates,
    };
  }

  private keptAnchors(counters: readonly ChildCounter[]): Report['keptAnchors'] {
    const keeping = counters.filter(({ keepsAnchor }) => keepsAnchor);
    if (keeping.length === 0) return undefined;
    const keys = this.context.evaluator.countedIn(keeping).map(keyOf);
    return { count: keys.length, children: keys.sort().slice(0, MOST_NAMED) };
  }

  private announceLosses(policy: PolicyObject): void {
    const { edits, events, metrics } = this.context;
    const news = edits.takeLosses(policy);
    if (!news) return;
    metrics.linksWithdrawn.inc({ policy: policy.metadata.name }, news.added);
    events.warn(policy, 'LinksWithdrawn', describeLosses(policy.metadata.generation, news.losses));
  }

  private async write(policy: LivePolicy, newKind?: string): Promise<void> {
    const { client, leaderElector, policyWatch, events, options, evaluator } = this.context;
    const call = { ...leaderElector.guard(), urgent: true };
    const report = this.reportOf(policy, newKind);
    const readiness = this.readiness(policy);
    const settled = this.isSettled(policy.object.metadata.name);
    let object: PolicyObject = policy.object;
    const { name, deletionTimestamp, generation } = object.metadata;
    const done = deletionTimestamp !== undefined && (policyWatch.uninstalling || report.writtenKinds?.length === 0);

    // This comes before the status, whose new counts would hide the edit from a controller that restarts.
    if (settled) this.announceLosses(object);
    if (!deletionTimestamp && (object.spec?.mode !== 'Audit' || report.writtenKinds?.length))
      object = await setFinalizer(client, object, true, call);
    const status = statusFor(
      object,
      done ? undefined : report,
      settled ? readiness : undefined,
      options.namespaces,
      new Date(),
    );
    if (done && (policyWatch.uninstalling || !status.writtenKinds))
      return void (await setFinalizer(client, object, false, call));
    // Through JSON, so that what is absent compares as absent.
    const wanted = JSON.parse(JSON.stringify(status)) as typeof status;
    if (object.metadata.generation === generation) object = await setStatus(client, object, wanted, call);
    if (settled) events.compare(policy.object, options, report, readiness, evaluator.counters.ofPolicy(name));
    if (object !== policy.object) policyWatch.accept(object);
  }
}
