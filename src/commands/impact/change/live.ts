/** Reads what it takes to render as Argo CD does: its Applications and sets, its settings, and the clusters' versions. */
import { APPLICATION, APPLICATION_SET } from '../../../argocd/application.ts';
import { ApiError } from '../../../kube/errors.ts';
import { BUILTIN_KINDS } from '../../../model/builtin-kinds.ts';
import type { Kind } from '../../../model/kind.ts';
import { valuesAt, type KubeObject } from '../../../model/object.ts';
import { SECRET } from '../../../read/cluster-secrets.ts';
import { collect, findOne, isSameCluster, type Cluster } from '../../../read/cluster.ts';
import type { LiveCluster } from '../../../read/live.ts';
import { CONFIG_MAP, readArgoCd } from '../../../read/read-argocd.ts';
import type { Clusters } from '../../../read/reader.ts';
import { SavedCluster } from '../../../read/saved.ts';
import { clusterFrom } from '../../../render/declarations.ts';
import { SET_POLICIES, type Live } from '../../../render/result.ts';
import type { ClusterSecret } from '../../../render/sets/generators.ts';
import type { Capabilities } from '../../../render/sources/build-environment.ts';
import { textsAt } from '../../../render/yaml.ts';
import { SECRET_TYPE } from '../../../model/keys.ts';
import { Failure } from '../../../model/errors.ts';

export interface LiveOptions {
  readonly argocdNamespace?: string;
  /** In place of the API server's version, which saved objects do not have. */
  readonly kubeVersion?: string;
}

const PARAMETERS = 'argocd-cmd-params-cm';

/** That ConfigMap, if it exists, or the refusal to read it. */
type ParameterMap = KubeObject | undefined | ApiError;

/** Whether Argo CD is known to manage objects of the kind in its own namespace only. */
function isConfined(kind: Kind, parameters: ParameterMap): boolean {
  const key = kind === APPLICATION ? 'application.namespaces' : 'applicationsetcontroller.namespaces';
  return !(parameters instanceof ApiError) && !textsAt(parameters, 'data', key).some((value) => value.trim());
}

/** No answer is possible without them: whatever was left out would seem untouched. */
async function listAll(hub: Cluster, kind: Kind, namespace: string, parameters: ParameterMap): Promise<KubeObject[]> {
  const keep = (object: KubeObject): KubeObject => ({
    ...object,
    metadata: { ...object.metadata, managedFields: undefined },
  });
  const everywhere = await collect(hub, { kind }, keep);
  if (!(everywhere instanceof ApiError)) return everywhere;
  if (everywhere.code !== 403) throw everywhere;
  const found = await collect(hub, { kind, namespace }, keep);
  if (found instanceof ApiError) throw found;
  if (isConfined(kind, parameters)) return found;
  throw new Failure(
    `you may list ${kind.plural} only in namespace ${namespace}, and Argo CD may have others. Get the right to list them everywhere or, if it has none, to read ConfigMap ${PARAMETERS}`,
  );
}

/** The credentials are dropped on arrival. Saved objects with no cluster Secret may just lack them. */
async function readClusterSecrets(hub: Cluster, namespace: string): Promise<ClusterSecret[] | undefined> {
  const secrets = { kind: SECRET, namespace, labelSelector: `${SECRET_TYPE}=cluster` };
  const found = await collect(hub, secrets, (secret) => clusterFrom(secret));
  if (found instanceof ApiError) return undefined;
  return hub.saved && (found.length === 0 || found.some(({ server }) => !server)) ? undefined : found;
}

function controllerContainers(deployment: KubeObject): unknown[] | undefined {
  if (!deployment.metadata.name.endsWith('applicationset-controller')) return undefined;
  return valuesAt(deployment, ['spec', 'template', 'spec', 'containers']);
}

/** Each setting comes from a flag, or else from a variable, which Argo CD's manifests fill from a ConfigMap. */
async function readSetController(
  hub: Cluster,
  namespace: string,
  parameters: ParameterMap,
): Promise<Pick<Live, 'applicationSetController' | 'newGitFileGlobbing'>> {
  const kind = BUILTIN_KINDS.find('Deployment.apps');
  const deployments = kind ? await collect(hub, { kind, namespace }, controllerContainers) : [];
  const containers = deployments instanceof ApiError ? [] : deployments.flat();
  const line = [...textsAt(containers, 'command'), ...textsAt(containers, 'args')].join(' ');
  const setting = (flag: string): string | undefined => {
    const given = new RegExp(`--${flag}(?:[= ](\\w[\\w-]*))?(?: |$)`).exec(line);
    if (given) return given[1] ?? 'true';
    const name = `ARGOCD_APPLICATIONSET_CONTROLLER_${flag.toUpperCase().replaceAll('-', '_')}`;
    const variables = valuesAt(containers, ['env']).filter((one) => textsAt(one, 'name').includes(name));
    const key = `applicationsetcontroller.${flag.replaceAll('-', '.')}`;
    return [...textsAt(variables, 'value'), ...textsAt(parameters, 'data', key)].find(Boolean);
  };
  const isOn = (flag: string): boolean | undefined => {
    const value = setting(flag);
    return value === undefined ? undefined : /^(true|t|1)$/i.test(value);
  };
  const isUnread =
    parameters instanceof ApiError || deployments instanceof ApiError || (hub.saved && containers.length === 0);
  return {
    applicationSetController: {
      policy: SET_POLICIES.find((policy) => policy === setting('policy')),
      enablePolicyOverride: isOn('enable-policy-override'),
      isUnread,
    },
    newGitFileGlobbing: isOn('enable-new-git-file-globbing'),
  };
}

async function versionOf(cluster: Cluster): Promise<string> {
  if (cluster.saved) return '';
  const { transport } = (cluster as LiveCluster).client;
  return (await transport.json<{ gitVersion: string }>({ path: '/version' })).gitVersion;
}

async function capabilitiesOf(cluster: Cluster, kubeVersion?: string): Promise<Capabilities> {
  const { kinds } = await cluster.discover();
  const apiVersions = new Set(kinds.flatMap(({ apiVersion, kind }) => [apiVersion, `${apiVersion}/${kind}`]));
  return { kubeVersion: kubeVersion ?? (await versionOf(cluster)), apiVersions: [...apiVersions] };
}

export async function readLive(clusters: Clusters, options: LiveOptions): Promise<Live> {
  const hub = clusters.hub instanceof SavedCluster ? clusters.hub.withOneCopyEach() : clusters.hub;
  const { namespace, settings = {} } = await readArgoCd(hub, options.argocdNamespace);
  const parameters = await findOne(hub, { kind: CONFIG_MAP, namespace, name: PARAMETERS });
  const [applications, applicationSets, secrets, setController, capabilities, atHub] = await Promise.all([
    listAll(hub, APPLICATION, namespace, parameters),
    listAll(hub, APPLICATION_SET, namespace, parameters),
    readClusterSecrets(hub, namespace),
    readSetController(hub, namespace, parameters),
    capabilitiesOf(clusters.cluster, options.kubeVersion),
    isSameCluster(clusters.cluster, clusters.hub) ? undefined : capabilitiesOf(hub),
  ]);
  const argoCd = { argoCdNamespace: namespace, settings, applications, applicationSets, clusters: secrets };
  return { ...argoCd, ...setController, ...capabilities, atHub };
}
