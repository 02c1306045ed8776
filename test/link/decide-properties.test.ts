/** Random histories of objects and policies, with Kinship's writes applied between the changes. */
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { decide } from '../../src/link/decide.ts';
import { isExposed, isSafe } from '../../src/argocd/exposure.ts';
import { dangerOf, ownersReliedOn } from '../../src/link/last-check.ts';
import type { PolicyState } from '../../src/link/context.ts';
import { MENTIONS } from '../../src/match/event.ts';
import { keyOf, type CachedObject } from '../../src/model/cached-object.ts';
import { DEFAULT_INSTANCE_LABELS } from '../../src/model/keys.ts';
import { kindIdOf } from '../../src/model/kind.ts';
import { counterKeysOf } from '../../src/evaluator/evaluation.ts';
import { Evaluator } from '../../src/evaluator/evaluator.ts';
import { WatchPlan } from '../../src/cache/watch-plan.ts';
import { countByReason } from '../../src/evaluator/counts.ts';
import {
  event,
  INSTANCE,
  ownedBy,
  policy,
  rule,
  HOOK,
  KEEP,
  SYNC_OPTIONS,
  TRACKING_ID,
  type Fields,
  type Obj,
} from '../support/objects.ts';
import {
  afterDecision,
  appliedFromGit,
  patched,
  ANCHOR_UID,
  CATALOG,
  DB,
  snapshotOf,
  policyState,
  thing,
  trackedAs,
  withMeta,
} from '../support/decisions.ts';

const KINDS = [DB, 'ConfigMap', 'Pod', 'Volume.example.com'];
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
/** The id of a cluster-scoped object may have any namespace. */
const hasOwnId = ({ apiVersion, kind, metadata: { namespace = '\\w+', name, annotations } }: Obj) =>
  new RegExp(`^app:${apiVersion.replace(/\/?v1$/, '')}/${kind}:${namespace}/${name}$`).test(annotations?.[TRACKING_ID]);
const name = fc.constantFrom('x', 'y', 'x-y');
const maybe = <T>(arbitrary: fc.Arbitrary<T>) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const place = fc.record({
  id: fc.constantFrom(DB, DB, 'ConfigMap', ...KINDS),
  name,
  namespace: fc.constantFrom('a', 'a', 'a', 'b'),
});

const ruleSpec = fc
  .record({
    match: fc.subarray(
      [
        { label: { key: 'db', namespaceKey: 'ns' } },
        { name: { templates: ['{parent}', '{parent}-y'] } },
        { parentField: { path: 'spec.child' } },
        { event: { pattern: 'made (?P<name>.+)' } },
        { trackingId: {} },
      ],
      { minLength: 1, maxLength: 3 },
    ),
    link: fc.constantFrom<Fields>(
      {},
      {},
      { onParentDelete: 'Delete' },
      { link: 'Tracking' },
      { link: 'Protect' },
      { link: 'Tracking', onGuardTaken: 'Anchor' },
      { link: 'Tracking', onGuardTaken: 'Merge' },
      { link: 'Protect', onGuardTaken: 'Merge' },
    ),
    crossNamespace: fc.boolean(),
  })
  .map(({ match, link, crossNamespace }) => rule({ kinds: KINDS, where: 'true' }, match, { ...link, crossNamespace }));

const step = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.record({
      type: fc.constant('put'),
      place,
      db: maybe(name),
      ns: maybe(fc.constant('a')),
      exposed: fc.boolean(),
      child: maybe(name),
      annotations: fc.constantFrom<Fields>(
        {},
        {},
        trackedAs('x'),
        trackedAs('y'),
        {
          [SYNC_OPTIONS]: 'Validate=false',
        },
        { [SYNC_OPTIONS]: 'Prune=true' },
        { [SYNC_OPTIONS]: 'Prune=false,Delete=false' },
      ),
    }),
  },
  {
    weight: 3,
    arbitrary: fc.record({
      type: fc.constantFrom(
        'delete',
        'terminate',
        'wipe',
        'strip',
        'own',
        'tell',
        'tell',
        'reapply',
        'import',
        'overwrite',
        'commit',
        'guard',
        'hook',
        'unhook',
      ),
      place,
      child: name,
    }),
  },
  {
    weight: 2,
    arbitrary: fc.record({
      type: fc.constant('policy'),
      name: fc.constantFrom('p', 'q'),
      rules: fc.array(ruleSpec, { minLength: 1, maxLength: 2 }),
      mode: fc.constantFrom('Enforce', 'Enforce', 'Enforce', 'Audit'),
      role: fc.constantFrom('active', 'active', 'active', 'withdrawing'),
    }),
  },
);

const ANNOTATING: Fields = {
  guard: { [SYNC_OPTIONS]: 'Prune=false,Delete=false' },
  hook: { 'helm.sh/hook': 'post-delete' },
  unhook: { [HOOK]: null },
};

class History {
  readonly objects = new Map<string, Obj>();
  readonly policyStates = new Map<string, PolicyState>();
  readonly snapshot = snapshotOf([], []);
  readonly evaluator = new Evaluator(this.snapshot.cache);
  private readonly due = new Set<string>();
  private serial = 0;

  constructor(private readonly onWrite: (history: History, before: Obj, after: Obj, entry: CachedObject) => void) {
    this.snapshot.store.changes.subscribe((change) => this.evaluator.note(change));
  }

  take(change: any): void {
    if (change.type === 'policy') return this.configure(change);
    const fresh = thing(change.place.id, change.place.name, {
      namespace: change.place.namespace,
      uid: `uid-${this.serial++}`,
    });
    const old = this.objects.get(this.key(fresh));
    if (change.type === 'put') {
      const labels = JSON.parse(
        JSON.stringify({ db: change.db, ns: change.ns, [INSTANCE]: change.exposed ? 'app' : undefined }),
      );
      this.put({
        ...withMeta(old ?? withMeta(fresh, { annotations: change.annotations }), { labels }),
        spec: { child: change.child },
      });
    } else if (old && change.type === 'delete') {
      this.objects.delete(this.key(old));
      const entry = this.entry(old);
      if (entry) this.snapshot.store.remove(entry);
    } else if (old && change.type === 'tell') this.put(event('e', old, 'Made', `made ${change.child}`));
    else if (old && change.type === 'commit') this.put(appliedFromGit(old));
    else if (old && change.type in ANNOTATING)
      this.put(patched(old, { uid: '', resourceVersion: '', annotations: ANNOTATING[change.type] }, 'person'));
    else if (old) {
      const owner = thing('Secret', `s${this.serial}`, { namespace: old.metadata.namespace });
      if (change.type === 'own') this.put(owner);
      const landlord = [...(old.metadata.ownerReferences ?? []), ...ownedBy(owner).ownerReferences];
      const { annotations, labels, ownerReferences = [] } = old.metadata;
      const manifest = JSON.stringify(
        withMeta(old, { annotations: {}, labels, managedFields: undefined, ownerReferences: undefined }),
      );
      const stale = ownerReferences.map((reference: Fields) => ({ ...reference, uid: `elsewhere-${reference.uid}` }));
      const edits: Fields = {
        reapply: { annotations: { ...annotations, [LAST_APPLIED]: manifest } },
        import: {
          ownerReferences: [...ownerReferences, ...stale.filter(({ name }: Fields) => name === 'kube-system')],
        },
        overwrite: { annotations: { ...annotations, [SYNC_OPTIONS]: 'Validate=false' } },
        terminate: { deletionTimestamp: 'now' },
        wipe: { managedFields: [] },
        strip: { ownerReferences: [] },
        own: { ownerReferences: landlord },
      };
      this.put(withMeta(old, edits[change.type]));
    }
  }

  /** Applies Kinship's writes, one at a time, until none is due. */
  converge(): void {
    for (let writes = 0; ; writes++) {
      expect(writes).toBeLessThan(100);
      for (const watchSource of this.snapshot.unfilled) this.fill(watchSource);
      this.evaluator.work(({ decision }) => decision.patch && this.due.add(keyOf(decision.child)));
      const [key] = this.due;
      if (key === undefined && this.snapshot.unfilled.length === 0) return;
      this.due.delete(key!);
      const before = this.objects.get(key!);
      const entry = before && this.entry(before);
      const decision = entry && decide(entry, this.snapshot.cache);
      if (!before || !decision?.patch) continue;
      const after = afterDecision(before, decision);
      this.put(after);
      this.onWrite(this, before, after, entry!);
    }
  }

  entry(object: Obj): CachedObject | undefined {
    return this.snapshot.store.get(kindIdOf(object), object.metadata.namespace ?? '', object.metadata.name);
  }

  byUid(uid: string): Obj | undefined {
    return [...this.objects.values()].find(({ metadata }) => metadata.uid === uid);
  }

  private key(object: Obj): string {
    return `${kindIdOf(object)}/${object.metadata.namespace ?? ''}/${object.metadata.name}`;
  }

  private kindCache(object: Obj): string {
    return object.kind === 'Event' ? MENTIONS.id : kindIdOf(object);
  }

  private put(object: Obj): void {
    this.objects.set(this.key(object), object);
    this.snapshot.store.put(this.kindCache(object), object);
  }

  private fill(watchSource: any): void {
    for (const object of this.objects.values())
      if (this.kindCache(object) === watchSource.projection.kind.id) this.put(object);
    watchSource.unknown = undefined;
    this.evaluator.resync();
  }

  private configure({ name, rules, mode, role }: any): void {
    this.policyStates.set(name, policyState(policy(name, DB, rules, { mode }), { role, writtenKinds: KINDS }));
    this.snapshot.store.configure(new WatchPlan([...this.policyStates.values()], CATALOG));
    this.evaluator.resync();
  }
}

type OnWrite = ConstructorParameters<typeof History>[0];

function holds(onWrite: OnWrite, atRest: (history: History) => void): number {
  let writes = 0;
  const first = fc.record({
    type: fc.constant('policy'),
    name: fc.constant('p'),
    rules: fc.tuple(ruleSpec),
    mode: fc.constant('Enforce'),
    role: fc.constant('active'),
  });
  const property = fc.property(first, fc.array(step, { minLength: 15, maxLength: 40 }), (start, steps) => {
    const history = new History((...write) => (writes++, onWrite(...write)));
    for (const change of [start, ...steps]) {
      history.take(change);
      history.converge();
    }
    atRest(history);
  });
  fc.assert(property, {
    seed: Number(process.env.KINSHIP_TEST_SEED ?? 20261225),
    numRuns: Number(process.env.KINSHIP_TEST_RUNS ?? 150),
  });
  return writes;
}

const references = (object: Obj): Fields[] => object.metadata.ownerReferences ?? [];
const added = (before: Obj, after: Obj) =>
  references(after).filter(({ uid }) => uid !== ANCHOR_UID && !references(before).some((old) => old.uid === uid));

/** No write yields a forbidden reference, a cycle, or a tracking-id that names another object or lacks the hook. */
const isLawful: OnWrite = (history, before, after) => {
  for (const reference of added(before, after)) {
    const parent = history.byUid(reference.uid)!;
    expect(Object.keys(reference).sort()).toEqual(['apiVersion', 'kind', 'name', 'uid']);
    expect(parent.metadata.namespace).toBe(after.metadata.namespace);
    expect(parent.metadata.deletionTimestamp).toBeUndefined();
    expect(references(after).filter(({ controller }) => controller)).toEqual([]);
    const above = (object?: Obj, depth = 0): string[] =>
      object && depth < 10
        ? references(object).flatMap(({ uid }) => [uid, ...above(history.byUid(uid), depth + 1)])
        : [];
    expect(above(after)).not.toContain(after.metadata.uid);
  }
  const { annotations = {} } = after.metadata;
  if (history.entry(after)!.managed?.annotations[TRACKING_ID])
    expect([hasOwnId(after), HOOK in annotations, annotations['helm.sh/hook']]).toEqual([true, true, undefined]);
  if (before.metadata.annotations?.[KEEP]) expect(annotations[KEEP]).toBe('keep');
};

/** No write leaves a Retain reference without the anchor. */
const keepsTheAnchor: OnWrite = (history, before, after, entry) => {
  const lone = (object: Obj) =>
    references(object).filter(({ controller }, _, all) => !controller && !all.some(({ uid }) => uid === ANCHOR_UID));
  if (lone(after).every((reference) => lone(before).some(({ uid }) => uid === reference.uid))) return;
  expect(decide(entry, history.snapshot.cache).results[0]?.rule.deletes).toBe(true);
};

/** No write exposes a child, or changes someone else's value. */
const exposesNothing: OnWrite = (history, before, after, entry) => {
  const now = history.entry(after)!;
  if (entry.gitOrigin !== 'Yes' && isSafe(entry, DEFAULT_INSTANCE_LABELS))
    expect(isSafe(now, DEFAULT_INSTANCE_LABELS)).toBe(true);
  expect(isExposed(now, DEFAULT_INSTANCE_LABELS)).toBe(isExposed(entry, DEFAULT_INSTANCE_LABELS));
  for (const [key, value] of Object.entries(entry.annotations)) {
    const merges = now.managed?.merges && key === SYNC_OPTIONS;
    expect(merges ? after.metadata.annotations[key].slice(0, value.length) : after.metadata.annotations[key]).toBe(
      value,
    );
  }
  expect(references(after).filter(({ controller }) => controller)).toEqual(
    references(before).filter(({ controller }) => controller),
  );
  if (now.managed?.annotations[TRACKING_ID])
    expect(
      `${after.metadata.annotations[SYNC_OPTIONS]} ${after.metadata.annotations['helm.sh/resource-policy']}`,
    ).toMatch(/Delete=false|keep/);
};

/** What can remove the object, worked out from its raw metadata and the behaviour measured on Argo CD. */
function threatsTo(object: Obj, history: History): string[] {
  const { labels = {}, annotations = {} } = object.metadata;
  const owners = references(object);
  if (owners.some(({ uid }) => uid === ANCHOR_UID)) return [];
  if (owners.length > 0)
    return owners.some(({ uid, controller }) => controller || history.byUid(uid)) ? ['parent'] : ['collector'];
  const options = (annotations[SYNC_OPTIONS] ?? '').split(',');
  const kept = (options.includes('Delete=false') || annotations[KEEP] === 'keep') && !annotations['helm.sh/hook'];
  const extraneous = labels[INSTANCE] || hasOwnId(object);
  const isHook = HOOK in annotations || 'helm.sh/hook' in annotations;
  return [
    ...(extraneous && !isHook && !options.includes('Prune=false') ? ['prune'] : []),
    ...((labels[INSTANCE] || annotations[TRACKING_ID]) && !kept ? ['application'] : []),
  ];
}

/** Only Argo CD's apply gives an object its own id without Kinship's record of having lent it. */
function isInGit(object: Obj): boolean {
  const { annotations = {}, managedFields = [] } = object.metadata;
  const isApplied = managedFields.some(({ manager }: Fields) => manager === 'argocd-controller');
  return hasOwnId(object) && (isApplied || !annotations['kinship.dev/link']?.includes('"trackingId"'));
}

/** No write makes an object less safe, and the last check refuses none. */
const isNoLessSafe: OnWrite = (history, before, after, entry) => {
  const { patch, results } = decide(entry, history.snapshot.cache);
  const deleteLinkWanted = results[0]?.rule.deletes;
  const isLiving = (reference: Fields) =>
    reference.uid === ANCHOR_UID || reference.controller || history.byUid(reference.uid) !== undefined;
  const reliedOn = ownersReliedOn(entry, patch!);
  expect(reliedOn.length === 0 || reliedOn.some(isLiving)).toBe(true);
  expect(
    dangerOf(entry, patch!, { instanceLabels: DEFAULT_INSTANCE_LABELS, isLiving, deleteLinkWanted }),
  ).toBeUndefined();

  const askedFor = [
    ...(deleteLinkWanted || references(before).some(({ controller }) => controller) ? ['parent'] : []),
    ...(isInGit(before) ? ['prune', 'application'] : []),
  ];
  expect([...threatsTo(before, history), ...askedFor]).toEqual(expect.arrayContaining(threatsTo(after, history)));
};

/** Deciding again after a write changes nothing. */
const isFinal: OnWrite = (history, _, after) =>
  expect(decide(history.entry(after)!, history.snapshot.cache).patch).toBeUndefined();

/** Following changes ends where a fresh start does. */
function equalsFreshStart({ policyStates, objects, evaluator }: History): void {
  const snapshot = snapshotOf([...policyStates.values()], [...objects.values()]);
  const fresh = snapshot.evaluate();
  expect(fresh.flatMap(({ decision }) => decision.patch ?? [])).toEqual([]);
  const counts: Fields = {};
  for (const { reason } of fresh.flatMap((evaluation) => counterKeysOf(evaluation, undefined, snapshot.cache)))
    if (reason) counts[reason] = (counts[reason] ?? 0) + 1;
  expect(countByReason(evaluator.counters.all())).toEqual(counts);
}

// Playing the histories takes most of the time, so they are played once for all the properties.
test('in any history, each write is lawful, safe and final, and the end is that of a fresh start', () => {
  let links = 0;
  const writes = holds((history, before, after, entry) => {
    links += added(before, after).length;
    for (const property of [isLawful, keepsTheAnchor, exposesNothing, isNoLessSafe, isFinal])
      property(history, before, after, entry);
  }, equalsFreshStart);
  expect(links).toBeGreaterThan(100);
  expect(writes).toBeGreaterThan(300);
});
