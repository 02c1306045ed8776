/** What a policy reports about a write that never lands. */
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { Policies } from '../../src/cache/policies.ts';
import { Contention } from '../../src/controller/contention.ts';
import { DriftDetector } from '../../src/controller/drift.ts';
import { Expectations } from '../../src/controller/expectations.ts';
import { Preflight } from '../../src/controller/preflight.ts';
import { Reconciler } from '../../src/controller/reconciler.ts';
import { ControllerState } from '../../src/controller/state.ts';
import { Backlog } from '../../src/controller/status/backlog.ts';
import { Reporter } from '../../src/controller/status/reporter.ts';
import { WriteFailures } from '../../src/controller/write-failures.ts';
import { Writer } from '../../src/controller/writer.ts';
import { Evaluator } from '../../src/evaluator/evaluator.ts';
import { policy, rule, type Obj } from '../support/objects.ts';
import { BY_LABEL, childOf, DB, db, snapshotOf } from '../support/decisions.ts';

beforeEach(() => void jest.useFakeTimers({ doNotFake: ['queueMicrotask'] }));
afterEach(() => void jest.useRealTimers());

const KEY = { kindId: 'ConfigMap', namespace: 'a', name: 'child' };

function controllerOf(...objects: Obj[]) {
  const document = policy('p', DB, [rule('ConfigMap', BY_LABEL)]);
  const { store, cache } = snapshotOf([document], [db('one'), ...objects]);
  const [evaluator, state, policies] = [
    new Evaluator(cache),
    new ControllerState(),
    new Policies({ policySelector: [] }),
  ];
  evaluator.resync();
  evaluator.work(() => undefined);
  const backlog = new Backlog(cache, evaluator, new Expectations(store), state.failures);
  const healthy: any = { trusted: true, unknownOf: () => undefined };
  const reporter = new Reporter(cache, evaluator, state, backlog, healthy, healthy, healthy);
  return { store, cache, evaluator, state, policies, backlog, reporter, live: policies.put(document) };
}

test('a write that the last check refuses is logged once, and named in the status', async () => {
  const { store, cache, evaluator, state, policies, backlog, reporter, live } = controllerOf(childOf('one'));
  // This stands for a bug in `decide`: the patch names an owner that does not exist.
  const { decision } = evaluator.evaluate(store.get('ConfigMap', 'a', 'child')!)!;
  const ownerReferences = [{ apiVersion: 'example.com/v1', kind: 'Db', name: 'one', uid: 'dead' }];
  evaluator.current = () => ({ decision: { ...decision, patch: { ...decision.patch!, ownerReferences } } });
  const others: any = {
    hasRecorded: () => true,
    unsafeWritesRefused: { inc: jest.fn() },
    error: jest.fn(),
  };
  const [expectations, drifts] = [new Expectations(store), new DriftDetector(store)];
  const reconciler = new Reconciler(
    cache,
    evaluator,
    new Preflight(others, others, cache, policies, expectations, others),
    new Contention(policies, state, drifts, others, others, others),
    new Writer(others, others, expectations, drifts, state, others, others),
  );
  for (let attempt = 0; attempt < 2; attempt++) {
    await expect(
      backlog.track(
        KEY,
        reconciler.reconcile(KEY, 0, () => true),
        () => undefined,
      ),
    ).rejects.toThrow();
    jest.advanceTimersByTime(3000);
  }
  expect(others.error).toHaveBeenCalledTimes(1);
  expect(reporter.readiness(live)).toEqual({
    reason: 'WriteFailed',
    message: expect.stringMatching(/a\/child.*UID dead/),
  });
});

test('only the third conflict in a row is a failure', async () => {
  const { backlog, reporter, live } = controllerOf(childOf('one'));
  const reasons = [];
  for (let attempt = 0; attempt < 3; attempt++) {
    await backlog.track(KEY, Promise.resolve({ afterMs: 10, conflict: 'not found' }), () => undefined);
    jest.advanceTimersByTime(60_000);
    reasons.push(reporter.readiness(live).reason);
  }
  expect(reasons).toEqual(['Waiting', 'Waiting', 'WriteFailed']);
});

test('asking for the readiness, as a scrape does, never advances it', () => {
  const { reporter, live } = controllerOf();
  expect([1, 2, 3, 4].map(() => reporter.readiness(live).reason)).toEqual(Array(4).fill('Waiting'));
  reporter.advance(live);
  expect(reporter.readiness(live).reason).toBe('Ready');
});

test('a refusal that is repeated lasts longer each time, up to five minutes', () => {
  const entry = controllerOf(childOf('one')).store.get('ConfigMap', 'a', 'child')!;
  const failures = new WriteFailures();
  const seconds = Array.from({ length: 10 }, () => {
    const start = Date.now();
    failures.noteRefusal(entry);
    expect(failures.refusesAnnotations(entry)).toBe(true);
    jest.runOnlyPendingTimers();
    expect(failures.refusesAnnotations(entry)).toBe(false);
    return (Date.now() - start) / 1000;
  });
  expect(seconds[0]).toBeLessThanOrEqual(10);
  expect(seconds.at(-1)).toBeGreaterThanOrEqual(149);
  expect(Math.max(...seconds)).toBeLessThanOrEqual(300);
});

test('a health verdict that keeps being removed is renewed ever more slowly, and at once again after a quiet spell', () => {
  const parent = controllerOf().store.get('Db.example.com', 'a', 'one')!;
  const failures = new WriteFailures();
  const waits = Array.from(
    { length: 16 },
    () => (failures.noteRepair(parent, 0), failures.repairWaitMs(parent, 0) / 1000),
  );
  expect(waits).toEqual([0, 0, 0, 2, 4, 8, 16, 32, 64, 128, 256, 512, 600, 600, 600, 600]);
  failures.noteRepair(parent, 3_600_000);
  expect(failures.repairWaitMs(parent, 3_600_000)).toBe(0);
});

test('a rejection lasts for one version of an object, and a refusal of annotations until the object is gone', () => {
  const entry = controllerOf(childOf('one')).store.get('ConfigMap', 'a', 'child')!;
  const failures = new WriteFailures();
  const remembered = () => [failures.rejection(entry)?.message, failures.refusesAnnotations(entry)];
  failures.noteRejection(entry, 'frozen');
  failures.noteRefusal(entry);
  expect(remembered()).toEqual(['frozen', true]);
  failures.forget(entry, entry);
  expect(remembered()).toEqual([undefined, true]);
  failures.forget(entry, undefined);
  expect([...remembered(), jest.getTimerCount()]).toEqual([undefined, false, 0]);
});
