/** Ordinary things that people and operators do to a protected child, after which it must still be there. */
import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { BY_LABEL, DB, DB_CRD } from '../support/family.ts';
import {
  ANCHOR,
  annotations,
  ArgoCd,
  Cluster,
  collected,
  COMPARE_OPTIONS,
  configMap,
  Controller,
  copiedFrom,
  eventually,
  guarded,
  linked,
  obj,
  owners,
  policy,
  rule,
  secret,
  settle,
  SYNC_OPTIONS,
  HOOK,
  TRACKING_ID,
  type Fields,
} from '../support/index.ts';

const GUARDS = 'Prune=false,Delete=false';

describe.each(['annotation', 'label'] as const)('tracking by %s', (tracking) => {
  let cluster: Cluster;
  let argocd: ArgoCd;
  let controller: Controller;
  const db = (app: string) => obj('example.com/v1', 'Db', 'one', app);
  const having = (link: string) => ({ kinds: ['ConfigMap'], selector: { matchLabels: { link } } });

  /** An Application with a parent, and a child to which the operator has copied the parent's metadata. */
  async function deployed(app: string, link: string, more: Fields = {}) {
    await argocd.deploy(app, [db(app)]);
    const copy = copiedFrom((await cluster.get(db(app)))!, { db: 'one', link });
    const meta = { ...copy, ...more, annotations: { ...copy.annotations, ...more.annotations } };
    return cluster.create(configMap('child', app, meta), 'operator');
  }

  beforeAll(async () => {
    cluster = await Cluster.start({ crds: [DB_CRD], controllers: ['garbagecollector'] });
    argocd = await ArgoCd.start(cluster, { tracking });
    await cluster.create(
      policy('p', DB, [
        rule(having('owner'), BY_LABEL),
        rule(having('tracking'), BY_LABEL, { link: 'Tracking' }),
        rule(having('merge'), BY_LABEL, { link: 'Tracking', onGuardTaken: 'Merge' }),
        rule('Secret', BY_LABEL, { link: 'Tracking' }),
      ]),
    );
    controller = await Controller.start(cluster);
  });
  afterAll(() => cluster?.stop());

  test('a child keeps its guards when someone applies its live YAML', async () => {
    const child = await deployed('applied', 'tracking');
    await eventually(() => guarded(cluster, child));
    await cluster.kubectl(['apply', '-f', '-'], JSON.stringify(await cluster.get(child)));
    await settle(1);
    await argocd.sync('applied');
    await argocd.delete('applied');
    expect(await guarded(cluster, child)).toBe(true);
  });

  test('a child that enters Git keeps the guards that its manifest declares', async () => {
    const child = await deployed('adopted', 'tracking');
    await eventually(() => guarded(cluster, child));
    const declared = { labels: { db: 'one', link: 'tracking' }, annotations: { [SYNC_OPTIONS]: GUARDS } };
    await argocd.commit('adopted', [db('adopted'), configMap('child', 'adopted', declared)]);
    await argocd.sync('adopted');
    await eventually(async () => expect((await annotations(cluster, child))[COMPARE_OPTIONS]).toBeUndefined());
    await argocd.delete('adopted');
    expect((await annotations(cluster, child))[SYNC_OPTIONS]).toBe(GUARDS);
  });

  test("another cluster's ownerReferences cost a live child nothing", async () => {
    const child = await deployed('imported', 'owner');
    await linked(cluster, child, 'Db/one');
    await collected(cluster);
    const { ownerReferences } = (await cluster.get(child))!.metadata;
    const stale = ownerReferences.map((reference: Fields) => ({ ...reference, uid: randomUUID() }));
    await cluster.apply(configMap('child', 'imported', { ownerReferences: stale }), 'kubectl');
    await collected(cluster);
    await eventually(async () => expect(await owners(cluster, child)).toEqual(['Db/one', ANCHOR]));
  });

  test('merged guards keep a child without an owner', async () => {
    const child = await deployed('merged', 'merge', { annotations: { [SYNC_OPTIONS]: 'Validate=false' } });
    await eventually(async () =>
      expect((await annotations(cluster, child))[SYNC_OPTIONS]).toBe(`Validate=false,${GUARDS},SetBy=kinship`),
    );
    await argocd.sync('merged');
    await argocd.delete('merged');
    expect(await owners(cluster, child)).toEqual([]);
  });

  test('a child whose sync-options are taken is kept without an owner, and its Application stays Synced', async () => {
    const child = await deployed('taken', 'tracking', { annotations: { [SYNC_OPTIONS]: 'Validate=false' } });
    await eventually(async () => expect((await annotations(cluster, child))['helm.sh/resource-policy']).toBe('keep'));
    await argocd.sync('taken');
    expect(await argocd.tree('taken')).toMatchObject({ sync: 'Synced', nodes: { 'ConfigMap/child': {} } });
    await argocd.delete('taken');
    expect(await owners(cluster, child)).toEqual([]);
  });

  if (tracking === 'annotation') {
    test('a child with a lent id outlasts the loss of either protection while Kinship is down', async () => {
      await argocd.deploy('down', [db('down')]);
      const lost = [SYNC_OPTIONS, HOOK];
      const children = await cluster.createAll(
        ...lost.map((_, i) => secret(`c${i}`, 'down', { labels: { db: 'one' } })),
      );
      for (const child of children) await eventually(() => guarded(cluster, child));
      await controller.kill();
      for (const [i, key] of lost.entries())
        await cluster.patch(children[i], { metadata: { annotations: { [key]: null } } });
      await argocd.sync('down');
      for (const child of children) expect(await cluster.get(child)).toBeDefined();
      await controller.restart();
    });

    test("a chart's post-delete hook is lent no id, and so outlasts the Application's clean-up", async () => {
      const bye = configMap('bye', 'hooked', { annotations: { [HOOK]: 'PostDelete' } });
      const parent = {
        ...db('hooked'),
        metadata: { ...db('hooked').metadata, annotations: { [SYNC_OPTIONS]: 'Delete=false' } },
      };
      await argocd.deploy('hooked', [parent]);
      await argocd.commit('hooked', [parent, bye]);
      await argocd.sync('hooked');
      const hook = { 'helm.sh/hook': 'post-delete', 'helm.sh/hook-delete-policy': 'hook-succeeded' };
      const child = await cluster.create(
        secret('child', 'hooked', { labels: { db: 'one' }, annotations: hook }),
        'helm',
      );
      await eventually(() => guarded(cluster, child));
      await argocd.delete('hooked');
      expect((await annotations(cluster, child))[TRACKING_ID]).toBeUndefined();
    });

    test("a terminating child does not hold up the Application's deletion", async () => {
      await argocd.deploy('held', [db('held')]);
      const child = await cluster.create(
        secret('child', 'held', { labels: { db: 'one' }, finalizers: ['example.com/in-use'] }),
      );
      await eventually(async () => expect((await annotations(cluster, child))[TRACKING_ID]).toBeDefined());
      await cluster.delete(child);
      await argocd.delete('held');
      expect((await cluster.get(child))!.metadata.annotations[TRACKING_ID]).toBeUndefined();
    });
  }

  test('no child is left unprotected', () =>
    eventually(async () => expect(await controller.metric('kinship_exposed_unprotected_children')).toBe(0)));
});
