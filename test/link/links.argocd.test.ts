import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { HOOK } from '../../src/model/keys.ts';
import { BY_LABEL, DB, DB_CRD } from '../support/family.ts';
import {
  annotations,
  ArgoCd,
  Cluster,
  collected,
  configMap,
  Controller,
  copiedFrom,
  eventually,
  gone,
  guarded,
  kinship,
  metadata,
  obj,
  policy,
  rule,
  SYNC_OPTIONS,
  untouched,
  type Fields,
  type Obj,
} from '../support/index.ts';

describe.each([
  ['3.4.3', 'annotation'],
  ['3.4.3', 'label'],
  ['2.12.3', 'annotation'],
  ['2.12.3', 'label'],
] as const)('Argo CD %s, tracking by %s', (version, tracking) => {
  let cluster: Cluster;
  let argocd: ArgoCd;
  let controller: Controller;
  const isShared = ({ type }: Fields) => type === 'SharedResourceWarning';
  const children: Record<string, Obj> = {};
  const parent = (name: string) => obj('example.com/v1', 'Db', name, 'shop');
  const inGit = configMap('in-git', 'shop', { labels: { db: 'one', link: 'owner' } });
  const tree = () => argocd.tree('shop');
  const alive = (...except: string[]) =>
    Promise.all(
      Object.entries(children).flatMap(([name, child]) => (except.includes(name) ? [] : metadata(cluster, child))),
    );

  beforeAll(async () => {
    cluster = await Cluster.start({ crds: [DB_CRD], controllers: ['garbagecollector'] });
    argocd = await ArgoCd.start(cluster, { version, tracking });
    await argocd.deploy('shop', [parent('one'), parent('two'), inGit]);
    const copy = copiedFrom((await cluster.get(parent('one')))!);
    const add = async (name: string, link: string, { labels, annotations }: Fields = {}, db = 'one') =>
      (children[name] = await cluster.create(
        configMap(name, 'shop', { labels: { ...labels, db, link }, annotations }),
      ));
    await add('owned', 'owner');
    await add('owned-exposed', 'owner', copy);
    await add('owned-by-two', 'owner', copy, 'two');
    await add('parentless', 'owner', copy, 'absent');
    await add('deleted', 'delete');
    await add('tracked', 'tracking');
    await add('tracked-exposed', 'tracking', copy);
    await add('guard-taken', 'tracking', {
      ...copy,
      annotations: { ...copy.annotations, [SYNC_OPTIONS]: 'Validate=false' },
    });
    await add('protected', 'protect', copy);
  });
  afterAll(() => cluster?.stop());

  test('without Kinship, children are hidden or at risk', () =>
    eventually(async () => {
      const { orphans, prunable, nodes } = await tree();
      expect(orphans).toEqual(expect.arrayContaining(['ConfigMap/owned', 'ConfigMap/tracked']));
      expect(nodes['ConfigMap/protected']?.parents).toEqual([]);
      expect(prunable.includes('ConfigMap/tracked-exposed')).toBe(tracking === 'label');
    }));

  test('each link is drawn as documented, and the Application is Synced', async () => {
    const having = (link: string) => ({ kinds: ['ConfigMap'], selector: { matchLabels: { link } } });
    await cluster.create(
      policy('p', DB, [
        rule(having('owner'), BY_LABEL),
        rule(having('delete'), BY_LABEL, { onParentDelete: 'Delete' }),
        rule(having('tracking'), BY_LABEL, { link: 'Tracking' }),
        rule(having('protect'), [], { link: 'Protect' }),
      ]),
    );
    const applied = (await cluster.get(inGit))!;
    controller = await Controller.start(cluster);
    await eventually(async () => {
      const { nodes, sync, health } = await tree();
      const place = (name: string) =>
        nodes[`ConfigMap/${name}`]?.parents.filter((key) => key.startsWith('Db/')).join() ?? 'hidden';
      const atTopIfTracked = tracking === 'annotation' ? '' : 'hidden';
      expect(Object.fromEntries(Object.keys(children).map((name) => [name, place(name)]))).toEqual({
        owned: 'Db/one',
        'owned-exposed': 'Db/one',
        'owned-by-two': 'Db/two',
        parentless: 'hidden',
        deleted: 'Db/one',
        tracked: atTopIfTracked,
        'tracked-exposed': '',
        'guard-taken': '',
        protected: 'hidden',
      });
      expect([sync, health]).toEqual(['Synced', 'Healthy']);
    });
    await untouched(cluster, applied);
  });

  if (tracking === 'annotation')
    test('a manifest takes a linked child over in one write, whichever Application has it', async () => {
      const db = obj('example.com/v1', 'Db', 'one', 'lender');
      const child = (name: string, labels = {}) =>
        configMap(name, 'lender', { labels: { db: 'one', link: 'tracking', ...labels } });
      const [own, adopted] = [child('own', { from: 'git' }), child('adopted', { from: 'git' })];
      const hooked = async (one: Obj) => HOOK in (await annotations(cluster, one));
      await argocd.deploy('lender', [db], { automated: true });
      for (const one of await cluster.createAll(child('own'), child('adopted'))) await eventually(() => hooked(one));
      const writes = () => controller.metric('kinship_writes_total', { result: 'success' });
      await eventually(async () => (await argocd.tree('lender')).prunable.length === 2);
      const before = await writes();
      expect(before).toBeGreaterThan(0);

      await argocd.deploy('adopter', [configMap('other', 'lender')], { namespace: 'lender' });
      await argocd.commit('adopter', [adopted]);
      await argocd.refresh('adopter', 'hard');
      await eventually(async () => !(await hooked(adopted)));
      await eventually(async () => !(await argocd.refresh('adopter')).conditions?.some(isShared));
      const plan = await kinship(['explain', 'cm/adopted', '-n', 'lender', '-o', 'json'], {
        kubeconfig: cluster.kubeconfig,
      });
      expect(JSON.parse(plan.stdout)).toMatchObject({ reason: 'ManagedByGit', changes: [] });
      expect((await argocd.sync('adopter', ['FailOnSharedResource=true'])).phase).toBe('Succeeded');

      await argocd.commit('lender', [db, own]);
      await argocd.refresh('lender', 'hard');
      for (const one of [own, adopted])
        await eventually(
          async () => (await metadata(cluster, one)).labels.from === 'git' && !(await guarded(cluster, one)),
        );
      expect(await writes()).toBe(before + 2);
    });

  test('a sync prunes the parent and what came from Git, and only a Delete child goes with them', async () => {
    await argocd.commit('shop', [parent('two')]);
    await argocd.sync('shop');
    for (const each of [parent('one'), inGit, children.deleted!]) await gone(cluster, each);
    await collected(cluster);
    await argocd.sync('shop');
    expect(await alive('deleted')).toHaveLength(8);
  });

  test('the children outlive the Application', async () => {
    await argocd.delete('shop');
    await gone(cluster, parent('two'));
    await collected(cluster);
    expect(await alive('deleted')).toHaveLength(8);
  });
});
