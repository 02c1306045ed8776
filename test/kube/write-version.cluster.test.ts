import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { applyAll, generate } from '../support/generated.ts';
import {
  annotations,
  Api,
  Cluster,
  Controller,
  crd,
  eventually,
  gone,
  install,
  kinship,
  linked,
  obj,
  owners,
  pod,
  policy,
  readyCondition,
  rule,
  untouched,
  type Fields,
  type Obj,
} from '../support/index.ts';

const RBAC = 'rbac.authorization.k8s.io';
const GROUP = 'disks.example.com';
const BY_LABEL = { label: { key: 'db' } };
const labels = { db: 'one' };
const TEXT = { type: 'string' };
const [NARROW, WIDE] = [{ size: TEXT }, { size: TEXT, onDelete: TEXT }];
const DEFAULTING = { size: TEXT, onDelete: { ...TEXT, default: 'Erase' } };
const [SMALL, FULL] = [{ size: '1Gi' }, { size: '1Gi', onDelete: 'Keep' }];

let cluster: Cluster;

/** The fields of spec and status at each version. */
function definition(kind: string, fields: Fields, storage: string, unserved?: string): Obj {
  const base = crd(GROUP, kind);
  const versions = Object.entries(fields).map(([name, properties]) => {
    const part = { type: 'object', properties };
    const openAPIV3Schema = { type: 'object', properties: { spec: part, status: part } };
    return { name, served: name !== unserved, storage: name === storage, schema: { openAPIV3Schema } };
  });
  return { ...base, spec: { ...base.spec, versions } };
}

function disk(kind: string, version: string, name: string, spec: Fields, meta: Fields = { labels }): Obj {
  return obj(`${GROUP}/${version}`, kind, name, 'a', meta, { spec, status: spec });
}

/** Applies a changed CRD, and waits until `probe` shows that the server uses it. */
async function redefine(changed: Obj, probe: () => Promise<unknown>): Promise<void> {
  await cluster.apply(changed);
  await eventually(probe);
}

/** Whether the server now prunes `onDelete` from what is created at this version. */
async function prunes(kind: string, version: string): Promise<boolean> {
  const probe = disk(kind, version, 'probe', FULL);
  const { spec } = await cluster.request('POST', `${await cluster.collectionPath(probe)}?dryRun=All`, probe);
  return spec.onDelete === undefined;
}

async function storageHash(kind: string): Promise<string> {
  const { resources } = await cluster.request('GET', `/apis/${GROUP}/v1`);
  return resources.find((resource: Fields) => resource.kind === kind).storageVersionHash;
}

async function enforce(kind: string, children = `${kind}.${GROUP}`): Promise<Obj> {
  const wanted = policy(kind.toLowerCase(), 'Db.example.com', [rule(children, BY_LABEL)]);
  await applyAll(cluster, [...(await generate(cluster, 'rbac', [wanted])), wanted]);
  return wanted;
}

async function isWhole(before: Obj): Promise<void> {
  const { spec, status, metadata } = (await cluster.get(before))!;
  expect([spec, status, metadata.generation]).toEqual([before.spec, before.status, before.metadata.generation]);
}

async function linksAndWithdraws(child: Obj, children?: string): Promise<void> {
  const wanted = await enforce(child.kind, children);
  await linked(cluster, child, 'Db/one');
  await isWhole(child);
  await cluster.delete(wanted);
  await gone(cluster, wanted);
  expect(await owners(cluster, child)).toEqual([]);
  await isWhole(child);
}

async function refuses(child: Obj, message: RegExp): Promise<void> {
  await eventually(async () => {
    expect(await readyCondition(cluster, child.kind.toLowerCase())).toMatchObject({
      status: 'False',
      message: expect.stringMatching(message),
    });
  });
  expect((await cluster.get(child))?.metadata.resourceVersion).toBe(child.metadata.resourceVersion);
}

/** At v1, `onDelete` is called `reclaim`. For the kind Forgetful, the conversion loses it. */
const webhook = createServer((request, response) => {
  void json(request).then((body) => {
    const { apiVersion, kind, request: review } = body as Fields;
    const convertedObjects = review.objects.map((object: Obj) => {
      const convert = ({ size, onDelete, reclaim }: Fields): Fields =>
        object.kind === 'Forgetful' ? { size } : { size, onDelete: reclaim, reclaim: onDelete };
      const { spec, status } = object;
      return { ...object, apiVersion: review.desiredAPIVersion, spec: convert(spec), status: convert(status) };
    });
    const answer = { uid: review.uid, result: { status: 'Success' }, convertedObjects };
    response.setHeader('content-type', 'application/json').end(JSON.stringify({ apiVersion, kind, response: answer }));
  });
});

function converted(kind: string, storage: string, unserved?: string): Obj {
  const base = definition(kind, { v1beta1: WIDE, v1: { size: TEXT, reclaim: TEXT } }, storage, unserved);
  const url = `https://127.0.0.1:${(webhook.address() as AddressInfo).port}`;
  const clientConfig = { url, caBundle: readFileSync(cluster.certFile, 'base64') };
  const conversion = { strategy: 'Webhook', webhook: { clientConfig, conversionReviewVersions: ['v1'] } };
  return { ...base, spec: { ...base.spec, conversion } };
}

beforeAll(async () => {
  cluster = await Cluster.start({ controllers: false, crds: [crd('example.com', 'Db')] });
  webhook.setSecureContext({ cert: readFileSync(cluster.certFile), key: readFileSync(cluster.keyFile) });
  await once(webhook.listen(0, '127.0.0.1'), 'listening');
  await install(cluster);
  await cluster.create(obj('example.com/v1', 'Db', 'one', await cluster.namespace('a')));
  const kubeconfig = await cluster.serviceAccountKubeconfig();
  await Controller.start(cluster, { kubeconfig, flags: ['--policy-selector=!shard'] });
});
afterAll(async () => {
  await cluster?.stop();
  webhook.close().closeAllConnections();
});

describe('without conversion', () => {
  test.concurrent.each([
    ['the preferred version lacks a field', 'Plain', NARROW, FULL, ''],
    ['the policy names a version that lacks a field', 'Named', NARROW, FULL, '.v1'],
    ['the preferred version would add a default', 'Defaulted', DEFAULTING, SMALL, ''],
  ])('a link changes only metadata where %s', async (_what, kind, v1, spec, version) => {
    await cluster.define(definition(kind, { v1beta1: WIDE, v1 }, 'v1beta1'));
    await linksAndWithdraws(await cluster.create(disk(kind, 'v1beta1', 'd', spec)), `${kind}${version}.${GROUP}`);
  });

  test.concurrent("a parent's health verdict changes only metadata", async () => {
    await cluster.define(definition('Parent', { v1beta1: WIDE, v1: NARROW }, 'v1beta1'));
    const parent = await cluster.create(disk('Parent', 'v1beta1', 'one', FULL, {}));
    await cluster.create(pod('worker', 'a', { labels }));
    const wanted = policy('parent', `Parent.${GROUP}`, [
      rule('Pod', BY_LABEL, { link: 'None', health: { rollUp: {} } }),
    ]);
    await applyAll(cluster, [...(await generate(cluster, 'rbac', [wanted])), wanted]);
    await eventually(async () => 'kinship.dev/health' in (await annotations(cluster, parent)));
    await isWhole(parent);
    await cluster.delete(wanted);
    await gone(cluster, wanted);
    await untouched(cluster, parent);
    await isWhole(parent);
  });

  test.concurrent('a storage version that is not served is written through one with the same fields', async () => {
    await cluster.define(definition('Twin', { v1beta1: WIDE, v1: NARROW, v1alpha1: WIDE }, 'v1alpha1', 'v1alpha1'));
    await linksAndWithdraws(await cluster.create(disk('Twin', 'v1beta1', 'd', FULL)));
  });

  test.concurrent.each([
    ['Narrower', NARROW],
    ['Adding', DEFAULTING],
  ])('%s: with no such version nothing is written, until the storage version is served', async (kind, v1) => {
    const fields = { v1, v1beta1: WIDE };
    await cluster.define(definition(kind, fields, 'v1beta1', 'v1beta1'));
    const child = await cluster.create(disk(kind, 'v1', 'd', SMALL));
    await enforce(kind);
    await refuses(child, /does not serve its storage version v1beta1, and every served version drops a field or adds/);
    await cluster.apply(definition(kind, fields, 'v1beta1'));
    await linked(cluster, child, 'Db/one');
    await isWhole(child);
  });

  test.concurrent('of the objects stored at an older version, only those that lose nothing are written', async () => {
    const fields = { v1beta1: WIDE, v1: NARROW };
    await cluster.define(definition('Old', fields, 'v1beta1'));
    const [full, small] = await cluster.createAll(
      disk('Old', 'v1beta1', 'full', FULL),
      disk('Old', 'v1beta1', 'small', SMALL),
    );
    await redefine(definition('Old', fields, 'v1'), () => prunes('Old', 'v1beta1'));
    await enforce('Old');
    await linked(cluster, small, 'Db/one');
    await isWhole(small);
    await refuses(full, /would lose \.spec\.onDelete, which it has at v1beta1\. Migrate the stored objects to v1/);
  });

  test.concurrent('an object stored at an older version is not given the defaults of the new one', async () => {
    const fields = { v1beta1: WIDE, v1: DEFAULTING };
    await cluster.define(definition('Gain', fields, 'v1beta1'));
    const [full, small] = await cluster.createAll(
      disk('Gain', 'v1beta1', 'full', FULL),
      disk('Gain', 'v1beta1', 'small', SMALL),
    );
    await cluster.apply(definition('Gain', fields, 'v1'));
    await enforce('Gain');
    await linked(cluster, full, 'Db/one');
    await isWhole(full);
    // The confinement already turns down the dry run. A test of `unlink` below shows the case without it.
    await refuses(small, /may change nothing but metadata/);
  });

  test.concurrent('an older stored version that cannot be read stops writes until it is migrated', async () => {
    const fields = { v1beta1: WIDE, v1: NARROW };
    await cluster.define(definition('Hidden', fields, 'v1beta1'));
    const stored = await cluster.create(disk('Hidden', 'v1beta1', 'd', FULL));
    const child = (await cluster.get({ ...stored, apiVersion: `${GROUP}/v1` }))!;
    const changed = await cluster.apply(definition('Hidden', fields, 'v1', 'v1beta1'));
    await enforce('Hidden');
    await refuses(child, /may still be stored at v1beta1.*status\.storedVersions/);
    await cluster.patch(changed, { status: { storedVersions: ['v1'] } }, 'status');
    await linked(cluster, child, 'Db/one');
  });

  test.concurrent('a change of the storage version is followed while the controller runs', async () => {
    const fields = { v1: NARROW, v1beta1: WIDE };
    await cluster.define(definition('Moving', fields, 'v1'));
    await enforce('Moving');
    await linked(cluster, await cluster.create(disk('Moving', 'v1', 'early', SMALL)), 'Db/one');
    await redefine(definition('Moving', fields, 'v1beta1'), async () => !(await prunes('Moving', 'v1beta1')));
    const late = await cluster.create(disk('Moving', 'v1beta1', 'late', FULL));
    await linked(cluster, late, 'Db/one');
    await isWhole(late);
  });
});

describe('with a conversion webhook', () => {
  test.concurrent('an object stored at an older version is written if its conversion keeps everything', async () => {
    await cluster.define(converted('Renamed', 'v1beta1'));
    const child = await cluster.create(disk('Renamed', 'v1beta1', 'd', FULL));
    await cluster.apply(converted('Renamed', 'v1'));
    await linksAndWithdraws(child);
  });

  test.concurrent('a conversion that loses a field is avoided, or else refused', async () => {
    await cluster.define(converted('Forgetful', 'v1beta1'));
    const child = await cluster.create(disk('Forgetful', 'v1beta1', 'd', FULL));
    await linksAndWithdraws(child);
    await redefine(converted('Forgetful', 'v1'), () => prunes('Forgetful', 'v1beta1'));
    const before = (await cluster.get(child))!;
    await enforce('Forgetful');
    await refuses(before, /would lose \.spec\.onDelete/);
  });

  test.concurrent('nothing is written if the storage version is not served', async () => {
    await cluster.define(converted('Unserved', 'v1', 'v1'));
    const child = await cluster.create(disk('Unserved', 'v1beta1', 'd', FULL));
    await enforce('Unserved');
    await refuses(child, /does not serve its storage version v1, and its conversion webhook/);
  });
});

describe('unlink, for a user who may not read CRDs', () => {
  /** A child with a link of a policy that no controller runs, and what `unlink` makes of it. */
  async function unlinkAs(child: Obj, prepare?: () => Promise<void>): Promise<{ code: number | null; stderr: string }> {
    const name = child.kind.toLowerCase();
    const wanted = policy(name, 'Db.example.com', [rule(`${child.kind}.${GROUP}`, BY_LABEL)], { mode: 'Audit' });
    const { uid } = (await cluster.get(obj('example.com/v1', 'Db', 'one', 'a')))!.metadata;
    const ownerReferences = [{ apiVersion: 'example.com/v1', kind: 'Db', name: 'one', uid }];
    await cluster.apply({ ...child, metadata: { ...child.metadata, ownerReferences } }, `kinship/${name}`);
    await prepare?.();
    const rules = [
      { apiGroups: ['kinship.dev', 'example.com', GROUP], resources: ['*'], verbs: ['get', 'list', 'patch'] },
      { apiGroups: [''], resources: ['namespaces'], verbs: ['get'] },
    ];
    const grant = {
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name },
      subjects: [{ kind: 'ServiceAccount', name, namespace: 'a' }],
    };
    await cluster.createAll(
      { ...wanted, metadata: { name, labels: { shard: 'none' } } },
      obj('v1', 'ServiceAccount', name, 'a'),
      obj(`${RBAC}/v1`, 'ClusterRole', name, undefined, {}, { rules }),
      obj(`${RBAC}/v1`, 'ClusterRoleBinding', name, undefined, {}, grant),
    );
    return kinship(['unlink', name], { kubeconfig: await cluster.serviceAccountKubeconfig('a', name) });
  }

  test.concurrent('finds the storage version in discovery', async () => {
    await cluster.define(definition('Freed', { v1beta1: WIDE, v1: NARROW }, 'v1beta1'));
    const child = disk('Freed', 'v1beta1', 'd', FULL);
    expect(await unlinkAs(child)).toMatchObject({ code: 0 });
    expect(await owners(cluster, child)).toEqual([]);
    expect(await cluster.get(child)).toMatchObject({ spec: FULL, status: FULL });
  });

  test.concurrent.each([
    ['Kept', NARROW, FULL, 'would lose .spec.onDelete'],
    ['Spared', DEFAULTING, SMALL, 'would change in .spec.onDelete at v1'],
  ])('%s: leaves an object that would change, and says why', async (kind, v1, spec, message) => {
    const fields = { v1beta1: WIDE, v1 };
    await cluster.define(definition(kind, fields, 'v1beta1'));
    const child = disk(kind, 'v1beta1', 'd', spec);
    const move = async (): Promise<void> => {
      const before = await storageHash(kind);
      await redefine(definition(kind, fields, 'v1'), async () => (await storageHash(kind)) !== before);
    };
    expect(await unlinkAs(child, move)).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
    expect(await owners(cluster, child)).toEqual(['Db/one']);
    expect((await cluster.get(child))?.spec).toEqual(spec);
  });
});

// docs/security.md states this limit. If a release of Kubernetes lifts it, this test fails and the page can change.
test('the confinement cannot see that a patch at another version drops a field', async () => {
  await cluster.define(definition('Blind', { v1beta1: WIDE, v1: NARROW }, 'v1beta1'));
  const stored = await cluster.create(disk('Blind', 'v1beta1', 'd', FULL, {}));
  await enforce('Blind');
  const account = new Api(cluster.port, await cluster.serviceAccountToken());
  const atV1 = { ...stored, apiVersion: `${GROUP}/v1` };
  await eventually(() => expect(account.patch(atV1, { spec: { size: '2Gi' } })).rejects.toThrow(/kinship-confinement/));
  await account.patch(atV1, { metadata: { annotations: { 'kinship.dev/health': 'Healthy' } } });
  account.closeConnections();
  expect((await cluster.get(stored))?.spec).toEqual(SMALL);
});
