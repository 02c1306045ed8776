/** Reads an Argo CD's settings, Applications and projects, as far as the user may. */
import { ApiError } from '../kube/errors.ts';
import { BUILTIN_KINDS } from '../model/builtin-kinds.ts';
import { keyOf } from '../model/cached-object.ts';
import { defineKind, kindId } from '../model/kind.ts';
import { isRecord, valuesAt, type Dictionary, type KubeObject } from '../model/object.ts';
import {
  APP_PROJECT,
  APPLICATION,
  readApplication,
  trackingNameOf,
  type ListedApplication,
} from '../argocd/application.ts';
import type { Application, ArgoCd } from '../argocd/argocd.ts';
import { ManifestIndex } from '../argocd/manifests.ts';
import { needsClusterNames, permissionOf, projectSpec, type Project } from '../argocd/project.ts';
import { settingsIn } from '../argocd/settings.ts';
import { DEFAULT_ARGOCD_NAMESPACE, labelsToFollow } from '../argocd/tracking-labels.ts';
import { completed, readClusterNames, type ClusterName } from './cluster-secrets.ts';
import { collect, orRefusal, type Cluster } from './cluster.ts';
import { SETTINGS_NAME } from '../model/keys.ts';

export const CONFIG_MAP = defineKind({
  group: '',
  version: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
  namespaced: true,
});
const GLOBAL_PROJECTS = 'skipped the check for objects that an AppProject hides: they inherit from global projects';

/** Every note is about something that was not read, except this one, which no permission or flag would remove. */
export function isAboutFailedRead(note: string): boolean {
  return note !== GLOBAL_PROJECTS;
}

export interface ApplicationState {
  readonly deleting: boolean;
  readonly allowsEmpty: boolean;
  /** By `keyOf`, the live objects that it lists as hooks and would not prune. */
  readonly wantedHooks: readonly string[];
}

type Resource = Partial<
  Record<'group' | 'kind' | 'namespace' | 'name', string> & Record<'hook' | 'requiresPruning', boolean>
>;

function stateOf(object: KubeObject): ApplicationState {
  return {
    deleting: Boolean(object.metadata.deletionTimestamp),
    allowsEmpty: valuesAt(object, ['spec', 'syncPolicy', 'automated', 'allowEmpty']).includes(true),
    wantedHooks: (valuesAt(object, ['status', 'resources']).filter(isRecord) as Resource[])
      .filter(({ hook, requiresPruning }) => hook && !requiresPruning)
      .map(({ group = '', kind = '', namespace = '', name = '' }) =>
        keyOf({ kindId: kindId(kind, group), namespace, name }),
      ),
  };
}

/** What was read from Argo CD's own cluster. `locate` relates it to the cluster that is being inspected. */
export interface Installation {
  readonly namespace: string;
  /** The entries of argocd-cm. */
  readonly settings?: Dictionary;
  readonly version?: ArgoCd['version'];
  /** The Applications of every destination, keyed by the name that tracking labels and annotations use. */
  readonly applications?: ReadonlyMap<string, Application>;
  readonly ownNamespaceOnly: boolean;
  /** The cluster has another Argo CD, and the user has not chosen between them. */
  readonly isOneOfSeveral?: boolean;
  /** The manifests of every Argo CD in the cluster. */
  readonly manifests: ManifestIndex;
  /** The labels that a controller without `--instance-labels` uses in this cluster, as far as the user can tell. */
  readonly followedLabels: readonly string[];
  /** An Argo CD may run in this cluster whose settings were not read. */
  readonly hasUnreadSettings: boolean;
  /** By `namespace/name`, what `doctor` reads of each Application. Kept only for a command that reads every kind. */
  readonly states: ReadonlyMap<string, ApplicationState>;
  /** For such a command, every Application of that cluster without its status, so that they are listed only once. */
  readonly listing?: { readonly isOf: Cluster; readonly objects: readonly KubeObject[] };
  /** Messages for the user about what could not be read. */
  readonly notes: readonly string[];
}

/** The kinds that Argo CD's application controller runs as. */
const WORKLOAD_IDS = ['StatefulSet.apps', 'Deployment.apps'];

/** The release that the workload's image shows, if it is Argo CD's application controller. */
export function versionOfController(workload: KubeObject): ArgoCd['version'] {
  const { name, labels } = workload.metadata;
  if (labels?.['app.kubernetes.io/component'] !== 'application-controller' && !name.endsWith('-application-controller'))
    return undefined;
  const [image] = valuesAt(workload, ['spec', 'template', 'spec', 'containers', 'image']);
  // Some distributions use their own version numbers, which start with 1 and say nothing of Argo CD's version.
  const [, major, minor] = /:v?([2-9])\.(\d+)\.[^/]*$/.exec(String(image)) ?? [];
  return major ? [Number(major), Number(minor)] : undefined;
}

async function readVersion(cluster: Cluster, namespace: string): Promise<ArgoCd['version']> {
  for (const kind of WORKLOAD_IDS.flatMap((id) => BUILTIN_KINDS.find(id) ?? [])) {
    const versions = await collect(cluster, { kind, namespace }, versionOfController);
    if (Array.isArray(versions) && versions[0]) return versions[0];
  }
  return undefined;
}

async function readSettings(cluster: Cluster, namespace: string, notes: string[]): Promise<Dictionary | undefined> {
  const configMap = await orRefusal(cluster.get({ kind: CONFIG_MAP, namespace, name: SETTINGS_NAME }));
  if (configMap && !(configMap instanceof ApiError)) {
    const data = Object.entries(isRecord(configMap.data) ? configMap.data : {});
    return Object.fromEntries(data.filter((pair): pair is [string, string] => typeof pair[1] === 'string'));
  }
  const cause = configMap?.message ?? `there is no ConfigMap ${namespace}/${SETTINGS_NAME}`;
  notes.push(
    cluster.saved
      ? `the saved objects have no ConfigMap ${namespace}/${SETTINGS_NAME}`
      : `skipped Argo CD's settings, and inferred them from the objects (see --argocd-context, --argocd-namespace): ${cause}`,
  );
  return undefined;
}

async function readProjects(
  cluster: Cluster,
  namespace: string,
  settings: Dictionary,
  notes: string[],
): Promise<Map<string, Project>> {
  // A global project permits more than a project's own spec, and wrongly calling an object hidden conceals a risk.
  if (settings.globalProjects) {
    notes.push(GLOBAL_PROJECTS);
    return new Map();
  }
  const projects = await collect(cluster, { kind: APP_PROJECT, namespace }, ({ metadata, spec }) => {
    const { data } = projectSpec.safeParse(spec);
    return data && ([metadata.name, data] as const);
  });
  if (Array.isArray(projects)) return new Map(projects);
  notes.push(`skipped the check for objects that an AppProject hides: ${projects.message}`);
  return new Map();
}

/** Where an Argo CD runs. Rendered Applications have no status, so among saved objects its ConfigMap says so. */
async function namespacesOf(cluster: Cluster, applications: readonly ListedApplication[]): Promise<string[]> {
  const settings = { kind: CONFIG_MAP, fieldSelector: `metadata.name=${SETTINGS_NAME}` };
  const found = cluster.saved
    ? await collect(cluster, settings, ({ metadata }) => metadata.namespace)
    : applications.flatMap(({ controllerNamespace }) => controllerNamespace ?? []);
  const names = new Set(found instanceof ApiError ? [] : found);
  return [...names].sort(
    (a, b) => Number(b === DEFAULT_ARGOCD_NAMESPACE) - Number(a === DEFAULT_ARGOCD_NAMESPACE) || a.localeCompare(b),
  );
}

export function byTrackingName(
  listed: readonly ListedApplication[],
  home: string,
  projects: ReadonlyMap<string, Project> | undefined,
  clusters?: readonly ClusterName[],
): Map<string, Application> {
  const applications = new Map<string, Application>();
  for (const application of listed) {
    const { namespace, controllerNamespace = namespace } = application;
    if (controllerNamespace !== home) continue;
    const destination = completed(application.destination, clusters);
    const project = projects?.get(application.project);
    const permission: Application['permission'] =
      project && ((entry, spec) => permissionOf(spec ? projectSpec.parse(spec) : project, destination, entry));
    applications.set(trackingNameOf(application), { ...application, destination, permission });
  }
  return applications;
}

/** What the controller makes of these Applications and these settings, which are by namespace. */
function asFollowed(
  listed: readonly ListedApplication[] | ApiError,
  settings: ReadonlyMap<string, ArgoCd>,
): Pick<Installation, 'manifests' | 'followedLabels' | 'hasUnreadSettings'> {
  const manifests = new ManifestIndex(listed instanceof ApiError ? [] : listed);
  const { all, unread } = labelsToFollow(settings, manifests.controllerNamespaces);
  const isBlind = listed instanceof ApiError && settings.size === 0;
  return { manifests, followedLabels: all, hasUnreadSettings: isBlind || unread.length > 0 };
}

async function readSettingsOf(cluster: Cluster, namespaces: readonly string[]): Promise<Map<string, ArgoCd>> {
  const found = new Map<string, ArgoCd>();
  for (const namespace of namespaces) {
    const settings = await readSettings(cluster, namespace, []);
    if (settings) found.set(namespace, settingsIn(settings, await readVersion(cluster, namespace)));
  }
  return found;
}

/**
 * With no settings and no Applications, Argo CD may run in another cluster. Among saved objects it takes both: rendered
 * manifests often hold a few Applications, and an object of any other would then look safe.
 */
function areAllKnown({ saved }: Cluster, hasSettings: boolean, hasApplications: boolean): boolean {
  return saved ? hasSettings && hasApplications : hasSettings || hasApplications;
}

/** @param chosen Argo CD's namespace. Default: the one that the Applications name as their controller's. */
export async function readArgoCd(cluster: Cluster, chosen?: string, readsAll = false): Promise<Installation> {
  const notes: string[] = [];
  const [states, objects] = [new Map<string, ApplicationState>(), new Map<string, KubeObject>()];
  const keep = (object: KubeObject): ListedApplication => {
    const key = `${object.metadata.namespace}/${object.metadata.name}`;
    if (readsAll) states.set(key, stateOf(object));
    if (readsAll && !cluster.saved) objects.set(key, { ...object, status: undefined });
    return readApplication(object);
  };
  const everywhere = await collect(cluster, { kind: APPLICATION }, keep);
  const ownNamespaceOnly = everywhere instanceof ApiError;
  const namespaces = ownNamespaceOnly ? [] : await namespacesOf(cluster, everywhere);
  const [first = DEFAULT_ARGOCD_NAMESPACE, ...others] = namespaces;
  const namespace = chosen ?? first;
  const isOneOfSeveral = !chosen && others.length > 0;
  if (isOneOfSeveral)
    notes.push(`read the Argo CD in ${first}; for the one in ${others.join(' or ')}, use --argocd-namespace`);

  const [listed, settings, version, allSettings] = await Promise.all([
    ownNamespaceOnly ? collect(cluster, { kind: APPLICATION, namespace }, keep) : everywhere,
    readSettings(cluster, namespace, notes),
    readVersion(cluster, namespace),
    readSettingsOf(
      cluster,
      namespaces.filter((one) => one !== namespace),
    ),
  ]);
  if (settings) allSettings.set(namespace, settingsIn(settings, version));
  if (listed instanceof ApiError) notes.push(`skipped Applications and AppProjects: ${listed.message}`);
  else if (ownNamespaceOnly) notes.push(`skipped Applications outside ${namespace}: ${everywhere.message}`);
  const installation = {
    namespace,
    settings,
    version,
    ownNamespaceOnly,
    isOneOfSeveral,
    notes,
    states,
    listing: objects.size > 0 && !ownNamespaceOnly ? { isOf: cluster, objects: [...objects.values()] } : undefined,
    ...asFollowed(listed, allSettings),
  };
  if (listed instanceof ApiError) return installation;
  const projects = settings && (await readProjects(cluster, namespace, settings, notes));
  // The cluster Secrets hold credentials, so they are read only if an answer depends on them.
  const needsNames = listed.some(({ project, destination }) => {
    const spec = projects?.get(project);
    return spec !== undefined && needsClusterNames(spec, destination);
  });
  const clusters = needsNames ? await readClusterNames(cluster, namespace) : undefined;
  const applications = byTrackingName(listed, namespace, projects, clusters);
  return areAllKnown(cluster, settings !== undefined, applications.size > 0)
    ? { ...installation, applications }
    : installation;
}
