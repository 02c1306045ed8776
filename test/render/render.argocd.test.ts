/** Compares what Kinship renders and generates with what Argo CD and its ApplicationSet controller make of the same. */
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { renderChange } from '../../src/render/change.ts';
import type { Live, RenderedChange } from '../../src/render/result.ts';
import { withoutEmptyFields } from '../../src/render/spec.ts';
import { startApplicationSetController } from '../support/argocd-servers.ts';
import {
  app,
  appSet,
  appSpec,
  chart,
  HERE,
  Link,
  Repository,
  settings,
  startChartRepository,
  useRenderers,
  type ChartRepository,
} from '../support/gitops.ts';
import {
  ArgoCd,
  ARGOCD_CRDS,
  Cluster,
  eventually,
  kinship,
  pvc,
  settle,
  waitFor,
  secret,
  TRACKING_ID,
  type Fields,
  type Obj,
} from '../support/index.ts';

await useRenderers();

const ARGO = 'argoproj.io/v1alpha1';
const SETTINGS = { 'kustomize.buildOptions': '--load-restrictor LoadRestrictionsNone --enable-helm' };
const CLUSTER = {
  secretName: 'here',
  name: 'Main_One',
  server: HERE,
  labels: { env: 'prod' },
  annotations: { zone: 'a' },
};
const deployment = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web' },
  spec: {
    selector: { matchLabels: { app: 'web' } },
    template: { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'web', image: 'web:1' }] } },
  },
};

const files = (charts: string) => ({
  'plain/a.yaml': `${settings('first', '{a: "1", a: "2"}')}---\n# nothing\n---\n${settings('second')}`,
  'plain/scalars.yml':
    'apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: scalars}\nspec: {a: yes, b: 0644, c: 1_000, d: 2001-01-01, e: 1e3, f: 0x1F, on: ~, g: "no", h: 1:30, i: &i {j: 1}, k: {<<: *i}, l: !odd text}\n',
  'plain/list.json': {
    apiVersion: 'v1',
    kind: 'List',
    items: [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'listed' } }],
  },
  'plain/windows.yaml': Buffer.from(`\ufeff${settings('windows').replaceAll('\n', '\r\n')}`, 'utf16le'),
  'plain/values.yaml': 'replicas: 3\n',
  'plain/skipped.yaml': `# +argocd:skip-file-rendering\n${settings('{{ skipped }}')}`,
  'plain/notes.txt': settings('text'),
  'plain/linked.yaml': new Link('../shared/outside.yaml'),
  'plain/dangling.yaml': new Link('nowhere.yaml'),
  'plain/deep/er/b.yaml': settings('deep'),
  'plain/deep/draft-c.yaml': settings('draft'),
  'plain/.hidden/d.yaml': settings('hidden'),
  'shared/outside.yaml': settings('outside'),
  'shared/values.yaml': 'size: shared\nfrom: shared\n',
  'base/kustomization.yaml':
    'resources: [web.json, ../shared/outside.yaml]\nconfigMapGenerator: [{name: made, files: [key=text]}]\ntransformers: [../transformers]\n',
  'base/web.json': deployment,
  'base/text': 'Some text.\n',
  'transformers/kustomization.yaml': { resources: ['patch.yaml'] },
  'transformers/patch.yaml': {
    apiVersion: 'builtin',
    kind: 'PatchTransformer',
    metadata: { name: 'patch' },
    path: 'paused.yaml',
  },
  'base/paused.yaml': { ...deployment, spec: { paused: true } },
  'overlay/kustomization.yml': 'resources:\n- ../base\nnamePrefix: old-\n',
  'component/kustomization.yaml': {
    apiVersion: 'kustomize.config.k8s.io/v1alpha1',
    kind: 'Component',
    resources: ['extra.yaml'],
  },
  'component/extra.yaml': settings('extra'),
  'inflated/kustomization.yaml': {
    helmCharts: [{ name: 'cache', repo: charts, version: '1.0.0', releaseName: 'in', valuesInline: { a: 1 } }],
  },
  ...chart('chart', 'shop', {
    dependencies: [
      { name: 'local', version: '1.0.0', repository: 'file://../local' },
      { name: 'cache', version: '1.x', repository: charts },
    ],
  }),
  'chart/crds/crd.yaml': {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'things.example.com' },
  },
  'chart/templates/test.yaml': {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'test', annotations: { 'helm.sh/hook': 'test' } },
  },
  'chart/named.yaml': 'order: named\n',
  'chart/env/a.yaml': 'order: a\nlast: a\n',
  'chart/env/b/c.yaml': 'last: c\n',
  'chart/env/z.yaml': 'last: z\nz: 1\n',
  ...chart('local', 'local'),
  ...chart('overridden', 'overridden'),
  'overridden/.argocd-source.yaml': 'path: plain\nhelm: {releaseName: all, parameters: [{name: by, value: all}]}\n',
  'overridden/.argocd-source-overrides.yaml': 'helm: {releaseName: mine}\n',
  ...chart('both', 'both'),
  'both/kustomization.yaml': { resources: ['../shared/outside.yaml'] },
  'teams/Alpha_One/config.json': { team: { name: 'alpha', seats: 1000000, zones: ['a', 'b'], paid: true, boss: null } },
  'teams/beta/config.json': [{ team: { name: 'beta', seats: 2.5, zones: ['c'], paid: false, boss: null } }],
  'teams/beta/sub/config.json': { team: { name: 'sub', seats: 1, zones: ['d'], paid: true, boss: null } },
  'teams/old/config.json': { team: { name: 'old' } },
  'teams/.hidden/a.txt': '',
});

const sources = (charts: string): Record<string, Fields | Fields[]> => ({
  flat: { path: 'plain', directory: { recurse: false } },
  recursive: { path: './plain/', directory: { recurse: true, include: '{*.yaml,*.json}', exclude: '*/draft-?.yaml' } },
  kustomized: {
    path: 'overlay',
    kustomize: {
      namePrefix: 'new-',
      nameSuffix: '-x',
      namespace: 'other',
      images: ['web=registry.example/web:$ARGOCD_APP_NAME'],
      replicas: [{ name: 'web', count: 0 }],
      commonLabels: { team: '${ARGOCD_APP_NAMESPACE}' },
      labelWithoutSelector: true,
      commonAnnotations: { path: '$ARGOCD_APP_SOURCE_PATH' },
      commonAnnotationsEnvsubst: true,
      patches: [{ target: { kind: 'Deployment' }, patch: '- {op: add, path: /spec/minReadySeconds, value: 5}' }],
      components: ['../component', '../absent'],
      ignoreMissingComponents: true,
    },
  },
  inflated: { path: 'inflated' },
  detected: { path: 'both' },
  defaults: { path: 'local' },
  overrides: { path: 'overridden' },
  helm: {
    path: 'chart',
    helm: {
      releaseName: 'bill',
      valueFiles: ['/shared/values.yaml', 'env/**/*.yaml', 'absent.yaml', 'named.yaml'],
      ignoreMissingValueFiles: true,
      values: 'ignored: true',
      valuesObject: { inline: { on: 'yes', big: 10000000, empty: '' }, size: null },
      parameters: [
        { name: 'list', value: '{a,b}' },
        { name: 'text', value: 'a,b $$ $UNSET ${ARGOCD_APP_REVISION_SHORT}' },
        { name: 'number', value: '1' },
        { name: 'string', value: '1', forceString: true },
      ],
      fileParameters: [{ name: 'file', path: '../base/text' }],
    },
  },
  skipping: {
    path: 'chart',
    helm: {
      skipCrds: true,
      skipTests: true,
      namespace: 'own',
      kubeVersion: 'v1.30.2-eks',
      apiVersions: ['a/v1'],
      values: 'a: b',
    },
  },
  several: [
    { repoURL: charts, chart: 'cache', targetRevision: '1.*', helm: { valueFiles: ['$git/shared/values.yaml'] } },
    { ref: 'git' },
    { path: 'plain/deep', targetRevision: 'v1' },
  ],
});

/** The Applications name no repository that exists, so that Argo CD spends no time on them. */
function sets(repoURL: string): Obj[] {
  const git = (fields: Fields) => ({ git: { repoURL, revision: 'HEAD', ...fields } });
  const list = (...elements: Fields[]) => ({ list: { elements } });
  const set = (name: string, generators: Fields[], suffix: string, shown: string[], more: Fields = {}) => {
    const spec = appSpec(
      'file:///none',
      { path: 'none' },
      { info: shown.map((value) => ({ name: 'shown', value: `<${value}>` })) },
    );
    return appSet(name, { generators, template: { metadata: { name: `${name}-${suffix}` }, spec }, ...more });
  };
  const go = { goTemplate: true, goTemplateOptions: ['missingkey=error'] };
  const folders = { directories: [{ path: 'teams/*' }, { path: 'teams/o[k-m]d', exclude: true }] };
  const configs = { files: [{ path: 'teams/*/config.json' }, { path: 'teams/old', exclude: true }] };
  return [
    set('folders', [git({ ...folders, values: { at: 'at {{path}}' } })], '{{ path.basenameNormalized }}', [
      '{{path}} {{path[1]}} {{path.basename}} {{values.at}} {{unknown}}',
    ]),
    set(
      'files',
      [git({ ...configs, pathParamPrefix: 'p' })],
      '{{team.name}}',
      ['{{team.seats}} {{team.zones.0}} {{team.paid}} {{team.boss}} {{p.path}} {{p.path.filename}}'],
      { syncPolicy: { preserveResourcesOnDeletion: true } },
    ),
    set(
      'go',
      [{ ...git(configs), selector: { matchExpressions: [{ key: 'team.name', operator: 'NotIn', values: ['sub'] }] } }],
      '{{ .path.basename | normalize }}',
      [
        '{{ toJson . }}',
        '{{ .team.seats }} {{ index .path.segments 1 | upper }} {{- range .team.zones }} {{ . }}{{ end }} {{ "normalize" }}',
        '{{ slugify "A.b__c-" }} {{ "one two three" | slugify 9 }} {{ slugify 7 "one two three" }} {{ slugify 2 "three" }} {{ slugify 9 false "one two three" }}',
      ],
      {
        ...go,
        templatePatch:
          'metadata:\n  finalizers: [example.com/own]\n  labels: {team: {{ .team.name }} }\nspec:\n  project: other\n{{- if .team.paid }}\n  source: {helm: {valueFiles: [paid.yaml]}}\n{{- end }}\n',
      },
    ),
    set(
      'clusters',
      [{ clusters: { selector: { matchLabels: { env: 'prod' } }, values: { of: '{{name}}' } } }],
      '{{nameNormalized}}',
      ['{{server}} {{metadata.labels.env}} {{metadata.annotations.zone}} {{values.of}} {{project}}'],
    ),
    set('flat', [{ clusters: { flatList: true } }], 'all', ['{{ toJson . }}'], go),
    set(
      'matrix',
      [
        {
          matrix: {
            generators: [
              list({ team: 'beta', values: { a: 'b' } }),
              git({ directories: [{ path: 'teams/{{team}}/*' }], values: { c: '{{team}} {{path}}' } }),
            ],
          },
        },
      ],
      '{{path.basename}}',
      ['{{team}} {{values.a}} {{values.c}}'],
    ),
    set(
      'nested',
      [
        {
          matrix: {
            generators: [
              git({ files: [{ path: 'teams/Alpha_One/*.json' }] }),
              {
                list: {
                  elements: [],
                  elementsYaml: '{{ range .team.zones }}- {zone: {{ . }}, team: {name: lost, more: 1}}\n{{ end }}',
                },
              },
            ],
          },
        },
      ],
      '{{ .zone }}',
      ['{{ toJson .team }}'],
      go,
    ),
    set(
      'merge',
      [
        {
          merge: {
            mergeKeys: ['id'],
            generators: [
              list({ id: 'a', v: { x: 1, y: 1 } }, { id: 'b', v: { x: 2 } }),
              list({ id: 'a', v: { y: '' } }, { id: 'c' }),
            ],
            template: {
              metadata: { labels: { from: '{{ .id }}' } },
              spec: { project: '', source: { repoURL: '', path: 'own' }, destination: {} },
            },
          },
        },
      ],
      '{{ .id }}',
      ['{{ toJson . }}'],
      go,
    ),
  ];
}

let cluster: Cluster;
let argo: ArgoCd;
let charts: ChartRepository;
let repository: Repository;
let platform: Repository | undefined;
let rendered: RenderedChange;

beforeAll(async () => {
  [cluster, charts] = await Promise.all([Cluster.start({ crds: ARGOCD_CRDS }), startChartRepository()]);
  argo = await ArgoCd.start(cluster, { settings: SETTINGS });
  await startApplicationSetController(cluster, argo.version);
  repository = new Repository({ 'plain/deep/tagged.yaml': settings('tagged') });
  repository.git('tag', 'v1');
  repository.git('push', 'origin', 'v1');
  repository.commit({ 'plain/deep/tagged.yaml': null, ...files(charts.url) });

  const applications = Object.entries(sources(charts.url)).map(([name, source]) =>
    app(name, appSpec(repository.url, source)),
  );
  const live: Live = {
    argoCdNamespace: 'argocd',
    applications,
    applicationSets: sets(repository.url).map((set) => ({ ...set, spec: {} })),
    clusters: [CLUSTER],
    settings: SETTINGS,
    kubeVersion: (await cluster.request('GET', '/version')).gitVersion,
    apiVersions: [ARGO, `${ARGO}/Application`],
  };
  const root = app('root', appSpec(repository.url, { path: 'root' }));
  const manifests = { 'argocd/root': sets(repository.url) };
  rendered = await renderChange(repository.clone, { ...live, applications: [...applications, root] }, { manifests });

  repository.merge();
  const { secretName, name, server, labels, annotations } = CLUSTER;
  const meta = { labels: { ...labels, 'argocd.argoproj.io/secret-type': 'cluster' }, annotations };
  await cluster.create(
    secret(secretName, 'argocd', meta, { data: undefined, stringData: { name, server, config: '{}' } }),
  );
  await cluster.createAll(...applications, ...sets(repository.url));
});

afterAll(async () => {
  await cluster?.stop();
  charts?.stop();
  repository?.folder.remove();
  platform?.folder.remove();
});

function withoutTracking(object: Fields) {
  const annotations = { ...object.metadata.annotations, [TRACKING_ID]: undefined };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

test.each(Object.keys(sources('')))('the Application %s has the manifests that Argo CD gives it', async (name) => {
  const { manifests } = await eventually(
    () => argo.api('GET', `/api/v1/applications/${name}/manifests`),
    'Argo CD renders',
    20,
  );
  const { rendering } = rendered.applications.find(({ key }) => key === `argocd/${name}`)!;
  expect(manifests.length).toBeGreaterThan(0);
  expect(rendering.outcome === 'Rendered' ? rendering.manifests.map(withoutTracking) : rendering).toEqual(
    manifests.map((text: string) => withoutTracking(JSON.parse(text))),
  );
});

test.each(sets('').map(({ metadata }) => metadata.name))(
  'the set %s generates what the controller does',
  async (name) => {
    const essence = (applications: readonly Fields[]) =>
      Object.fromEntries(
        applications.map(({ metadata: { name, labels, finalizers }, spec }) => [
          name,
          withoutEmptyFields({ labels, finalizers, spec }),
        ]),
      );
    const real = await eventually(
      async () => {
        const { status } = (await cluster.get(appSet(name, {})))!;
        expect(status.conditions).toContainEqual(
          expect.objectContaining({ type: 'ResourcesUpToDate', status: 'True' }),
        );
        return (await cluster.list(ARGO, 'Application', 'argocd')).filter(
          ({ metadata }) => metadata.ownerReferences?.[0].name === name,
        );
      },
      'the set is generated',
      20,
    );
    const { generation } = rendered.applicationSets.find(({ key }) => key === `argocd/${name}`)!;
    expect(real.length).toBeGreaterThan(0);
    expect(generation.outcome === 'Generated' ? essence(generation.applications) : generation).toEqual(essence(real));
  },
);

test('impact --repo names exactly the disks that go with a merge, and those that go only with a manual sync', async () => {
  const meta = { finalizers: ['resources-finalizer.argocd.argoproj.io'] };
  const automated = { syncPolicy: { automated: { prune: true } } };
  const disks = (folder: string, ...names: string[]) =>
    Object.fromEntries(names.map((name) => [`${folder}/${name}.json`, pvc(name, '')]));
  const { url, clone } = (platform = new Repository());
  const child = (name: string, more: Fields = automated, source = {}) => ({
    [`root/${name}.json`]: app(name, appSpec(url, { path: name, ...source }, more), meta),
  });
  const policies = {
    deleting: {},
    updating: { applicationsSync: 'create-update' },
    preserving: { preserveResourcesOnDeletion: true },
  };
  const folderSets = Object.entries(policies).map(([name, syncPolicy]) =>
    appSet(name, {
      syncPolicy,
      generators: [{ git: { repoURL: url, revision: 'main', directories: [{ path: `${name}/*` }] } }],
      template: {
        metadata: { name: `${name}-{{path.basename}}` },
        spec: appSpec(url, { path: '{{path}}' }, automated),
      },
    }),
  );
  platform.commit({
    ...Object.assign({}, ...Object.keys(policies).map((name) => disks(`${name}/old`, name))),
    ...Object.fromEntries(folderSets.map((set) => [`root/${set.metadata.name}.json`, set])),
    ...child('billing', automated, { helm: { releaseName: 'bill' } }),
    'billing/Chart.yaml': { apiVersion: 'v2', name: 'billing', version: '1.0.0' },
    'billing/templates/disk.yaml': pvc('{{ .Release.Name }}-ledger', ''),
    ...child('leaving'),
    ...disks('leaving', 'left'),
    ...child('giver'),
    ...disks('giver', 'moved', 'stays'),
    ...child('careful', { syncPolicy: { automated: {} } }),
    ...disks('careful', 'later', 'spared'),
    ...child('taker', {}),
    'taker/settings.yaml': settings('taker'),
  });
  platform.merge();
  await cluster.namespace('shop');
  await cluster.create(app('platform', appSpec(url, { path: 'root' }, automated)));
  const present = async () =>
    (await cluster.list('v1', 'PersistentVolumeClaim', 'shop'))
      .flatMap(({ metadata }) => (metadata.deletionTimestamp ? [] : metadata.name))
      .sort();
  await waitFor(async () => (await present()).length === 9, 'the disks are deployed', 180);
  const before = await present();
  const synced = ['platform', 'billing', 'giver', 'careful'];
  await Promise.all(synced.map((name) => argo.refresh(name)));

  platform.commit({
    'deleting/old': null,
    ...disks('deleting/new', 'renamed'),
    'updating/old': null,
    'preserving/old': null,
    ...child('billing', automated, { helm: { releaseName: 'billing' } }),
    'root/leaving.json': null,
    leaving: null,
    'giver/moved.json': null,
    ...disks('taker', 'moved'),
    'careful/later.json': null,
  });
  const answer = await kinship(['impact', '--repo', clone, '--fail-on', 'data', '-o', 'json'], {
    kubeconfig: cluster.kubeconfig,
  });
  const rows: Fields[] = JSON.parse(answer.stdout);
  const predicted = (kind: string, test: (row: Fields) => unknown = () => true) =>
    rows
      .filter((row) => row.object.kind === kind && row.outcome === 'Deleted' && test(row))
      .map(({ object }) => object.name)
      .sort();
  const atOnce = predicted('PersistentVolumeClaim', ({ waitsForSync }) => !waitsForSync);
  expect([answer.code, atOnce]).toEqual([1, ['bill-ledger', 'deleting', 'left', 'moved']]);

  const applications = async () =>
    (await cluster.list(ARGO, 'Application', 'argocd')).map(({ metadata }) => metadata.name);
  const applicationsBefore = await applications();
  const gone = (all: string[], left: string[]) => all.filter((name) => !left.includes(name)).sort();
  platform.merge();
  const refresh = { metadata: { annotations: { 'argocd.argoproj.io/application-set-refresh': 'true' } } };
  for (const set of folderSets) await cluster.patch(set, refresh);
  await Promise.all(synced.map((name) => argo.refresh(name, 'hard')));
  const agrees = async () => {
    expect(gone(before, await present())).toEqual(atOnce);
    expect(gone(applicationsBefore, await applications())).toEqual(predicted('Application'));
  };
  await eventually(agrees, 'what was predicted has gone', 180);
  await settle();
  await agrees();
  await argo.sync('careful');
  expect(gone(before, await present())).toEqual(predicted('PersistentVolumeClaim'));
  expect(predicted('PersistentVolumeClaim')).toContain('later');
  expect(rows.filter(({ outcome }) => outcome === 'Unknown')).toEqual([]);
}, 480_000);
