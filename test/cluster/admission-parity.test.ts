/** The API server's CEL must come to the same answers as the controller's code. */
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { gitOriginOf } from '../../src/argocd/git-origin.ts';
import { COMPARE_OPTIONS, LAST_APPLIED, LINK_RECORD } from '../../src/model/keys.ts';
import { kindIdOf } from '../../src/model/kind.ts';
import { provenanceOf } from '../../src/cache/provenance.ts';
import { applyAll, dryRun, generate, isAnchored } from '../support/generated.ts';
import {
  Cluster,
  configMap,
  Controller,
  crd,
  eventually,
  gone,
  INSTANCE,
  kinship,
  metadata,
  obj,
  policy,
  rule,
  secret,
  SYNC_OPTIONS,
  TRACKING_ID,
  type Fields,
  type Obj,
} from '../support/index.ts';

const BY_LABEL = { label: { key: 'db' } };
const EXPOSED = { [INSTANCE]: 'app' };
const CHILD = { ...EXPOSED, db: 'one' };
const GUARDS = 'Prune=false,Delete=false';
const PARENTS_ID = 'app:example.com/Db:a/one';
const MERGING = policy('merging', 'Db.example.com', [
  rule('Secret', BY_LABEL, { link: 'Tracking', onGuardTaken: 'Merge' }),
  rule('Secret', BY_LABEL, { link: 'Owner' }),
]);

let cluster: Cluster;

const objectKeyOf = (object: Obj) => ({
  kindId: kindIdOf(object),
  namespace: object.metadata.namespace ?? '',
  name: object.metadata.name,
});

beforeAll(async () => {
  const crds = [
    crd('example.com', 'Db'),
    crd('example.com', 'Fleet', { scope: 'Cluster' }),
    crd('argoproj.io', 'Application'),
  ];
  cluster = await Cluster.start({ controllers: false, crds });
  await cluster.namespace('a');
  const kinds = ['ConfigMap', 'Fleet.example.com', 'Application.argoproj.io'];
  const anchoring = policy('anchoring', 'Db.example.com', [rule({ kinds }, BY_LABEL)]);
  await applyAll(cluster, await generate(cluster, 'admission', [anchoring, MERGING]));
  await eventually(async () => isAnchored(await dryRun(cluster, configMap('x', 'a', { labels: CHILD }))));
  await eventually(async () => (await dryRun(cluster, secret('x', 'a', { labels: CHILD }))).metadata.annotations);
});
afterAll(() => cluster?.stop());

describe('is it from Git?', () => {
  const manifest = ({ apiVersion, kind, metadata: { name, namespace } }: Obj, meta: Fields = {}, top: Fields = {}) =>
    JSON.stringify({
      apiVersion,
      data: { kind: 'Decoy', text: '"metadata":{"name":"decoy"}' },
      kind,
      metadata: { annotations: { note: '{"}\\' }, generation: 1, labels: EXPOSED, name, namespace, ...meta },
      spec: { kind, metadata: { labels: EXPOSED, name, namespace } },
      ...top,
    });
  const manifests = (object: Obj): Record<string, string | undefined> => ({
    none: undefined,
    own: manifest(object),
    'without a namespace': manifest(object, { namespace: undefined }),
    'without the label': manifest(object, { labels: { name: 'other' } }),
    'with the label as an annotation': manifest(object, { annotations: EXPOSED, labels: undefined }),
    'of another name': manifest(object, {
      labels: { ...EXPOSED, name: object.metadata.name },
      name: 'other',
      ownerReferences: [{ name: object.metadata.name }],
    }),
    'of another namespace': manifest(object, { namespace: 'b' }),
    'of another kind': manifest(object, {}, { kind: 'Db' }),
    'of another group': manifest(object, {}, { apiVersion: 'other.org/v1' }),
    'not JSON': 'nothing',
  });
  const trackingIds = (object: Obj): Record<string, Fields> => {
    const group = object.apiVersion.includes('/') ? object.apiVersion.split('/')[0] : '';
    const { kindId, namespace, name } = objectKeyOf(object);
    const record = (child: string) =>
      JSON.stringify({ child: `${kindId}/${namespace}/${child}`, wrote: [TRACKING_ID], trackingId: PARENTS_ID });
    return {
      none: {},
      own: { [TRACKING_ID]: `app:${group}/${object.kind}:a/${name}` },
      copied: { [TRACKING_ID]: PARENTS_ID },
      borrowed: { [TRACKING_ID]: PARENTS_ID, [LINK_RECORD]: record(name) },
      'copied with a record': { [TRACKING_ID]: PARENTS_ID, [LINK_RECORD]: record('other') },
      malformed: { [TRACKING_ID]: 'app' },
    };
  };
  const entry = (apiVersion: string, list: string, key: string, time?: string) => ({
    manager: 'argocd-controller',
    operation: 'Update',
    apiVersion,
    time,
    fieldsType: 'FieldsV1',
    fieldsV1: { 'f:metadata': { [`f:${list}`]: { [`f:${key}`]: {} } } },
  });
  const entries = ({ apiVersion, metadata: { creationTimestamp } }: Obj): Record<string, Fields> => ({
    none: { ...entry(apiVersion, 'labels', INSTANCE, creationTimestamp), manager: 'operator' },
    label: entry(apiVersion, 'labels', INSTANCE, creationTimestamp),
    manifest: entry(apiVersion, 'annotations', LAST_APPLIED, creationTimestamp),
    'another field': entry(apiVersion, 'labels', 'other', creationTimestamp),
    'older than the object': entry(apiVersion, 'labels', INSTANCE, '2020-01-01T00:00:00Z'),
  });

  test.each<[string, Obj]>([
    ['a core kind', configMap('x', 'a')],
    ['a cluster-scoped kind', obj('example.com/v1', 'Fleet', 'x')],
    ['an Application', obj('argoproj.io/v1', 'Application', 'x', 'a')],
  ])('admission anchors %s just when the answer is No', async (_what, blank) => {
    const live = await cluster.create({ ...blank, metadata: { ...blank.metadata, labels: EXPOSED } });
    const path = `${await cluster.path(live)}?dryRun=All&fieldManager=operator`;
    const answers = new Set<string>();
    const disagreements: string[] = [];
    for (const [applied, text] of Object.entries(manifests(live))) {
      // The manifest is stored first, since a write that changed it would take it from Argo CD's field manager.
      const stored = await cluster.patch(live, { metadata: { annotations: { [LAST_APPLIED]: text ?? null } } });
      for (const [id, tracking] of Object.entries(trackingIds(live)))
        for (const [fields, one] of Object.entries(entries(live))) {
          const annotations = { ...stored.metadata.annotations, ...tracking };
          const meta = { ...stored.metadata, labels: CHILD, annotations, managedFields: [one] };
          const result: Obj = await cluster.request('PUT', path, { ...stored, metadata: meta });
          const { managed } = provenanceOf(result.metadata, objectKeyOf(live), undefined);
          const borrowed = managed?.annotations[TRACKING_ID] !== undefined;
          const answer = gitOriginOf(result.metadata, objectKeyOf(live), [INSTANCE], borrowed);
          answers.add(answer);
          if (isAnchored(result) !== (answer === 'No'))
            disagreements.push(`${answer}: manifest ${applied}, tracking-id ${id}, managed ${fields}`);
        }
    }
    expect(disagreements).toEqual([]);
    expect([...answers].sort()).toEqual(['No', 'Unsure', 'Yes']);
  });

  test("a parent's manifest of 200 KB is within the server's budget for an expression", async () => {
    const child = configMap('large', 'a');
    const text = manifest(child, { name: 'parent' }, { spec: { text: 'x'.repeat(200_000) } });
    const annotations = { [LAST_APPLIED]: text };
    expect(isAnchored(await dryRun(cluster, configMap('large', 'a', { labels: CHILD, annotations })))).toBe(true);
  });
});

describe('onGuardTaken: Merge', () => {
  const admitted = async (annotations?: Fields, meta?: Fields) =>
    (await dryRun(cluster, secret('x', 'a', { labels: CHILD, annotations, ...meta }))).metadata;
  const ODD = 'a="b\\c"\n\t\u0007é😀';

  test.each<[Fields | undefined, string, string]>([
    [undefined, GUARDS, 'IgnoreExtraneous'],
    [{ [SYNC_OPTIONS]: '' }, GUARDS, 'IgnoreExtraneous'],
    [{ [SYNC_OPTIONS]: 'Replace=true, Delete=false' }, 'Replace=true, Delete=false,Prune=false', 'IgnoreExtraneous'],
    [{ [SYNC_OPTIONS]: ODD, [COMPARE_OPTIONS]: 'Other' }, `${ODD},${GUARDS}`, 'Other,IgnoreExtraneous'],
  ])('appends the guards to %j, with a record that the controller reads', async (originals, sync, compare) => {
    const result = await admitted(originals);
    const merged = { [SYNC_OPTIONS]: sync, [COMPARE_OPTIONS]: compare };
    expect(result.ownerReferences).toBeUndefined();
    expect(result.annotations).toEqual({ ...merged, [LINK_RECORD]: expect.any(String) });
    expect(JSON.parse(result.annotations[LINK_RECORD])).toEqual({
      child: 'Secret/a/x',
      policy: 'merging',
      wrote: [SYNC_OPTIONS, COMPARE_OPTIONS],
      originals: originals ?? {},
    });
    const { managed } = provenanceOf(result, { kindId: 'Secret', namespace: 'a', name: 'x' }, undefined);
    expect(managed).toMatchObject({ annotations: merged, merges: true });
  });

  test('does not claim a guard that the writer set', async () => {
    const { annotations } = await admitted({ [COMPARE_OPTIONS]: 'IgnoreExtraneous' });
    expect(JSON.parse(annotations[LINK_RECORD])).toMatchObject({ wrote: [SYNC_OPTIONS] });
    expect(JSON.parse(annotations[LINK_RECORD]).originals).toEqual({});
  });

  test('leaves a value that contradicts a guard, and no later rule anchors the child', async () => {
    const result = await admitted({ [SYNC_OPTIONS]: 'Prune=true' });
    expect(result.annotations).toEqual({ [SYNC_OPTIONS]: 'Prune=true' });
    expect(result.ownerReferences).toBeUndefined();
  });

  test('guards a child whose name is yet to be generated', async () => {
    const { annotations } = await admitted(undefined, { name: undefined, generateName: 'x-' });
    expect(annotations).toEqual({ [SYNC_OPTIONS]: GUARDS, [COMPARE_OPTIONS]: 'IgnoreExtraneous' });
  });

  test("keeps the rest of the child's own record, and nothing of a copied one", async () => {
    const record = {
      child: 'Secret/a/x',
      policy: 'merging',
      parent: 'Db.example.com/a/one',
      wrote: [TRACKING_ID, SYNC_OPTIONS, COMPARE_OPTIONS],
      trackingId: PARENTS_ID,
      originals: { [SYNC_OPTIONS]: 'Old=true', [COMPARE_OPTIONS]: 'Other' },
    };
    const present = {
      [TRACKING_ID]: PARENTS_ID,
      [SYNC_OPTIONS]: 'New=true',
      [COMPARE_OPTIONS]: 'Other,IgnoreExtraneous',
    };
    const after = async (child: string) =>
      JSON.parse(
        (await admitted({ ...present, [LINK_RECORD]: JSON.stringify({ ...record, child }) })).annotations[LINK_RECORD],
      );
    const originals = { [SYNC_OPTIONS]: 'New=true' };
    expect(await after('Secret/a/x')).toEqual({ ...record, originals: { ...record.originals, ...originals } });
    expect(await after('Secret/a/y')).toEqual({
      child: 'Secret/a/x',
      policy: 'merging',
      wrote: [SYNC_OPTIONS],
      originals,
    });
  });

  test('the controller links the child without an owner, and unlink restores the original', async () => {
    const originals = { [SYNC_OPTIONS]: 'Replace=true' };
    const parent = obj('example.com/v1', 'Db', 'one', 'a', { annotations: { [TRACKING_ID]: PARENTS_ID } });
    const [, document] = await cluster.createAll(parent, MERGING);
    const child = await cluster.create(secret('linked', 'a', { labels: CHILD, annotations: originals }), 'operator');
    await Controller.start(cluster);
    await eventually(async () =>
      expect((await metadata(cluster, child)).annotations[LINK_RECORD]).toContain('"parent"'),
    );
    expect((await metadata(cluster, child)).ownerReferences).toBeUndefined();
    await cluster.delete(document);
    await gone(cluster, document);
    const result = await kinship(['unlink', 'merging', '--include-protection'], { kubeconfig: cluster.kubeconfig });
    expect(result).toMatchObject({ code: 0 });
    expect((await metadata(cluster, child)).annotations).toEqual(originals);
  });
});
