/**
 * Reads test/fixtures/operators/, and plays an operator from its fixture. `Fixture` is the format. In a fixture, `$app`
 * is the Application's name, which cluster-wide names need, and `$ns` and `$elsewhere` are its two namespaces.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { likelyPlural } from '../../src/model/builtin-kinds.ts';
import type { Api } from './api.ts';
import { crd, event, keyOf, obj, ownedBy, pod, pvc, service, workload, type Fields, type Obj } from './objects.ts';
import { projectPath } from './project.ts';

/** One answer, or one for each tracking method. */
type ByTracking = string | { annotation: string; label: string };

/** `spec`, `data`, `roleRef` and `configuration` go into the object as they are. */
export interface CachedObject extends Fields {
  kind: string;
  name: string;
  namespace?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  /** `Kind/name` of its controller. */
  owner?: string;
  /** `Kind/name` of its parent, which `copies` and `event` refer to. Default: the first in Git. */
  parent?: string;
  copies?: ('labels' | 'annotations')[];
  event?: { reason: string; message: string };
  status?: Fields;
  inGit?: boolean;
  /**
   * What `suggest` makes of it: `linked` to its parent, linked and called `uncertain`, or `unlinked`. By default a child
   * is linked and any other object is not.
   */
  suggest?: ByTracking;
  /** The field manager that creates it. */
  manager?: string;
  /** The field of its parent's status in which the operator reports it, such as `status.atProvider.manifest`. */
  reportedIn?: string;
  /**
   * The operator creates it with only these labels, and adds the rest of its metadata in a later update. That update is
   * based on the object as it was created and is sent `once`, or it is based on the object as it is `reread`.
   */
  bare?: { update: 'once' | 'reread'; labels?: Record<string, string> };
}

export interface Child extends CachedObject {
  /** `hidden`, `pruned` by a sync, or `deleted` with the Application. */
  without: ByTracking;
  /** `top`, `under Kind/name` or `hidden`. */
  with: ByTracking;
  /** `Kind/name` of the object under which Argo CD draws it even without a policy. */
  inferredOwner?: string;
}

export interface Fixture {
  namespaces: [own: string, elsewhere: string];
  /** Stand-in CRDs. */
  defines: { apiVersion: string; kind: string; scope?: 'Cluster'; categories?: string[] }[];
  /** The operator's Deployment. */
  operator?: { name: string; image: string };
  /** What Argo CD applies. */
  git: CachedObject[];
  /** What the operator makes that needs no link, and may get an annotation for its health. */
  others: CachedObject[];
  children: Child[];
  /** Near misses. */
  untouched: CachedObject[];
  /** For each `Kind/name`, its health without and with the policy. Every Pod is ready, with `restartPolicy: Never`. */
  health: Record<string, { without: string; with: string }>;
  versions: Versions[];
}

/** Installations of the operator that lead to the same links. */
export interface Versions {
  /** For each `Kind/name`, the link, or `none`. */
  links: Record<string, string>;
  /** What stands in place of `operator`: images, containers, or other objects. */
  cases: Record<string, (string | { image: string; env: Fields[] } | CachedObject)[]>;
}

/** The names of a folder's YAML files, without the extension. */
export function yamlNames(folder: string): string[] {
  return readdirSync(projectPath(folder))
    .flatMap((file) => /^(.*)\.yaml$/.exec(file)?.[1] ?? [])
    .sort();
}

export const FIXTURES = yamlNames('test/fixtures/operators');

/** A fixture with names and namespaces of its own in the Application `app`. */
export function readFixture(name: string, app = 'app'): Fixture {
  const [own, elsewhere] = [`${app}-${name}`, `${app}-${name}-elsewhere`];
  const text = readFileSync(projectPath('test/fixtures/operators', `${name}.yaml`), 'utf8')
    .replaceAll('$app', app)
    .replaceAll('$ns', own)
    .replaceAll('$elsewhere', elsewhere);
  const empty = { defines: [], others: [], children: [], untouched: [], health: {}, versions: [] };
  return { ...empty, ...parse(text, { merge: true }), namespaces: [own, elsewhere] };
}

export function crdsOf({ defines }: Fixture): Obj[] {
  return defines.map(({ apiVersion, kind, scope, categories }) => {
    const [group = '', version] = apiVersion.split('/');
    const definition = crd(group, kind, { version, scope, categories, plural: likelyPlural(kind) });
    // The server asks for this in any group under k8s.io.
    definition.metadata.annotations = { 'api-approved.kubernetes.io': 'unapproved, a stand-in' };
    return definition;
  });
}

export function operatorDeployment(name: string, image: string): Obj {
  return workload('Deployment', name, 'default', { name }, { image });
}

const RBAC = 'rbac.authorization.k8s.io/v1';
/** Beyond Kinship's own rights, as in any real role: only then does the server refuse it an annotation. */
const RULES = [{ apiGroups: [''], resources: ['pods'], verbs: ['create'] }];
const POD_SPEC = pod('', '', {}, { restartPolicy: 'Never' }).spec;
const READY = {
  phase: 'Running',
  conditions: [{ type: 'Ready', status: 'True' }],
  containerStatuses: [
    { name: 'main', image: 'none', imageID: '', ready: true, restartCount: 0, state: { running: {} } },
  ],
};

/** The least that the server accepts of each built-in kind. Pods are ready, and never restarted. */
const BUILT_IN: Record<string, Fields> = {
  Deployment: workload('Deployment', '', '', { app: 'none' }),
  StatefulSet: workload('StatefulSet', '', '', { app: 'none' }),
  CronJob: {
    apiVersion: 'batch/v1',
    spec: { schedule: '0 0 * * *', jobTemplate: { spec: { template: { spec: POD_SPEC } } } },
  },
  Pod: { spec: POD_SPEC },
  Service: service('', ''),
  PersistentVolumeClaim: pvc('', ''),
  PodDisruptionBudget: { apiVersion: 'policy/v1', spec: { minAvailable: 1 } },
  Ingress: { apiVersion: 'networking.k8s.io/v1', spec: { rules: [{ host: 'example.com' }] } },
  NetworkPolicy: { apiVersion: 'networking.k8s.io/v1', spec: { podSelector: {} } },
  Role: { apiVersion: RBAC, rules: RULES },
  RoleBinding: { apiVersion: RBAC },
  ClusterRole: { apiVersion: RBAC, scope: 'Cluster', rules: RULES },
};

/** The object of an entry, without what it takes from others. */
export function objectOf(fixture: Fixture, entry: CachedObject): Obj {
  const { kind, name, namespace = fixture.namespaces[0], labels, annotations, data, roleRef, configuration } = entry;
  const base: Fields = fixture.defines.find((defined) => defined.kind === kind) ?? BUILT_IN[kind] ?? {};
  const spec = (base.spec ?? entry.spec) && { ...base.spec, ...entry.spec };
  const scope = base.scope === 'Cluster' ? undefined : namespace;
  const fields = { spec, data, roleRef, configuration, rules: base.rules };
  return obj(base.apiVersion ?? 'v1', kind, name, scope, { labels, annotations }, fields);
}

export function gitObjects(fixture: Fixture): Obj[] {
  return [...fixture.git, ...fixture.untouched.filter(({ inGit }) => inGit)].map((entry) => objectOf(fixture, entry));
}

/** The namespaces that hold an object of the fixture. */
export function namespacesOf(fixture: Fixture): string[] {
  const entries = [...fixture.git, ...fixture.others, ...fixture.children, ...fixture.untouched];
  return [...new Set(entries.map(({ namespace = fixture.namespaces[0] }) => namespace))];
}

/** The update that completes a bare object. It throws on a conflict, where the real operator would give up. */
export type Completion = () => Promise<unknown>;

async function complete(api: Api, created: Obj, { metadata }: Obj, { update }: NonNullable<CachedObject['bare']>) {
  const base = update === 'once' ? created : (await api.get(created))!;
  const [labels, annotations] = ['labels', 'annotations'].map((key) => ({ ...metadata[key], ...base.metadata[key] }));
  return api.replace({ ...base, metadata: { ...base.metadata, labels, annotations } });
}

/**
 * Does what the operator would once `gitObjects` exist. Returns the near misses, as they then are.
 *
 * @param schedule Decides when a bare object is completed. By default that happens at once.
 */
export async function playOperator(
  api: Api,
  fixture: Fixture,
  schedule: (completion: Completion) => unknown = (completion) => completion(),
): Promise<Obj[]> {
  const known = new Map<string, Obj>();
  const find = (key = `${fixture.git[0]!.kind}/${fixture.git[0]!.name}`): Obj => {
    if (!known.has(key)) throw new Error(`The fixture names ${key} before it is there`);
    return known.get(key)!;
  };
  const create = async (entry: CachedObject): Promise<Obj> => {
    const object = objectOf(fixture, entry);
    for (const field of entry.copies ?? []) {
      object.metadata[field] = { ...find(entry.parent).metadata[field], ...object.metadata[field] };
    }
    if (entry.owner) Object.assign(object.metadata, ownedBy(find(entry.owner)));
    const { bare, manager } = entry;
    if (!bare) return api.create(object, manager);
    const metadata = { ...object.metadata, labels: bare.labels, annotations: undefined };
    const created = await api.create({ ...object, metadata }, manager);
    await schedule(() => complete(api, created, object, bare));
    return created;
  };

  const nearMisses = [];
  for (const entry of [...fixture.git, ...fixture.others, ...fixture.children, ...fixture.untouched]) {
    const exists = entry.inGit ?? fixture.git.includes(entry);
    const live = exists ? (await api.get(objectOf(fixture, entry)))! : await create(entry);
    const status = entry.kind === 'Pod' ? READY : entry.status;
    if (status) await api.patch(live, { status }, 'status');
    if (entry.reportedIn) {
      const report = entry.reportedIn.split('.').reduceRight<Fields>((inner, field) => ({ [field]: inner }), live);
      await api.patch(find(entry.parent), report, 'status');
    }
    if (entry.event) await api.create(event(entry.name, find(entry.parent), entry.event.reason, entry.event.message));
    if (!known.has(keyOf(live))) known.set(keyOf(live), live);
    if (fixture.untouched.includes(entry)) nearMisses.push(live);
  }
  return nearMisses;
}
