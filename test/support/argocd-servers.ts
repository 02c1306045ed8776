import { once } from 'node:events';
import { connect } from 'node:net';
import { GO_ENV, type Cluster } from './cluster.ts';
import { configMap, crd, obj, secret, type Obj } from './objects.ts';
import { freePort } from './ports.ts';
import type { Daemon, Env } from './processes.ts';
import { program } from './programs.ts';

export type ArgoCdVersion = '3.4.3' | '2.12.3';

/** Argo CD signs its sessions with this. */
export const SESSION_KEY = 'lab';

/** Git must not read the user's configuration, which may sign commits, run hooks or rewrite URLs. */
export const GIT_ENV: Env = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_DIR: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_WORK_TREE: undefined,
};

/** Pass these as a Cluster's `crds` to save a restart of its controllers. */
export const ARGOCD_CRDS: Obj[] = [
  crd('argoproj.io', 'Application', { version: 'v1alpha1', status: false }),
  crd('argoproj.io', 'AppProject', { version: 'v1alpha1', status: false }),
  crd('argoproj.io', 'ApplicationSet', { version: 'v1alpha1' }),
];

export async function configureArgoCd(cluster: Cluster, settings: Record<string, string>): Promise<void> {
  if (!(await cluster.get(ARGOCD_CRDS[0]!))) await cluster.define(...ARGOCD_CRDS);
  await cluster.namespace('argocd');
  const meta = { labels: { 'app.kubernetes.io/part-of': 'argocd' } };
  const spec = {
    sourceRepos: ['*'],
    destinations: [{ server: '*', namespace: '*' }],
    clusterResourceWhitelist: [{ group: '*', kind: '*' }],
    orphanedResources: { warn: true },
  };
  await cluster.createAll(
    configMap('argocd-cm', 'argocd', meta, { data: { 'admin.enabled': 'false', ...settings } }),
    configMap('argocd-rbac-cm', 'argocd', meta),
    secret('argocd-secret', 'argocd', meta, { stringData: { 'server.secretkey': SESSION_KEY } }),
    obj('argoproj.io/v1alpha1', 'AppProject', 'default', 'argocd', {}, { spec }),
  );
}

async function listens(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1');
  await once(socket, 'connect');
  socket.destroy();
  return true;
}

function environmentFor(cluster: Cluster): Env {
  return {
    ...Object.fromEntries(Object.keys(process.env).flatMap((key) => (/^(ARGOCD|REDIS)_/.test(key) ? [[key]] : []))),
    ...GO_ENV,
    ...GIT_ENV,
    KUBECONFIG: cluster.kubeconfig,
    // Makes https://kubernetes.default.svc mean the kubeconfig's cluster.
    ARGOCD_FAKE_IN_CLUSTER: 'true',
    ARGOCD_GPG_ENABLED: 'false',
    HOME: cluster.dir,
    TMPDIR: cluster.dir,
    ARGOCD_PLUGINSOCKFILEPATH: cluster.dir,
    ARGOCD_SSH_DATA_PATH: cluster.dir,
    ARGOCD_TLS_DATA_PATH: cluster.dir,
  };
}

const repoServerPorts = new WeakMap<Cluster, number>();

/** Its Git generator works only if Argo CD's servers were started on the cluster before it. */
export async function startApplicationSetController(cluster: Cluster, version: ArgoCdVersion): Promise<Daemon> {
  const name = 'argocd-applicationset-controller';
  const repoServer = `--argocd-repo-server=127.0.0.1:${repoServerPorts.get(cluster) ?? 1}`;
  const flags = ['--namespace=argocd', repoServer, '--repo-server-plaintext', '--loglevel=warn'];
  for (const server of ['metrics', 'probe', 'webhook']) flags.push(`--${server}-addr=127.0.0.1:${await freePort()}`);
  const env = { ...environmentFor(cluster), ARGOCD_BINARY_NAME: name };
  return cluster.spawn(name, await program(`argocd-${version}`), flags, { env });
}

/** For each cluster that has an Argo CD, what starts one more API server of it. */
const API_STARTERS = new WeakMap<Cluster, (...flags: string[]) => Promise<string>>();

/** Starts Redis and Argo CD's three servers, and returns the URL of its API. */
export async function startArgoCdServers(cluster: Cluster, version: ArgoCdVersion): Promise<string> {
  const binary = await program(`argocd-${version}`);
  const [redisPort, repoPort] = [await freePort(), await freePort()];
  repoServerPorts.set(cluster, repoPort);
  const redisFlags = ['--bind', '127.0.0.1', '--port', String(redisPort), '--save', '', '--dir', cluster.dir];
  const redis = cluster.spawn('redis', await program('redis-server'), redisFlags);
  await redis.until(() => listens(redisPort), 'Redis listens');

  const env = environmentFor(cluster);
  const component = async (name: string, ...flags: string[]): Promise<Daemon> => {
    const common = [`--redis=127.0.0.1:${redisPort}`, `--metrics-port=${await freePort()}`, '--loglevel=warn'];
    return cluster.spawn(name, binary, [...common, ...flags], { env: { ...env, ARGOCD_BINARY_NAME: name } });
  };
  const loopback = ['--address=127.0.0.1', '--metrics-address=127.0.0.1'];
  const peers = ['--namespace=argocd', `--repo-server=127.0.0.1:${repoPort}`, '--repo-server-plaintext'];
  const startApi = async (...flags: string[]): Promise<string> => {
    const port = await freePort();
    const plain = ['--insecure', '--dex-server=http://127.0.0.1:1'];
    const api = await component('argocd-server', `--port=${port}`, ...flags, ...plain, ...peers, ...loopback);
    const url = `http://127.0.0.1:${port}`;
    const answers = async (): Promise<boolean> =>
      (await fetch(`${url}/api/version`, { signal: AbortSignal.timeout(5000) })).ok;
    await api.until(answers, "Argo CD's API answers");
    return url;
  };
  API_STARTERS.set(cluster, startApi);
  const repo = await component('argocd-repo-server', `--port=${repoPort}`, '--disable-tls', ...loopback);
  // This one has no flag for the address of its metrics.
  await component('argocd-application-controller', ...peers);
  const url = await startApi('--disable-auth');
  await repo.until(() => listens(repoPort), "Argo CD's repository server listens");
  return url;
}

/** Starts a second API server for the cluster's Argo CD, one that asks for a login, and returns its URL. */
export function startApiWithLogin(cluster: Cluster): Promise<string> {
  const start = API_STARTERS.get(cluster);
  if (!start) throw new Error('Start an Argo CD on this cluster first.');
  return start();
}
