import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { cpSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Api } from './api.ts';
import { obj, type Obj } from './objects.ts';
import { freePort } from './ports.ts';
import { Daemon, output, tempFolder, type RunOptions } from './processes.ts';
import { program } from './programs.ts';
import { readObjects } from './project.ts';
import { assertNoUnsafeWrite } from './unsafe-writes.ts';
import { eventually } from './wait.ts';

export const CONTROLLERS = [
  'garbagecollector',
  'namespace',
  'serviceaccount',
  'clusterrole-aggregation',
  'statefulset',
  'deployment',
  'replicaset',
  'pvc-protection',
];

/** Go's collector takes a good part of a server's start-up, and these servers are small and short-lived. */
export const GO_ENV = { GOGC: '400' };

export interface ClusterOptions {
  /** What kube-controller-manager runs: by default the garbage collector and the workload controllers. */
  controllers?: boolean | string[];
  apiServerFlags?: string[];
  /** Defined at the start, which is quicker than a later `define`. */
  crds?: Obj[];
  /** Whether to define LinkagePolicy. Default true. */
  policyCrd?: boolean;
}

export interface KubeconfigOptions {
  /** Default: the administrator's. */
  token?: string;
  /** Another port on loopback, such as a proxy's. Its certificate is not checked. */
  port?: number;
  /** The context's namespace. */
  namespace?: string;
}

/** A real Kubernetes control plane on loopback. It has no kubelet, so a test writes a Pod's status itself. */
export class Cluster extends Api {
  private readonly folder = tempFolder();
  private readonly daemons: Daemon[] = [];
  private files = 0;
  private controllerManager: Daemon | undefined;
  private etcd!: Daemon;
  etcdUrl!: string;
  apiServer!: Daemon;
  /** Removed by `stop`. */
  readonly dir = this.folder.path;
  readonly url = `https://127.0.0.1:${this.port}`;
  /** The server's certificate followed by its authority's, and its key. */
  readonly certFile = join(this.dir, 'certs', 'apiserver.crt');
  readonly keyFile = join(this.dir, 'certs', 'apiserver.key');
  /** The path of the administrator's kubeconfig. */
  readonly kubeconfig = this.writeKubeconfig();

  static async start(options: ClusterOptions = {}): Promise<Cluster> {
    const cluster = new Cluster(await freePort(), randomBytes(16).toString('hex'));
    try {
      await cluster.boot(options);
      return cluster;
    } catch (error) {
      await cluster.stop();
      throw error;
    }
  }

  /**
   * Ends every process that was started on this cluster, Argo CD and Kinship included, and removes its files. It then
   * throws if any controller refused an unsafe write, so every test on a cluster ends with that assertion.
   */
  async stop(): Promise<void> {
    this.closeConnections();
    // A start that was interrupted may add one meanwhile.
    while (this.daemons.some(({ running }) => running)) await Promise.all(this.daemons.map((daemon) => daemon.kill()));
    const logs = this.daemons.splice(0).map((daemon) => daemon.log());
    this.folder.remove();
    assertNoUnsafeWrite(logs.join('\n'));
  }

  /** Starts a server that ends with the cluster. */
  spawn(name: string, command: string, args: string[], options: RunOptions = {}): Daemon {
    const daemon = new Daemon(join(this.dir, `${name}-${this.daemons.length}.log`), command, args, options);
    this.daemons.push(daemon);
    return daemon.start();
  }

  /** Writes a file, as JSON unless it is text, and returns its path. */
  save(name: string, content: unknown): string {
    const path = join(this.dir, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
    return path;
  }

  async stopApiServer(): Promise<void> {
    await this.apiServer.kill();
    this.closeConnections();
  }

  async startApiServer(): Promise<void> {
    const ready = async (): Promise<boolean> => (await this.send('GET', '/readyz')).code === 200;
    await this.apiServer.start().until(ready, 'the API server is ready');
  }

  /** Copies etcd's data. The returned function restores the copy, with the API server stopped meanwhile. */
  backUp(): () => Promise<void> {
    const [data, copy] = [join(this.dir, 'etcd'), join(this.dir, 'etcd-backup')];
    this.etcd.signal('SIGSTOP');
    cpSync(data, copy, { recursive: true });
    this.etcd.signal('SIGCONT');
    return async () => {
      await Promise.all([this.stopApiServer(), this.etcd.kill()]);
      rmSync(data, { recursive: true });
      renameSync(copy, data);
      this.etcd.start();
      await this.startApiServer();
    };
  }

  writeKubeconfig({ token = this.token, port, namespace }: KubeconfigOptions = {}): string {
    const cluster = port
      ? { server: `https://127.0.0.1:${port}`, 'insecure-skip-tls-verify': true }
      : { server: this.url, 'certificate-authority': this.certFile };
    return this.save(`kubeconfig-${this.files++}`, {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'lab',
      clusters: [{ name: 'lab', cluster }],
      users: [{ name: 'lab', user: { token } }],
      contexts: [{ name: 'lab', context: { cluster: 'lab', user: 'lab', namespace } }],
    });
  }

  /** A token of a ServiceAccount that exists, by default Kinship's. `new Api(cluster.port, token)` acts as it. */
  async serviceAccountToken(namespace = 'kinship-system', name = 'kinship'): Promise<string> {
    const path = await this.path(obj('v1', 'ServiceAccount', name, namespace));
    return (await this.request('POST', `${path}/token`, { spec: { expirationSeconds: 86_400 } })).status.token;
  }

  async serviceAccountKubeconfig(namespace?: string, name?: string, port?: number): Promise<string> {
    return this.writeKubeconfig({ token: await this.serviceAccountToken(namespace, name), port });
  }

  /** Applies CRDs, and waits until they are served. */
  async define(...crds: Obj[]): Promise<void> {
    await Promise.all(
      crds.map(async (crd) => {
        const { spec } = await this.apply(crd);
        const served = async (): Promise<unknown> => {
          this.forgetKinds();
          return this.list(`${spec.group}/${spec.versions.find((version) => version.served).name}`, spec.names.kind);
        };
        await eventually(served, `${crd.metadata.name} is served`);
      }),
    );
    // The garbage collector looks for new kinds only every 30 s, and when it starts.
    await this.controllerManager?.kill();
    this.controllerManager?.start();
  }

  /** Returns the standard output, or throws with the standard error. */
  async kubectl(args: string[], stdin?: string): Promise<string> {
    const flags = [`--kubeconfig=${this.kubeconfig}`, `--cache-dir=${join(this.dir, 'kubectl')}`];
    return output(await program('kubectl'), [...flags, ...args], { stdin, env: { ...GO_ENV, KUBERC: 'off' } });
  }

  private async boot(options: ClusterOptions): Promise<void> {
    const { controllers = true, apiServerFlags = [], crds = [], policyCrd = true } = options;
    this.etcdUrl = await this.startEtcd();
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const key = this.save('service-accounts.key', privateKey.export({ type: 'sec1', format: 'pem' }));
    const flags = [
      `--etcd-servers=${this.etcdUrl}`,
      `--cert-dir=${dirname(this.certFile)}`,
      '--bind-address=127.0.0.1',
      '--advertise-address=127.0.0.1',
      `--secure-port=${this.port}`,
      '--endpoint-reconciler-type=none',
      '--service-cluster-ip-range=10.96.0.0/16',
      `--token-auth-file=${this.save('tokens.csv', `${this.token},admin,admin,system:masters\n`)}`,
      '--authorization-mode=RBAC',
      `--service-account-key-file=${key}`,
      `--service-account-signing-key-file=${key}`,
      '--service-account-issuer=https://127.0.0.1',
      '--disable-admission-plugins=ServiceAccount',
      '--feature-gates=MutatingAdmissionPolicy=true',
      '--runtime-config=admissionregistration.k8s.io/v1beta1=true',
      ...apiServerFlags,
    ];
    this.apiServer = this.spawn('kube-apiserver', await program('kube-apiserver'), flags, { env: GO_ENV });
    await this.startApiServer();
    await Promise.all([this.namespace('default'), this.namespace('kube-system')]);
    await this.define(...(policyCrd ? readObjects('manifests/crd.yaml') : []), ...crds);
    if (controllers) await this.startControllers(controllers === true ? CONTROLLERS : controllers);
  }

  private async startEtcd(): Promise<string> {
    const [client, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
    const flags = [
      `--data-dir=${join(this.dir, 'etcd')}`,
      '--unsafe-no-fsync',
      `--listen-client-urls=${client}`,
      `--advertise-client-urls=${client}`,
      `--listen-peer-urls=${peer}`,
      `--initial-advertise-peer-urls=${peer}`,
      `--initial-cluster=default=${peer}`,
      // Even a single etcd member waits for an election.
      '--heartbeat-interval=40',
      '--election-timeout=200',
    ];
    this.etcd = this.spawn('etcd', await program('etcd'), flags, { env: GO_ENV });
    await this.etcd.until(async () => (await fetch(`${client}/health`)).ok, 'etcd is healthy');
    return client;
  }

  private async startControllers(names: string[]): Promise<void> {
    const flags = [
      `--kubeconfig=${this.kubeconfig}`,
      `--controllers=${names.join(',')}`,
      '--leader-elect=false',
      '--secure-port=0',
      '--kube-api-qps=200',
      '--kube-api-burst=400',
    ];
    const command = await program('kube-controller-manager');
    this.controllerManager = this.spawn('kube-controller-manager', command, flags, { env: GO_ENV });
  }
}
