/** The web extension in headless Chromium, on the API of a real Argo CD. Both Reacts share one Argo CD. */
import { afterAll, afterEach, beforeAll, describe, expect, test } from '@jest/globals';
import { Script } from 'node:vm';
import type { Browser, Page } from 'playwright-core';
import { startHostPage, type HostPage, type ReactVersion } from '../../demo/host-page/server.ts';
import { CARD } from '../../src/extension/family/layout.ts';
import { kindIdOf } from '../../src/model/kind.ts';
import { chromiumPath, contrastOf, launchBrowser } from '../support/browser.ts';
import {
  application,
  ArgoCd,
  ARGOCD_CRDS,
  Cluster,
  collected,
  configMap,
  Controller,
  crd,
  eventually,
  kinship,
  obj,
  pvc,
  SYNC_OPTIONS,
  TRACKING_ID,
  type Fields,
  type Obj,
} from '../support/index.ts';
import { startLogin, type Login } from './login.ts';
import {
  MARKUP,
  SCENE_CRDS,
  SCENE_SETTINGS,
  stageCrowd,
  stageLinked,
  stageOperators,
  stageShop,
} from './applications.ts';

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
const keysOf = (page: Page, selector = '[role=treeitem]:not([data-unlisted])') =>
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
    cluster = await Cluster.start({ crds, controllers: ['garbagecollector', 'namespace', 'pvc-protection'] });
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

    await shows(page, '.kinship-status', /3 at risk\s+4 protected, 6 unknown/);
    await page.getByRole('button', { name: 'Close' }).click();
    await page.getByRole('button', { name: '3 at risk' }).click();
    await shows(page, '[aria-label="At risk"]', /ConfigMap shop\/exposed[^]*Secret scratch\/tls/);
    await shows(page, '[aria-label="At risk"]', 'To keep it: Link it with a Kinship policy, or annotate it with');
    await shows(page, '[aria-label=Unknown]', /Db shop\/orders: other children[^]*kinship impact application\/shop/);
    await page.getByRole('button', { name: 'ConfigMap shop/orders-retain' }).click();
    await shows(page, 'aside', /POLICY\s+databases/);
    await page.getByRole('button', { name: 'Db shop/orders' }).click();
    await shows(page, 'aside', /ROLLED-UP HEALTH\s+Healthy\s+\(policy databases\)/);
  });

  test('it follows a change of an annotation, with no refresh', async () => {
    const exposed = configMap('exposed', 'shop');
    const both = [await openShop(16), await openShop(19)];
    for (const [value, outcome, atRisk] of [
      ['Prune=false,Delete=false', 'kept', '2 at risk'],
      [null, 'deleted', '3 at risk'],
    ]) {
      await cluster.patch(exposed, { metadata: { annotations: { [SYNC_OPTIONS]: value } } });
      for (const page of both) {
        await eventually(async () => expect((await marksOf(page, 'delete'))[keyOf(exposed)]).toBe(outcome));
        await shows(page, '.kinship-status', atRisk!);
      }
    }
  });

  test('an object that is older than the tree proves nothing, and is read again', async () => {
    const path = '/api/v1/applications/shop/managed-resources?fields=items.liveState';
    const earlier = { resourceVersion: '1', annotations: { [SYNC_OPTIONS]: 'Prune=false,Delete=false' } };
    const items = (await argocd.api('GET', path)).items.map(({ liveState }: Fields) => {
      const object = JSON.parse(liveState);
      if (object.metadata.name === 'exposed') Object.assign(object.metadata, earlier);
      return { liveState: JSON.stringify(object) };
    });
    const stale = items.find(({ liveState }: Fields) => JSON.parse(liveState).metadata.name === 'exposed');
    const page = await open(oneReact, 'shop', async (page) => {
      await page.route('**/managed-resources?*', (route) => route.fulfill({ json: { items } }));
      await page.route(/resourceName=exposed/, (route) => route.fulfill({ json: { manifest: stale.liveState } }));
    });
    await eventually(async () => expect((await marksOf(page, 'delete'))['ConfigMap/shop/exposed']).toBe('unknown'));
    await page.unrouteAll();
    await argocd.refresh('shop');
    await shows(page, '.kinship-status', '3 at risk');
  });

  test('without the tree it shows no mark and no count, although the page makes a tree up', async () => {
    const page = await open(otherReact, 'shop', refusing(/resource-tree/));
    await shows(page, 'main [role=alert]', "the Application's tree (HTTP 403");
    await shows(page, '.kinship-status', /^CHILDREN\s+Unknown\s+Argo CD did not give the Application's tree/);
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
        await shows(page, '.kinship-status', '3 at risk');
        const reasons = await page.$$eval('[role=treeitem] [data-occasion]', (all) => all.map(({ title }) => title));
        await card(page, DISK).click();
        return { reasons, edges: await edgesOf(page), tab: await page.locator('aside dl').innerText() };
      };
      const viewer = await openAsViewer();
      const seen = await seenIn(viewer);
      expect(seen).toEqual(await seenIn(await openShop(oneReact)));
      expect(await viewer.getByRole('alert').count()).toBe(0);
      expect(seen.tab).not.toContain('unknown');
      // The viewer can refresh, and every other step says whom it takes.
      await viewer.getByRole('button', { name: 'Close' }).click();
      const [refreshed] = await Promise.all([
        viewer.waitForResponse(/refresh=normal/),
        viewer.getByRole('button', { name: 'Refresh from Git' }).click(),
      ]);
      expect(refreshed.status()).toBe(200);
      await viewer.getByRole('button', { name: '3 at risk' }).click();
      await shows(viewer, 'aside', /To keep it: .* That takes write access[^]*Someone with access to the cluster/);
    });

    test('when the login expires it advises a new one, and shows no mark or count until then', async () => {
      const page = await openAsViewer();
      await shows(page, '.kinship-status', '3 at risk');
      await use(page, login.expiredToken);
      await cluster.patch(configMap('exposed', 'shop'), { data: { changed: 'true' } });
      await shows(page, 'main', /^Your login has expired.* Log in again$/);
      await shows(page, '.kinship-status', /^CHILDREN\s+Unknown\s+Log in again$/);
      await use(page, login.token);
      await Promise.all([
        page.waitForEvent('load'),
        page.getByRole('button', { name: 'Log in again' }).first().click(),
      ]);
      await shows(page, '.kinship-status', '3 at risk');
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
      await page.getByLabel('Filter by outcome').selectOption('unknown');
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
        outcome: 'unknown',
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
      await page.getByRole('button', { name: '3 at risk' }).press('Enter');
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
      expect(await focusOf(page)).toBe('BUTTON 3 at risk');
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
      expect(await below('StatefulSet.apps/shop/web')).toMatch(/Progressing\s+kept$/);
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
          ['data-web-0', 'retention policy Retain'],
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
    ['delete', () => argocd.delete('shop'), [COMPOSITE, 'Storage.storage.example.org//invoices-eu']],
  ])('the marks for %s agree with what Argo CD then does', async (occasion, act, unknown) => {
    const page = await openShop(16);
    await eventually(async () => expect(await keysOf(page)).toHaveLength(objects.length + 1));
    const listedIn = async (one: Page) =>
      Object.fromEntries(Object.entries(await marksOf(one, occasion)).filter(([key]) => !key.endsWith('/*')));
    const marks = await listedIn(page);
    expect(await listedIn(await openShop(19))).toEqual(marks);
    expect(Object.keys(marks).filter((key) => marks[key] === 'unknown')).toEqual(unknown);
    expect(Object.values(marks)).toEqual(expect.arrayContaining(['kept', 'deleted']));
    // Crossplane would delete these, and it does not run here.
    for (const key of unknown) marks[key] = 'kept';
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

  describe('green needs proof', () => {
    const DISK_OF = (app: string) => `PersistentVolumeClaim/${app}/disk`;
    const isGone = async (object: Obj) => !(await cluster.get(object));
    const goes = (...all: Obj[]) =>
      eventually(async () => expect(await Promise.all(all.map(isGone))).toEqual(all.map(() => true)));
    const hasMarks = (page: Page, occasion: string, marks: Record<string, string>) =>
      eventually(async () => expect(await marksOf(page, occasion)).toEqual(marks));
    const reasonOf = (page: Page, key: string, occasion: string) =>
      card(page, key).locator(`[data-occasion=${occasion}]`).getAttribute('title');

    test('it names the revision that it judged, and finds a newer one when asked to refresh', async () => {
      const [disk, other] = [pvc('disk', 'late'), configMap('other', 'late')];
      await argocd.deploy('late', [disk, other]);
      const judged = (await argocd.refresh('late')).sync.revision.slice(0, 7);
      await argocd.commit('late', [other]);
      const page = await open(16, 'late');
      await shows(page, '.kinship-basis', new RegExp(`revision ${judged}, compared .* ago. A sync takes the newest`));
      await shows(page, '.kinship-status', `revision ${judged}`);
      expect(await reasonOf(page, DISK_OF('late'), 'prune')).toContain(`${judged} has it. A newer commit may not.`);
      await page.getByRole('button', { name: 'Refresh from Git' }).click();
      await hasMarks(page, 'prune', { [DISK_OF('late')]: 'deleted', [keyOf(other)]: 'kept' });
      expect(await page.locator('.kinship-basis').innerText()).not.toContain(judged);
      await argocd.sync('late');
      await goes(disk);
      expect(await isGone(other)).toBe(false);
    });

    test('a refused or failed request, an old comparison and a wrong path are each Unknown, with the cause', async () => {
      const isUnknown = async (page: Page, cause: RegExp) => {
        await shows(page, '.kinship-status [data-outcome=unknown]', 'Unknown');
        await shows(page, '.kinship-status', cause);
        await shows(page, 'main [role=alert]', cause);
        await shows(page, 'main [role=alert]', 'kinship impact application/late -n argocd');
        await hasMarks(page, 'prune', { 'ConfigMap/late/other': 'unknown' });
      };
      for (const status of [403, 500]) {
        const page = await open(19, 'late', (one) =>
          one.route('**/managed-resources?*', (route) => route.fulfill({ status, json: { message: 'no' } })),
        );
        await isUnknown(page, new RegExp(`managed resources \\(HTTP ${status}`));
      }
      const later = await open(16, 'late', (one) => one.clock.setFixedTime(Date.now() + 3600_000));
      await isUnknown(later, /more than 15 minutes old/);
      const page = await open(16, 'late');
      await shows(page, '.kinship-status [data-outcome=kept]', '0 at risk');
      await cluster.patch(application('late'), { spec: { source: { path: 'nowhere' } } });
      await isUnknown(page, /nowhere: app path does not exist/);
      complaints = complaints.filter((complaint) => !/403|500/.test(complaint));
    });

    test('what a nested Application, a Namespace or a CRD takes with it is never left out', async () => {
      const inner = await argocd.deploy('inner', [pvc('disk', 'inner')]);
      const nested = {
        ...inner,
        metadata: { ...application('inner').metadata, finalizers: inner.metadata.finalizers },
      };
      const [space, definition] = [obj('v1', 'Namespace', 'held'), crd('held.example.com', 'Thing')];
      // Argo CD does not track a CRD by itself.
      const name = definition.metadata.name;
      definition.metadata.annotations = {
        [TRACKING_ID]: `outer:apiextensions.k8s.io/CustomResourceDefinition:outer/${name}`,
      };
      const other = configMap('other', 'outer');
      await argocd.deploy('outer', [nested, space, definition, other]);
      const held = [pvc('disk', 'held'), obj('held.example.com/v1', 'Thing', 'thing', 'default')];
      for (const object of held) await eventually(() => cluster.create(object));
      await argocd.commit('outer', [other]);
      await argocd.refresh('outer', 'hard');

      const page = await open(19, 'outer');
      const withUnlisted = (object: Obj, outcome: string) => ({
        [keyOf(object)]: 'deleted',
        [`${keyOf(object)}/*`]: outcome,
      });
      await hasMarks(page, 'prune', {
        ...withUnlisted(nested, 'unknown'),
        ...withUnlisted(space, 'deleted'),
        ...withUnlisted(definition, 'deleted'),
        [keyOf(other)]: 'kept',
      });
      expect(await marksOf(page, 'delete')).toMatchObject({
        ...withUnlisted(nested, 'unknown'),
        ...withUnlisted(space, 'deleted'),
      });
      expect(await reasonOf(page, `${keyOf(space)}/*`, 'prune')).toMatch(/All that the Namespace holds .* cannot list/);
      await page.getByRole('button', { name: 'Sync with pruning' }).click();
      await shows(page, '[role=status]', '5 deleted, 1 kept, 1 unknown');
      await shows(page, '.kinship-status', '3 at risk');
      await page.close();
      await argocd.sync('outer');
      await goes(nested, pvc('disk', 'inner'), space, definition, ...held);
      expect(await isGone(other)).toBe(false);
    });

    test("an operator's data is not kept where its profile deletes it, as `kinship impact` agrees", async () => {
      const { postgres, claim, composite, data } = await stageOperators(argocd);
      const page = await open(16, 'operated');
      const doubtful = Object.fromEntries(data.map((one) => [keyOf(one), 'unknown']));
      await eventually(async () =>
        expect(await marksOf(page, 'delete')).toMatchObject({ ...doubtful, [keyOf(composite)]: 'deleted' }),
      );
      expect(await reasonOf(page, keyOf(data[0]!), 'delete')).toContain('enable_persistent_volume_claim_deletion');
      const impact = ['impact', 'application/operated', '-n', 'argocd', '--cascade', '-o', 'json'];
      const rows = JSON.parse((await kinship([...impact, '--kubeconfig', cluster.kubeconfig])).stdout);
      const outcomeOf = ({ metadata }: Obj) =>
        rows.find(({ object }: Fields) => object.name === metadata.name)?.outcome;
      expect([...data, composite].map(outcomeOf)).toEqual(['Unknown', 'Unknown', 'Deleted']);

      await argocd.commit('operated', [claim]);
      await argocd.refresh('operated', 'hard');
      await eventually(async () =>
        expect(await marksOf(page, 'prune')).toMatchObject({
          ...doubtful,
          [keyOf(postgres)]: 'deleted',
          [keyOf(composite)]: 'kept',
        }),
      );
      await page.getByRole('button', { name: /at risk/ }).click();
      await shows(page, '[aria-label="At risk"]', /PersistentVolumeClaim operated\/pgdata[^]*Secret operated\/login/);
      await shows(page, '[aria-label="At risk"]', 'To keep it: Set enable_persistent_volume_claim_deletion to false');
      await page.close();
      await argocd.sync('operated');
      await goes(postgres, ...data);
      expect(await Promise.all([claim, composite].map(isGone))).toEqual([false, false]);
      await argocd.delete('operated');
      await goes(claim, composite);
    });

    test("it says which of the dialog's choices it means, and Non-cascading keeps everything", async () => {
      const disk = pvc('disk', 'spared');
      await argocd.deploy('spared', [disk]);
      const page = await open(19, 'spared');
      await page.getByRole('button', { name: 'Delete the Application' }).click();
      await shows(page, '[role=status]', /Foreground or Background: 1 deleted, .* Non-cascading keeps everything/);
      await page.getByRole('button', { name: '1 at risk' }).click();
      await shows(page, 'aside', 'To keep it: Sync it with argocd.argoproj.io/sync-options: Delete=false first.');
      await page.close();
      await argocd.api('DELETE', '/api/v1/applications/spared?cascade=false');
      await goes(application('spared'));
      await collected(cluster);
      expect((await cluster.get(disk))!.metadata.deletionTimestamp).toBeUndefined();
    });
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
    await shows(page, '.kinship-status', /11 unknown\s+100 protected/);
    await shows(page, 'main [role=alert]', 'Only 100 of the 110');
    await page.getByRole('searchbox').fill('child-0');
    expect((await edgesOf(page))['ConfigMap/linked/child-0']).toEqual(['Db.example.com/linked/orders', 'tracking']);
    expect(reads()).toBe(100);
    await cluster.patch(configMap('child-0', 'linked'), {
      metadata: { annotations: { [SYNC_OPTIONS]: 'Prune=false' } },
    });
    await eventually(async () => expect(reads()).toBeGreaterThan(100));
    await shows(page, '.kinship-status', /11 unknown\s+100 protected/);
    expect(reads()).toBeLessThan(110);
  });

  test('the API server takes the ConfigMap of `generate extension`, also from a client-side apply', async () => {
    const { stdout } = await kinship(['generate', 'extension', '-n', 'argocd']);
    await cluster.kubectl(['apply', '-f', '-'], stdout);
    const served = await fetch(new URL('extensions.js', hosts.get(19)!.urlOf('shop')));
    const { data } = (await cluster.get(configMap('kinship-extension', 'argocd')))!;
    expect(data).toEqual({ 'extension-kinship.js': await served.text() });
    expect(Buffer.byteLength(data['extension-kinship.js'])).toBeLessThan(150 * 1024);
    // argocd-server appends the next extension to it, and that one need not be valid in strict mode.
    expect(() => new Script(`${data['extension-kinship.js']} with (window) {}`)).not.toThrow();
  });
});
