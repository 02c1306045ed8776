/** The API server's CEL must come to the same answers as the controller's code. */
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { gitOriginOf } from '../../src/argocd/git-origin.ts';
import {
  CHILD_ANNOTATIONS,
  COMPARE_OPTIONS,
  HOOK,
  IGNORED_HOOK,
  LAST_APPLIED,
  LINK_RECORD,
  RESOURCE_POLICY,
} from '../../src/model/keys.ts';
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
  pvc,
  rule,
  service,
  secret,
  SYNC_OPTIONS,
  TRACKING_ID,
  type Fields,
  type Obj,
} from '../support/index.ts';

const BY_LABEL = { label: { key: 'db' } };
const EXPOSED = { [INSTANCE]: 'app' };
const CHILD = { ...EXPOSED, db: 'one' };
const GUARDS = 'Prune=false,Delete=false,SetBy=kinship';
const IGNORE = 'IgnoreExtraneous,SetBy=kinship';
const BOTH_GUARDS = { [SYNC_OPTIONS]: GUARDS, [COMPARE_OPTIONS]: IGNORE };
const PARENTS_ID = 'app:example.com/Db:a/one';
const MERGING = policy('merging', 'Db.example.com', [
  rule('Secret', BY_LABEL, { link: 'Tracking', onGuardTaken: 'Merge' }),
  rule('Secret', BY_LABEL, { link: 'Owner' }),
]);

const ofCase = (name: string, ...kinds: string[]): Fields => ({ kinds, selector: { matchLabels: { case: name } } });
const [PVC, ROLE] = ['PersistentVolumeClaim', 'Role.rbac.authorization.k8s.io'];
const GUARDING = policy('guarding', 'Db.example.com', [
  rule(ofCase('wiped', PVC), [], { link: 'Protect', onGuardTaken: 'Anchor' }),
  rule(ofCase('protect', PVC, 'Service'), [], { link: 'Protect' }),
  rule(ofCase('or-anchor', PVC), BY_LABEL, { link: 'Tracking', onGuardTaken: 'Anchor' }),
  rule(ofCase('tracking', PVC, ROLE), BY_LABEL, { link: 'Tracking' }),
  rule(ofCase('tracking', PVC), BY_LABEL, { link: 'Owner', name: 'a-later-owner' }),
  rule('LimitRange', BY_LABEL, { link: 'Tracking', unless: { kinds: ['Node'] } }),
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
  await applyAll(cluster, await generate(cluster, 'admission', [anchoring, GUARDING, MERGING]));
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
    const own = `app:${group}/${object.kind}:a/${name}`;
    const record = (child: string, trackingId = PARENTS_ID) =>
      JSON.stringify({ child: `${kindId}/${namespace}/${child}`, wrote: [TRACKING_ID], trackingId });
    return {
      none: {},
      own: { [TRACKING_ID]: own },
      lent: { [TRACKING_ID]: own, [LINK_RECORD]: record(name, own) },
      'own, with the record of an earlier link': { [TRACKING_ID]: own, [LINK_RECORD]: record(name) },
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
    // Each update strips the guards, since admission leaves alone an object that was labelled and unprotected before.
    const guarded = { labels: EXPOSED, annotations: { [SYNC_OPTIONS]: GUARDS } };
    const live = await cluster.create({ ...blank, metadata: { ...blank.metadata, ...guarded } });
    const path = `${await cluster.path(live)}?dryRun=All&fieldManager=operator`;
    const answers = new Set<string>();
    const disagreements: string[] = [];
    for (const [applied, text] of Object.entries(manifests(live))) {
      // The manifest is stored first, since a write that changed it would take it from Argo CD's field manager.
      const stored = await cluster.patch(live, { metadata: { annotations: { [LAST_APPLIED]: text ?? null } } });
      for (const [id, tracking] of Object.entries(trackingIds(live)))
        for (const [fields, one] of Object.entries(entries(live))) {
          const annotations = { ...stored.metadata.annotations, [SYNC_OPTIONS]: undefined, ...tracking };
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

describe('without Merge', () => {
  const meta = (name: string, annotations?: Fields): Fields => ({ labels: { ...CHILD, case: name }, annotations });
  const TAKEN = { [SYNC_OPTIONS]: 'Replace=true' };
  const KEPT = { [COMPARE_OPTIONS]: IGNORE, [RESOURCE_POLICY]: 'keep' };

  test.each<[string, Fields | undefined, Fields]>([
    ['tracking', undefined, BOTH_GUARDS],
    ['protect', undefined, BOTH_GUARDS],
    ['or-anchor', undefined, BOTH_GUARDS],
    ['tracking', TAKEN, { ...KEPT, [HOOK]: IGNORED_HOOK }],
    ['tracking', { ...TAKEN, 'helm.sh/hook': 'pre-install' }, KEPT],
    ['tracking', { [COMPARE_OPTIONS]: 'Other' }, { [SYNC_OPTIONS]: GUARDS, [HOOK]: IGNORED_HOOK }],
  ])(
    'a PVC of the rule %s with %j gets annotations that the controller knows, and no owner',
    async (name, own, added) => {
      const { metadata: result } = await dryRun(cluster, pvc('x', 'a', meta(name, own)));
      expect(result.ownerReferences).toBeUndefined();
      expect(result.annotations).toEqual({ ...own, ...added, [LINK_RECORD]: expect.any(String) });
      const { managed } = provenanceOf(result, { kindId: PVC, namespace: 'a', name: 'x' }, undefined);
      expect([managed?.annotations, managed?.policy, managed?.merges]).toEqual([added, 'guarding', undefined]);
    },
  );

  test.each<[string, Obj]>([
    ['data whose operator wipes annotations', pvc('x', 'a', meta('wiped'))],
    ['data with a taken guard, if its rule asks for that', pvc('x', 'a', meta('or-anchor', TAKEN))],
    ['what a Protect rule covers, if it holds no data', service('x', 'a', meta('protect'))],
    ['a role', obj('rbac.authorization.k8s.io/v1', 'Role', 'x', 'a', meta('tracking'))],
  ])('the anchor remains for %s', async (_what, object) => {
    const result = await dryRun(cluster, object);
    expect([isAnchored(result), result.metadata.annotations]).toEqual([true, object.metadata.annotations]);
  });

  test.each<[string, Fields, Fields]>([
    ['its guards', {}, BOTH_GUARDS],
    ['keep and no hook', { ...TAKEN, [TRACKING_ID]: PARENTS_ID }, KEPT],
  ])('an operator that wipes the annotations of a child with %s leaves nothing to write', async (what, own, link) => {
    const name = `wiped-${what.length}`;
    const wrote = Object.keys(CHILD_ANNOTATIONS).filter((key) => key in link);
    const record = { child: `${PVC}/a/${name}`, format: 2, policy: 'guarding', parent: 'Db.example.com/a/one', wrote };
    const annotations = { ...own, ...link, [LINK_RECORD]: JSON.stringify(record) };
    const live = await cluster.create(pvc(name, 'a', meta('tracking', annotations)), 'kinship/guarding');
    const wiped = await cluster.replace({ ...live, metadata: { ...live.metadata, annotations: own } });
    expect(wiped.metadata.annotations).toEqual(annotations);
  });

  test('an update is left alone if the controller has taken all protection off but keep', async () => {
    const record = { child: `${PVC}/a/released`, format: 2, policy: 'guarding', wrote: [RESOURCE_POLICY] };
    const annotations = { ...TAKEN, [RESOURCE_POLICY]: 'keep', [LINK_RECORD]: JSON.stringify(record) };
    const live = await cluster.create(pvc('released', 'a', meta('tracking', annotations)), 'kinship/guarding');
    const updated = await cluster.patch(live, { metadata: { labels: { team: 'data' } } });
    expect(updated.metadata.annotations).toEqual(annotations);
  });

  describe('a child with a lent tracking-id, even of a rule that admission skips,', () => {
    let names = 0;
    const lent = async () => {
      const name = `lent-${names++}`;
      const trackingId = `app:/LimitRange:a/${name}`;
      const link = { [TRACKING_ID]: trackingId, ...BOTH_GUARDS, [HOOK]: IGNORED_HOOK };
      const wrote = Object.keys(CHILD_ANNOTATIONS).filter((key) => key in link);
      const record = {
        child: `LimitRange/a/${name}`,
        format: 2,
        policy: 'guarding',
        parent: 'Db.example.com/a/one',
        wrote,
        trackingId,
      };
      const annotations = { ...link, [LINK_RECORD]: JSON.stringify(record) };
      return cluster.create(obj('v1', 'LimitRange', name, 'a', { annotations }), 'kinship/guarding');
    };
    const written = async (live: Obj, annotations: Fields, manager: string): Promise<Fields> => {
      const path = `${await cluster.path(live)}?fieldManager=${manager}`;
      const object = {
        ...live,
        metadata: { ...live.metadata, annotations },
        spec: { limits: [{ type: 'Container' }] },
      };
      return (await cluster.request('PUT', path, object)).metadata.annotations;
    };
    const idOf = ({ metadata }: Obj): Fields => ({ [TRACKING_ID]: metadata.annotations[TRACKING_ID] });

    test('gets back all that a write strips from beside it', async () => {
      const live = await lent();
      expect(await written(live, idOf(live), 'operator')).toEqual(live.metadata.annotations);
    });

    test('gets keep if a write replaces its sync-options', async () => {
      const live = await lent();
      const annotations = { ...live.metadata.annotations, ...TAKEN };
      expect(await written(live, annotations, 'operator')).toEqual({
        ...annotations,
        ...KEPT,
        [LINK_RECORD]: expect.stringContaining(RESOURCE_POLICY),
      });
    });

    test('is left alone if the id goes too, or if Argo CD replaces it with a manifest', async () => {
      expect(await written(await lent(), {}, 'operator')).toBeUndefined();
      const live = await lent();
      expect(await written(live, idOf(live), 'argocd-controller')).toEqual(idOf(live));
    });
  });
});

describe('onGuardTaken: Merge', () => {
  const admitted = async (annotations?: Fields, meta?: Fields) =>
    (await dryRun(cluster, secret('x', 'a', { labels: CHILD, annotations, ...meta }))).metadata;
  const ODD = 'a="b\\c"\n\t\u0007é😀';

  test.each<[Fields | undefined, string, string]>([
    [undefined, GUARDS, IGNORE],
    [{ [SYNC_OPTIONS]: '' }, GUARDS, IGNORE],
    [{ [SYNC_OPTIONS]: 'Replace=true, Delete=false' }, 'Replace=true, Delete=false,Prune=false,SetBy=kinship', IGNORE],
    [{ [SYNC_OPTIONS]: ODD, [COMPARE_OPTIONS]: 'Other' }, `${ODD},${GUARDS}`, `Other,${IGNORE}`],
  ])('appends the guards to %j, with a record that the controller reads', async (originals, sync, compare) => {
    const result = await admitted(originals);
    const merged = { [SYNC_OPTIONS]: sync, [COMPARE_OPTIONS]: compare };
    expect(result.ownerReferences).toBeUndefined();
    expect(result.annotations).toEqual({ ...merged, [LINK_RECORD]: expect.any(String) });
    expect(JSON.parse(result.annotations[LINK_RECORD])).toEqual({
      child: 'Secret/a/x',
      format: 2,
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

  test.each(['Prune=true', 'Prune=true,Prune=false'])(
    'leaves %s, which contradicts a guard, and no later rule anchors the child',
    async (value) => {
      const result = await admitted({ [SYNC_OPTIONS]: value });
      expect(result.annotations).toEqual({ [SYNC_OPTIONS]: value });
      expect(result.ownerReferences).toBeUndefined();
    },
  );

  test('guards a child whose name is yet to be generated', async () => {
    const { annotations } = await admitted(undefined, { name: undefined, generateName: 'x-' });
    expect(annotations).toEqual(BOTH_GUARDS);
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
      format: 2,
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
