import { describe, expect, test } from '@jest/globals';
import { readApplication } from '../../src/argocd/application.ts';
import type { ArgoCd } from '../../src/argocd/argocd.ts';
import { describePrediction } from '../../src/deletion/describe.ts';
import { predictionPaths } from '../../src/deletion/fields.ts';
import { Predictor } from '../../src/deletion/predictor.ts';
import { ClusterView } from '../../src/deletion/cluster-view.ts';
import { globMatches } from '../../src/argocd/glob.ts';
import { projectSpec, permissionOf } from '../../src/argocd/project.ts';
import { exclusionsIn, settingsIn } from '../../src/argocd/settings.ts';
import { isSafe } from '../../src/argocd/exposure.ts';
import { guardsFor } from '../../src/link/protection.ts';
import type { DecisionContext } from '../../src/link/context.ts';
import { BUILTIN_KINDS } from '../../src/model/builtin-kinds.ts';
import { NO_METADATA, type CachedObject, type DesiredMetadata } from '../../src/model/cached-object.ts';
import { HOOK, IGNORED_HOOK } from '../../src/model/keys.ts';
import { transform } from '../../src/cache/transform.ts';
import { Projection } from '../../src/cache/projection.ts';
import { INSTANCE, SYNC_OPTIONS, TRACKING_ID, type Fields } from '../support/objects.ts';

const labelKeys = [INSTANCE];
const kindOf = (id: string) => BUILTIN_KINDS.find(id)!;
const entry = (metadata: Fields, id = 'ConfigMap') =>
  transform(
    { metadata: { name: 'child', namespace: 'shop', ...metadata } },
    new Projection(kindOf(id), predictionPaths(id)),
    labelKeys,
  );
const labelled = { labels: { [INSTANCE]: 'shop' } };
/** Predicts for a cluster that holds one object. */
function predictorOf(argocd: ArgoCd) {
  const alone = (object: CachedObject) => {
    const get = (kindId: string) => (kindId === object.kind.id ? object : undefined);
    const store = { get, entries: () => [object], indexer: () => undefined, whyUnknown: () => undefined };
    return new Predictor(new ClusterView({ store, catalog: BUILTIN_KINDS, argocd, saved: false }));
  };
  return {
    of(object: CachedObject, desired?: DesiredMetadata) {
      const prediction = desired ? alone(object).after(object, desired) : alone(object).of(object);
      return { ...prediction, pruned: Boolean(prediction.onSync), deleted: Boolean(prediction.onDeletion) };
    },
  };
}
const withApplication = (fields: Fields, more: Partial<ArgoCd> = {}) => {
  const applications = new Map([['shop', readApplication({ metadata: { name: 'shop' }, ...fields })]]);
  return predictorOf({ method: 'label', labelKeys, applications, ...more });
};

describe('a prediction', () => {
  test('does not take a lent tracking-id for a sign of Git, and knows what the ignored hook does', () => {
    const trackingId = 'shop:/ConfigMap:shop/child';
    const lent = {
      [TRACKING_ID]: trackingId,
      [HOOK]: IGNORED_HOOK,
      [SYNC_OPTIONS]: 'Prune=false,Delete=false,SetBy=kinship',
    };
    const record = JSON.stringify({ child: 'ConfigMap/shop/child', format: 2, wrote: Object.keys(lent), trackingId });
    const predict = (more: Fields = {}, finalizers: string[] = []) =>
      withApplication({ metadata: { name: 'shop', finalizers } }, { method: 'annotation' }).of(
        entry({ annotations: { ...lent, 'kinship.dev/link': record, ...more } }),
      );
    expect(predict()).toMatchObject({
      drawn: 'top',
      inGit: false,
      pruned: false,
      deleted: false,
      outOfSync: false,
      assumes: [],
    });
    expect(describePrediction(predict())[0]).toContain('makes no diff and whose health does not count');
    const hook = { 'helm.sh/hook': 'post-delete' };
    expect(predict(hook).deleted).toBe(false);
    expect(describePrediction(predict(hook, ['post-delete-finalizer.argocd.argoproj.io']))[2]).toMatch(
      /may be deleted.*PostDelete/,
    );
  });

  test('never has Argo CD remove what the controller calls safe, or has guarded', () => {
    const context = { instanceLabels: labelKeys, refusesAnnotations: () => false } as unknown as DecisionContext;
    const variants: Fields[] = [undefined, 'Prune=false', 'Delete=false', 'Prune=false,Delete=false'].flatMap(
      (options) =>
        [undefined, 'keep'].flatMap((keep) =>
          [undefined, 'shop:apps/Deployment:shop/parent'].flatMap((id) =>
            [{}, labelled].map((labels) => ({
              ...labels,
              annotations: { [SYNC_OPTIONS]: options, 'helm.sh/resource-policy': keep, [TRACKING_ID]: id },
            })),
          ),
        ),
    );
    for (const method of ['label', 'annotation', undefined] as const) {
      for (const child of variants.map((metadata) => entry(JSON.parse(JSON.stringify(metadata))))) {
        const predictor = predictorOf({ method, labelKeys });
        const annotations = guardsFor(child, 'guards', context);
        const protectedBy = [
          { ...NO_METADATA, anchor: true },
          ...(annotations ? [{ ...NO_METADATA, annotations }] : []),
          ...(isSafe(child, labelKeys) ? [NO_METADATA] : []),
        ];
        for (const desired of protectedBy)
          expect(predictor.of(child, desired)).toMatchObject({ pruned: false, deleted: false });
      }
    }
  });

  test('says what it assumes when nothing is known of Argo CD', () => {
    expect(describePrediction(predictorOf({ labelKeys }).of(entry(labelled)))).toEqual([
      'Argo CD draws it at the top level of Application shop.',
      'A sync prunes it.',
      'It is deleted with the Application.',
      `This assumes that Argo CD tracks by the label ${INSTANCE}, and that Application shop exists.`,
    ]);
  });

  test("believes the Application's comparison over the object's metadata, unless it failed", () => {
    const compared = (status: string, requiresPruning: boolean) =>
      withApplication({
        status: { resources: [{ kind: 'ConfigMap', namespace: 'shop', name: 'child', status, requiresPruning }] },
      });
    const fieldsV1 = { 'f:metadata': { 'f:labels': { [`f:${INSTANCE}`]: {} } } };
    const applied = entry({ ...labelled, managedFields: [{ manager: 'argocd-controller', fieldsV1 }] });
    expect(compared('Synced', false).of(entry(labelled)).pruned).toBe(false);
    expect(compared('OutOfSync', true).of(applied).pruned).toBe(true);
    expect(compared('Unknown', true).of(applied).pruned).toBe(false);
  });

  test("relies on an Application's Prune=false only where Argo CD is known to heed it", () => {
    const spec = { syncPolicy: { syncOptions: ['Prune=false'] } };
    const under = (version?: [number, number]) => withApplication({ spec }, { version }).of(entry(labelled));
    expect(under([3, 4])).toMatchObject({ pruned: false, deleted: true });
    expect(under([3, 3])).toMatchObject({ pruned: true, assumes: [] });
    expect(under()).toMatchObject({ pruned: true, assumes: [expect.stringContaining('older than 3.4')] });
  });

  test('does not fail on a malformed Application', () => {
    const predictor = withApplication({ spec: { destination: 7, syncPolicy: [] }, status: { resources: 'none' } });
    expect(predictor.of(entry(labelled)).pruned).toBe(true);
  });
});

describe("Argo CD's settings", () => {
  test('track by label in release 2 and by annotation in release 3, unless they say otherwise', () => {
    const methodOf = (version?: [number, number], data = {}) => settingsIn(data, version).method;
    expect([methodOf([2, 14]), methodOf([3, 0]), methodOf()]).toEqual(['label', 'annotation', undefined]);
    expect(methodOf([3, 0], { 'application.resourceTrackingMethod': 'label' })).toBe('label');
  });

  test.each([
    [{ 'resource.exclusions': '- {apiGroups: [""], kinds: [Secret]}' }, ['Secret']],
    [{ 'resource.exclusions': '- {apiGroups: ["app*"], clusters: ["https://*.example"]}' }, ['Deployment.apps']],
    [{ 'resource.exclusions': '- {kinds: ["*"], clusters: ["https://elsewhere"]}' }, []],
    [{ 'resource.inclusions': '- {kinds: [Secret]}' }, ['Service', 'Deployment.apps']],
    [{ 'resource.exclusions': '{ not: [yaml' }, []],
  ])('%j exclude %j', (data, excluded) => {
    const excludes = exclusionsIn(data, ['https://here.example']);
    expect(['Secret', 'Service', 'Deployment.apps'].filter((id) => excludes(kindOf(id)))).toEqual(excluded);
  });

  test.each([
    ['team-*', 'team-a', true],
    ['a.b', 'axb', false],
    ['{dev,prod}-?', 'prod-1', true],
    ['[!a-c]x', 'bx', false],
    ['{open', 'open', false],
    ['https://*', 'https://here.example/k8s/c-1', true],
    ['[!a-c]x', 'dx', true],
    ['*.io', '.io', true],
    ['{,apps}', '', true],
    ['', 'apps', false],
    ['!apps', 'batch', false],
  ])('read the pattern %s against %s as %s', (pattern, text, matches) => {
    expect(globMatches(pattern, text)).toBe(matches);
  });
});

describe('an AppProject', () => {
  const anywhere = { server: '*', namespace: '*' };
  const refusal = (spec: Fields, id = 'ConfigMap', destination: Fields = { server: 'https://here' }) =>
    permissionOf(projectSpec.parse({ destinations: [anywhere], ...spec }), destination, entry({}, id)).refusal;

  test('permits namespaced kinds unless it says otherwise, and cluster-scoped ones only if it says so', () => {
    expect(refusal({})).toBeUndefined();
    expect(refusal({ namespaceResourceWhitelist: [{ group: 'apps', kind: '*' }] })).toBe('the kind ConfigMap');
    expect(refusal({}, 'Namespace')).toBe('the kind Namespace');
    expect(refusal({ clusterResourceWhitelist: [{ group: '', kind: 'Namespace' }] }, 'Namespace')).toBeUndefined();
  });

  test('refuses a namespace only if it surely does', () => {
    const elsewhere = { destinations: [{ server: 'https://there', namespace: '*' }] };
    expect(refusal({ destinations: [anywhere, { server: '*', namespace: '!shop' }] })).toBe('the namespace shop');
    expect(refusal(elsewhere)).toBe('the namespace shop');
    expect(refusal(elsewhere, 'ConfigMap', { name: 'production' })).toBeUndefined();
  });
});
