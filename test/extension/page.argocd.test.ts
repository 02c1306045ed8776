/** The web extension in headless Chromium, on the API of a real Argo CD. Both Reacts share one Argo CD. */
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { Script } from 'node:vm';
import type { Browser, Page } from 'playwright-core';
import { startHostPage, type HostPage, type ReactVersion } from '../../demo/host-page/server.ts';
import { CARD } from '../../src/extension/family/layout.ts';
import { kindIdOf } from '../../src/model/kind.ts';
import { chromiumPath, contrastOf, launchBrowser } from '../support/browser.ts';
import {
  ArgoCd,
  ARGOCD_CRDS,
  Cluster,
  collected,
  configMap,
  Controller,
  eventually,
  kinship,
  SYNC_OPTIONS,
  type Fields,
  type Obj,
} from '../support/index.ts';
import { startLogin, type Login } from './login.ts';
import { MARKUP, SCENE_CRDS, SCENE_SETTINGS, stageCrowd, stageLinked, stageShop } from './applications.ts';

const CLAIM = 'Bucket.storage.example.org/shop/invoices';
const COMPOSITE = 'XBucket.storage.example.org//invoices-x7k2p';
const ORDERS = 'Db.example.com/shop/orders';
const DISK = 'PersistentVolumeClaim/shop/data-web-0';

const executable = await chromiumPath();
let browser: Browser;
beforeAll(async () => void (browser = await launchBrowser(executable)));
afterAll(() => browser?.close());

const keyOf = (object: Obj) => `${kindIdOf(object)}/${object.metadata.namespace ?? ''}/${object.metadata.name}`;
const card = (page: Page, key: string) => page.locator(`[role=treeitem][data-key="${key}"]`);
const keysOf = (page: Page, selector = '[role=treeitem]') =>
  page.$$eval(selector, (cards) => cards.map((one) => one.dataset.key));
const edgesOf = async (page: Page) =>
  Object.fromEntries(
    await page.$$eval('[data-to]', (all) => all.map(({ dataset }) => [dataset.to, [dataset.from, dataset.link]])),
  );
const marksOf = async (page: Page, occasion: string): Promise<Record<string, string>> =>
  Object.fromEntries(
    await page.$$eval(`[role=treeitem] [data-occasion=${occasion}]`, (all) =>
      all.map((mark) => [mark.closest('[data-key]').dataset.key, mark.dataset.outcome]),
    ),
  );
const shows = (page: Page, selector: string, text: RegExp | string) =>
  eventually(async () => expect(await page.locator(selector).innerText()).toMatch(text));
const focusOf = (page: Page) =>
  page.evaluate('document.activeElement.tagName + " " + document.activeElement.innerText') as Promise<string>;
/** Argo CD answers 403 for an Application that does not exist, as for one that the viewer may not see. */
const refusing = (requests: RegExp) => (page: Page) =>
  page.route(requests, (route) => route.continue({ url: route.request().url().replace('/shop/', '/secret/') }));

describe.each([
  ['3.4.3', 'annotation'],
  ['2.12.3', 'label'],
] as const)('Argo CD %s, tracking by %s', (version, tracking) => {
  /** A test that needs only one React has a different one on each release. */
  const [oneReact, otherReact]: ReactVersion[] = version === '3.4.3' ? [16, 19] : [19, 16];
  let cluster: Cluster;
  let argocd: ArgoCd;
  let objects: Obj[];
  const hosts = new Map<ReactVersion, HostPage>();
  const pages: Page[] = [];
  let requests: string[] = [];
  let complaints: string[] = [];

  async function open(
    react: ReactVersion,
    app = 'shop',
    prepare?: (page: Page) => Promise<unknown>,
    host = hosts.get(react)!,
  ): Promise<Page> {
    const page = await browser.newPage({ viewport: { width: 1600, height: 1400 } });
    pages.push(page);
    page.setDefaultTimeout(60_000);
    page.on('request', (request) => requests.push(`${request.method()} ${new URL(request.url()).pathname}`));
    page.on('pageerror', ({ message }) => complaints.push(message));
    page.on('dialog', (dialog) => void (complaints.push('a dialog opened'), dialog.dismiss()));
    page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
    await prepare?.(page);
    await page.goto(host.urlOf(app));
    expect(await page.evaluate('React.version')).toMatch(`${react}.`);
    return page;
  }

  async function openShop(react: ReactVersion): Promise<Page> {
    const page = await open(react);
    await eventually(async () => expect((await edgesOf(page))[COMPOSITE]).toEqual([CLAIM, 'tracking']));
    return page;
  }

  beforeAll(async () => {
    const crds = [...ARGOCD_CRDS, ...SCENE_CRDS];
    cluster = await Cluster.start({ crds, controllers: ['garbagecollector', 'namespace'] });
    argocd = await ArgoCd.start(cluster, { version, tracking, settings: SCENE_SETTINGS });
    await Controller.start(cluster);
    objects = await stageShop(argocd);
    for (const react of [16, 19] as const) hosts.set(react, await startHostPage(argocd.url, react));
  }, 400_000);
  afterEach(async () => {
    for (const page of pages.splice(0)) await page.close();
    const [written, unexpected] = [requests.filter((request) => !request.startsWith('GET ')), complaints];
    [requests, complaints] = [[], []];
    expect({ written, unexpected }).toEqual({ written: [], unexpected: [] });
  });
  afterAll(async () => {
    for (const host of hosts.values()) host.stop();
    await cluster?.stop();
  });

  test.each([16, 19] as const)('React %s draws the family, and its controls and panels work', async (react) => {
    const page = await openShop(react);
    expect(await edgesOf(page)).toMatchObject({
      [CLAIM]: ['', 'git'],
      'Storage.storage.example.org//invoices-eu': [COMPOSITE, 'owner'],
      'Secret/edge/tls': ['Secret/shop/tls', 'tracking'],
      'ConfigMap/shop/orders-retain': [ORDERS, 'anchored'],
      'ConfigMap/shop/orders-delete': [ORDERS, 'owner'],
      'ConfigMap/shop/imitation': ['', 'tracked'],
    });
    expect(await card(page, 'Secret/edge/tls').innerText()).toMatch(/tls\s+Secret\s+edge/);
    expect(await card(page, 'Secret/shop/tls').innerText()).not.toContain('shop');
    expect(await card(page, ORDERS).innerText()).toContain('Degraded');
    expect(await page.locator('main').innerText()).toContain(MARKUP);
    expect(await page.locator('img').count()).toBe(0);

    await page.getByRole('button', { name: 'Sync with pruning' }).click();
    const pruned = Object.entries(await marksOf(page, 'prune')).flatMap(([key, outcome]) =>
      outcome === 'deleted' ? key : [],
    );
    expect(pruned).toContain('ConfigMap/shop/legacy-delete');
    expect(await keysOf(page, '[data-highlight=deleted]')).toEqual(pruned);

    await card(page, CLAIM).getByTitle('Collapse').click();
    expect(await keysOf(page)).not.toContain(COMPOSITE);
    await page.keyboard.press('/');
    await page.keyboard.type('invoices-eu');
    expect(await keysOf(page)).toEqual(['', CLAIM, COMPOSITE, 'Storage.storage.example.org//invoices-eu']);
    for (const key of ['Enter', 'ArrowLeft', '-', 'Enter']) await page.keyboard.press(key);
    expect((await card(page, CLAIM).boundingBox())!.width).toBeCloseTo(CARD.width / 1.2, 0);
    expect(new URL(page.url()).searchParams.get('node')).toBe('storage.example.org/XBucket//invoices-x7k2p/0');
    await shows(page, 'aside', /Bucket shop\/invoices\s+tracking[^]*POLICY\s+crossplane[^]*Storage invoices-eu/);

    await shows(page, '.kinship-status', /2 at risk\s+5 protected, 1 unknown/);
    await page.getByRole('button', { name: 'Close' }).click();
    await page.getByRole('button', { name: '2 at risk' }).click();
    await shows(page, '[aria-label="At risk"]', /ConfigMap shop\/exposed[^]*Secret scratch\/tls/);
    await shows(page, '[aria-label=Unknown]', 'PersistentVolumeClaim shop/data-web-0');
    await page.getByRole('button', { name: 'ConfigMap shop/orders-retain' }).click();
    await shows(page, 'aside', /POLICY\s+databases/);
    await page.getByRole('button', { name: 'Db shop/orders' }).click();
    await shows(page, 'aside', /ROLLED-UP HEALTH\s+Healthy\s+\(policy databases\)/);
  });

  test('it follows a change of an annotation, with no refresh', async () => {
    const exposed = configMap('exposed', 'shop');
    const both = [await openShop(16), await openShop(19)];
    for (const [value, outcome, atRisk] of [
      ['Prune=false,Delete=false', 'kept', '1 at risk'],
      [null, 'deleted', '2 at risk'],
    ]) {
      await cluster.patch(exposed, { metadata: { annotations: { [SYNC_OPTIONS]: value } } });
      for (const page of both) {
        await eventually(async () => expect((await marksOf(page, 'delete'))[keyOf(exposed)]).toBe(outcome));
        await shows(page, '.kinship-status', atRisk!);
      }
    }
  });

  test('it reads the objects again while they are older than the tree', async () => {
    const path = '/api/v1/applications/shop/managed-resources?fields=items.liveState';
    const earlier = { resourceVersion: '1', annotations: { [SYNC_OPTIONS]: 'Prune=false,Delete=false' } };
    const items = (await argocd.api('GET', path)).items.map(({ liveState }: Fields) => {
      const object = JSON.parse(liveState);
      if (object.metadata.name === 'exposed') Object.assign(object.metadata, earlier);
      return { liveState: JSON.stringify(object) };
    });
    const page = await open(oneReact, 'shop', (page) =>
      page.route('**/managed-resources?*', (route) => route.fulfill({ json: { items } })),
    );
    await shows(page, '.kinship-status', '1 at risk');
    await page.unrouteAll();
    await shows(page, '.kinship-status', '2 at risk');
  });

  test('without the tree it shows no mark and no count, although the page makes a tree up', async () => {
    const page = await open(otherReact, 'shop', refusing(/resource-tree/));
    await shows(page, 'main [role=alert]', "the Application's tree (HTTP 403");
    await shows(page, '.kinship-status', /^CHILDREN\s+Unknown\s*$/);
    expect(await keysOf(page)).toEqual([]);
    complaints = complaints.filter((complaint) => !/403|EventSource/.test(complaint));
  });

  test('after a 403 it draws the ownerReferences, and says what it cannot know', async () => {
    const page = await open(oneReact, 'shop', refusing(/\/(managed-resources|resource)\?/));
    await card(page, COMPOSITE).waitFor();
    await shows(page, 'main [role=alert]', 'HTTP 403, permission denied');
    expect(await edgesOf(page)).toMatchObject({ 'ConfigMap/shop/orders-retain': [ORDERS, 'anchored'] });
    expect(await marksOf(page, 'delete')).toMatchObject({
      [COMPOSITE]: 'unknown',
      'ConfigMap/shop/exposed': 'unknown',
    });
    complaints = complaints.filter((complaint) => !complaint.includes('403'));
  });

  test('a failure stays inside the extension', async () => {
    const page = await open(otherReact, 'shop', (page) =>
      page.route('**/managed-resources?*', (route) => route.fulfill({ json: { items: [{ liveState: '{' }] } })),
    );
    await shows(page, 'main', 'Kinship could not draw this');
    expect(await page.locator('header h1').innerText()).toBe('Application shop');
    await page.unrouteAll();
    for (const part of ['header', 'main']) await page.locator(part).getByRole('button', { name: 'Try again' }).click();
    await card(page, COMPOSITE).waitFor();
    // React logs the error that a boundary has caught.
    complaints = complaints.filter((complaint) => !/JSON|The above error/.test(complaint));
  });

  describe('with a login', () => {
    let login: Login;
    let host: HostPage;
    const use = (page: Page, token: string) =>
      page.context().addCookies([{ name: 'argocd.token', value: token, url: new URL(host.urlOf('')).origin }]);
    const openAsViewer = () => open(oneReact, 'shop', (page) => use(page, login.token), host);
    beforeAll(async () => {
      login = await startLogin(argocd);
      host = await startHostPage(login.url, oneReact);
    }, 120_000);
    afterAll(() => host?.stop());

    test('a viewer who may only get Applications is refused nothing, and sees what an administrator sees', async () => {
      const headers = { cookie: `argocd.token=${login.token}`, 'content-type': 'application/json' };
      const sync = await fetch(`${login.url}/api/v1/applications/shop/sync`, { method: 'POST', headers, body: '{}' });
      expect(sync.status).toBe(403);
      const seenIn = async (page: Page) => {
        await shows(page, '.kinship-status', '2 at risk');
        const reasons = await page.$$eval('[role=treeitem] [data-occasion]', (all) => all.map(({ title }) => title));
        await card(page, DISK).click();
        return { reasons, edges: await edgesOf(page), tab: await page.locator('aside dl').innerText() };
      };
      const viewer = await openAsViewer();
      const seen = await seenIn(viewer);
      expect(seen).toEqual(await seenIn(await openShop(oneReact)));
      expect(await viewer.getByRole('alert').count()).toBe(0);
      // The view advises this, so the viewer must be able to do it.
      expect(seen.reasons.join()).toContain('Open its Family tab');
      expect(seen.tab).not.toContain('unknown');
    });

    test('when the login expires it advises a new one, and shows no mark or count until then', async () => {
      const page = await openAsViewer();
      await shows(page, '.kinship-status', '2 at risk');
      await use(page, login.expiredToken);
      await cluster.patch(configMap('exposed', 'shop'), { data: { changed: 'true' } });
      await shows(page, 'main', /^Your login has expired.* Log in again$/);
      await shows(page, '.kinship-status', /^CHILDREN\s+Unknown\s+Log in again$/);
      await use(page, login.token);
      await Promise.all([
        page.waitForEvent('load'),
        page.getByRole('button', { name: 'Log in again' }).first().click(),
      ]);
      await shows(page, '.kinship-status', '2 at risk');
      complaints = complaints.filter((complaint) => !complaint.includes('401'));
    });
  });

  // These depend on the browser alone. Argo CD 3.4 has React 16.
  if (version === '3.4.3') {
    test("Back, a reload and a shared link keep the viewer's choices, and Argo CD's parameters stay", async () => {
      const page = await openShop(16);
      const theirs = `${page.url()}&view=Family&resource=kind:Pod,name:a%20b`;
      await page.goto(`${theirs}&kinship.preview=nonsense&kinship.selected=gone`);
      await card(page, ORDERS).getByTitle('Collapse').click();
      await page.getByRole('button', { name: 'Delete the Application' }).click();
      await page.getByLabel('Filter by outcome').selectOption('kept');
      await page.getByRole('searchbox').fill('invoices');
      await card(page, COMPOSITE).getByTitle('Collapse').click();
      await eventually(async () => expect(page.url()).toContain('kinship.found.collapsed'));
      const link = page.url();
      expect(link.split('&kinship.')[0]).toBe(theirs);
      const stateOf = async (one: Page) => ({
        search: await one.getByRole('searchbox').inputValue(),
        outcome: await one.getByLabel('Filter by outcome').inputValue(),
        preview: await one.locator('[aria-pressed=true]').innerText(),
        selected: await keysOf(one, '[aria-selected=true]'),
        cards: await keysOf(one),
      });
      const chosen = {
        search: 'invoices',
        outcome: 'kept',
        preview: 'Delete the Application',
        selected: [COMPOSITE],
        cards: ['', CLAIM, COMPOSITE],
      };
      const keeps = (one: Page) => eventually(async () => expect(await stateOf(one)).toEqual(chosen));
      await page.reload();
      await keeps(page);
      // Argo CD moves between its views without loading a page.
      await page.evaluate('history.pushState(null, "", location.href)');
      await page.getByRole('searchbox').fill(`${MARKUP} &view=#%`);
      await eventually(async () =>
        expect(new URL(page.url()).searchParams.get('kinship.search')).toBe(`${MARKUP} &view=#%`),
      );
      await page.goBack();
      await keeps(page);

      const other = await open(19);
      await other.goto(link);
      await keeps(other);
      await other.getByRole('searchbox').fill('');
      await other.getByLabel('Filter by outcome').selectOption('');
      expect(await keysOf(other, '[aria-expanded=false]')).toEqual([ORDERS]);
    });

    test('the focus stays in a panel that leads to another resource, and returns when the panel closes', async () => {
      const page = await openShop(16);
      await page.getByRole('button', { name: '2 at risk' }).press('Enter');
      for (const name of ['ConfigMap shop/orders-retain', 'Db shop/orders', 'ConfigMap shop/orders-delete']) {
        await page.getByRole('button', { name }).press('Enter');
        await shows(page, 'aside h1', name.replace('shop/', ''));
        await page.locator('aside dl').waitFor();
        expect(await focusOf(page)).toMatch(/^ASIDE /);
      }
      await page.keyboard.press('Tab');
      expect(await focusOf(page)).toBe('BUTTON Close');
      expect(await page.locator('aside').getAttribute('tabindex')).toBeNull();
      await page.keyboard.press('Enter');
      expect(await focusOf(page)).toBe('BUTTON 2 at risk');
      await page.getByRole('tree').press('Enter');
      await page.getByRole('button', { name: 'Close' }).press('Enter');
      expect(await page.locator(':focus').getAttribute('role')).toBe('tree');
    });

    test('the filters find by health and by outcome, and a collapsed parent shows the worst below it', async () => {
      const page = await openShop(19);
      const [prune, deletion] = [await marksOf(page, 'prune'), await marksOf(page, 'delete')];
      const found = () => keysOf(page, '[data-found]');
      await page.getByLabel('Filter by health').selectOption('Degraded');
      expect(await found()).toEqual(['Db.example.com/shop/legacy', ORDERS]);
      await page.getByLabel('Filter by health').selectOption('');
      await page.getByLabel('Filter by outcome').selectOption('kept');
      expect(await found()).toEqual(
        Object.keys(prune).filter((key) => prune[key] === 'kept' && deletion[key] === 'kept'),
      );
      await page.getByRole('button', { name: 'Sync with pruning' }).click();
      await page.getByLabel('Filter by outcome').selectOption('deleted');
      expect(await found()).toEqual(Object.keys(prune).filter((key) => prune[key] === 'deleted'));
      await page.getByLabel('Filter by outcome').selectOption('');

      const below = (key: string) => card(page, key).locator('.kinship-below').innerText();
      await page.getByRole('button', { name: 'Collapse all' }).click();
      expect(await below(ORDERS)).toMatch(/^Below\s+kept$/);
      await page.getByRole('button', { name: 'Off' }).click();
      expect(await below(ORDERS)).toMatch(/^Below\s+Delete app: deleted$/);
      expect(await below('StatefulSet.apps/shop/web')).toMatch(/Progressing\s+Delete app: unknown$/);
      await card(page, '').getByTitle('Collapse').click();
      expect(await below('')).toMatch(/Degraded\s+Prune: deleted$/);
    });

    test.each(['light', 'dark'])(
      "at 1280 by 720 beside Argo CD's sidebar nothing is cut off or dim: %s",
      async (theme) => {
        const page = await open(16, 'shop', (page) => page.setViewportSize({ width: 1280 - 230, height: 720 - 230 }));
        if (theme === 'dark') await page.getByRole('button', { name: 'Dark theme' }).click();
        // The first has four columns, and the second a long reason.
        for (const [name, reason] of [
          ['invoices-eu', 'Its owner stays'],
          ['data-web-0', 'only inferred by Argo CD'],
        ]) {
          await page.getByRole('searchbox').fill(name!);
          await shows(page, '.kinship-footer', reason!);
          const overflowing = await page.$$eval('html, .kinship-graph, .kinship-footer, .kinship-marks', (all) =>
            all
              .filter((one) => one.scrollWidth > one.clientWidth || one.scrollHeight > one.clientHeight + 1)
              .map((one) => one.className),
          );
          expect(overflowing).toEqual([]);
        }
        const colours = await page.evaluate<string[]>(
          `[getComputedStyle(document.querySelector('.kinship-heading')).color, getComputedStyle(document.querySelector('header')).backgroundColor]`,
        );
        expect(contrastOf(colours)).toBeGreaterThan(4.5);
      },
    );
  }

  test.each([
    ['prune', () => argocd.sync('shop'), []],
    ['delete', () => argocd.delete('shop'), [DISK]],
  ])('the marks for %s agree with what Argo CD then does', async (occasion, act, unknown) => {
    const page = await openShop(16);
    await eventually(async () => expect(await keysOf(page)).toHaveLength(objects.length + 1));
    const marks = await marksOf(page, occasion);
    expect(await marksOf(await openShop(19), occasion)).toEqual(marks);
    expect(Object.keys(marks).filter((key) => marks[key] === 'unknown')).toEqual(unknown);
    expect(Object.values(marks)).toEqual(expect.arrayContaining(['kept', 'deleted']));
    // The tab has the claim's own metadata, and so it knows what the view cannot.
    await card(page, DISK).click();
    const inTab = page.locator('aside dd [data-outcome]').nth(occasion === 'prune' ? 0 : 1);
    marks[DISK] = await inTab.innerText();
    for (const one of pages.splice(0)) await one.close();

    await act();
    await collected(cluster);
    const fateOf = async (object: Obj) => {
      const live = await cluster.get(object);
      return [keyOf(object), live && !live.metadata.deletionTimestamp ? 'kept' : 'deleted'];
    };
    await eventually(async () => expect(Object.fromEntries(await Promise.all(objects.map(fateOf)))).toEqual(marks));
    // An object whose only owner is now the anchor is kept, but leaves Argo CD's tree.
    objects = objects.filter((object) => marks[keyOf(object)] === 'kept' && object.metadata.name !== 'legacy-retain');
  });

  if (version !== '3.4.3') return;

  test('an empty Application says so', async () => {
    await argocd.deploy('empty', []);
    const page = await open(19, 'empty');
    await shows(page, 'main', 'This Application has no resources.');
    await shows(page, '.kinship-status', /0 at risk\s+0 protected/);
  });

  test('at 2,000 nodes it draws only what is on screen, and makes no request for each', async () => {
    await stageCrowd(argocd, 2000);
    const page = await open(16, 'crowd');
    await shows(page, '[role=status]', '2,001 resources');
    await shows(page, '.kinship-below', 'Delete app: deleted');
    await page.getByTitle('Expand').click();
    await page.keyboard.press('End');
    const last = (await card(page, 'ConfigMap/crowd/child-1999').boundingBox())!;
    expect(last.y).toBeGreaterThan(0);
    expect(last.y).toBeLessThan(1400);
    expect((await keysOf(page)).length).toBeLessThan(60);
    await page.getByRole('searchbox').fill('child-1234');
    expect(await keysOf(page, '[data-found]')).toEqual(['ConfigMap/crowd/child-1234']);
    expect(requests.length).toBeLessThan(25);
    await page.getByRole('button', { name: 'Expand all' }).click();
    await eventually(async () => expect(page.url()).toMatch(/found.expanded=\*$/));
    await card(page, 'ConfigMap/crowd/parent').click();
    await page.getByRole('button', { name: 'Show all 2,000' }).press('Enter');
    expect(await focusOf(page)).toBe('BUTTON ConfigMap crowd/child-50');
  });

  test('it reads a bounded number of linked children, each once, and calls the rest unknown', async () => {
    await stageLinked(argocd, 110);
    const page = await open(19, 'linked');
    const reads = () => requests.filter((request) => request.endsWith('/linked/resource')).length;
    await shows(page, '.kinship-status', /10 unknown\s+100 protected/);
    await shows(page, 'main [role=alert]', 'Only 100 of the 110');
    await page.getByRole('searchbox').fill('child-0');
    expect((await edgesOf(page))['ConfigMap/linked/child-0']).toEqual(['Db.example.com/linked/orders', 'tracking']);
    expect(reads()).toBe(100);
    await cluster.patch(configMap('child-0', 'linked'), {
      metadata: { annotations: { [SYNC_OPTIONS]: 'Prune=false' } },
    });
    await eventually(async () => expect(reads()).toBeGreaterThan(100));
    await shows(page, '.kinship-status', /10 unknown\s+100 protected/);
    expect(reads()).toBeLessThan(110);
  });

  test('the API server takes the ConfigMap of `generate extension`, also from a client-side apply', async () => {
    const { stdout } = await kinship(['generate', 'extension', '-n', 'argocd']);
    await cluster.kubectl(['apply', '-f', '-'], stdout);
    const served = await fetch(new URL('extensions.js', hosts.get(19)!.urlOf('shop')));
    const { data } = (await cluster.get(configMap('kinship-extension', 'argocd')))!;
    expect(data).toEqual({ 'extension-kinship.js': await served.text() });
    expect(Buffer.byteLength(data['extension-kinship.js'])).toBeLessThan(150_000);
    // argocd-server appends the next extension to it, and that one need not be valid in strict mode.
    expect(() => new Script(`${data['extension-kinship.js']} with (window) {}`)).not.toThrow();
  });
});
