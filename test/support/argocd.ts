import { cpSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { configureArgoCd, GIT_ENV, startArgoCdServers, type ArgoCdVersion } from './argocd-servers.ts';
import type { Cluster } from './cluster.ts';
import { configMap, obj, type Fields, type Obj } from './objects.ts';
import { output } from './processes.ts';
import { waitFor } from './wait.ts';

export type TrackingMethod = 'annotation' | 'label' | 'annotation+label';

export interface ArgoCdOptions {
  /** Default 3.4.3. */
  version?: ArgoCdVersion;
  /** Default annotation. */
  tracking?: TrackingMethod;
  /** Entries of argocd-cm. */
  settings?: Record<string, string>;
}

/** What a Git repository holds: objects, or a copy of the folder at this path. */
export type Source = Obj[] | string;

export interface DeployOptions {
  /** Sync automatically, with pruning and self-healing. */
  automated?: boolean;
  /** The destination. Default: the Application's name. */
  namespace?: string;
  /** For the first sync, unless that is automated. */
  syncOptions?: string[];
  /** Merged into the Application's spec. */
  spec?: Fields;
}

export interface TreeNode {
  namespace?: string;
  parents: string[];
  health?: string;
  message?: string;
}

/** What Argo CD shows for an Application. Objects are named `Kind/name`. */
export interface Tree {
  sync: string;
  health: string;
  nodes: Record<string, TreeNode>;
  orphans: string[];
  /** What the next sync with pruning would delete, guards aside. */
  prunable: string[];
}

const REFRESH = 'argocd.argoproj.io/refresh';

export function application(name: string): Obj {
  return obj('argoproj.io/v1alpha1', 'Application', name, 'argocd');
}

/** A real Argo CD that manages the cluster it is started on, from local Git repositories. It ends with the cluster. */
export class ArgoCd {
  private constructor(
    readonly cluster: Cluster,
    readonly url: string,
    readonly version: ArgoCdVersion,
    readonly tracking: TrackingMethod,
  ) {}

  static async start(cluster: Cluster, options: ArgoCdOptions = {}): Promise<ArgoCd> {
    const { version = '3.4.3', tracking = 'annotation', settings } = options;
    await configureArgoCd(cluster, { 'application.resourceTrackingMethod': tracking, ...settings });
    return new ArgoCd(cluster, await startArgoCdServers(cluster, version), version, tracking);
  }

  /** Changes entries of argocd-cm; null removes one. Argo CD takes a moment to notice. */
  async configure(data: Record<string, string | null>): Promise<void> {
    await this.cluster.patch(configMap('argocd-cm', 'argocd'), { data });
  }

  /** One request to Argo CD's API, which must succeed. */
  async api(method: string, path: string, body?: unknown): Promise<any> {
    const headers = { 'content-type': 'application/json' };
    const response = await fetch(this.url + path, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path}: HTTP ${response.status}: ${await response.text()}`);
    return response.json();
  }

  /** Makes `source` the whole content of the Application's repository, and returns that repository's URL. */
  async commit(app: string, source: Source): Promise<string> {
    const cwd = join(this.cluster.dir, 'git', app);
    mkdirSync(cwd, { recursive: true });
    for (const old of readdirSync(cwd)) if (old !== '.git') rmSync(join(cwd, old), { recursive: true });
    if (typeof source === 'string') cpSync(source, cwd, { recursive: true });
    else source.forEach((object, index) => writeFileSync(join(cwd, `${index}.json`), JSON.stringify(object)));
    const author = ['-c', 'user.name=lab', '-c', 'user.email=lab@example.com'];
    for (const step of ['init -b main', 'add .', 'commit --allow-empty -m change']) {
      await output('git', [...author, ...step.split(' ')], { cwd, env: GIT_ENV });
    }
    return `file://${cwd}`;
  }

  /** Creates an Application and its namespace, and syncs it. Deleting the Application deletes what it manages. */
  async deploy(app: string, source: Source, options: DeployOptions = {}): Promise<Obj> {
    const namespace = await this.cluster.namespace(options.namespace ?? app);
    const spec = {
      project: 'default',
      source: { repoURL: await this.commit(app, source), path: '.', targetRevision: 'main' },
      destination: { server: 'https://kubernetes.default.svc', namespace },
      ...(options.automated && { syncPolicy: { automated: { prune: true, selfHeal: true } } }),
      ...options.spec,
    };
    const ref = application(app);
    const metadata = { ...ref.metadata, finalizers: ['resources-finalizer.argocd.argoproj.io'] };
    const created = await this.cluster.create({ ...ref, metadata, spec });
    if (options.automated) {
      await this.served(app, (live) => live.status?.operationState?.phase === 'Succeeded', 'is synced');
    } else {
      const { phase, message, syncResult } = await this.sync(app, options.syncOptions);
      const failed = syncResult?.resources?.filter(
        (one: Fields) => one.hookPhase === 'Failed' || one.status === 'SyncFailed',
      );
      if (phase !== 'Succeeded') throw new Error(`${app} did not sync: ${message} ${JSON.stringify(failed)}`);
    }
    return created;
  }

  /** Syncs the latest commit with pruning on, and returns the finished `operationState`. */
  async sync(app: string, syncOptions?: string[]): Promise<Fields> {
    await this.refresh(app, 'hard');
    const request = { operation: { sync: { prune: true, syncOptions } }, status: { operationState: null } };
    await this.cluster.patch(application(app), request);
    return (await this.served(app, (live) => !live.operation, 'ends its sync')).status.operationState;
  }

  /** The Application's status, compared afresh. */
  async refresh(app: string, how: 'normal' | 'hard' = 'normal'): Promise<Fields> {
    await this.cluster.patch(application(app), { metadata: { annotations: { [REFRESH]: how } } });
    return (await this.served(app, (live) => live.status && !live.metadata.annotations?.[REFRESH], 'refreshes')).status;
  }

  /** Deletes the Application with all that it manages, and waits until it is gone. */
  async delete(app: string): Promise<void> {
    await this.cluster.delete(application(app));
    await waitFor(async () => !(await this.cluster.get(application(app))), `Application ${app} is gone`, 120);
  }

  async tree(app: string): Promise<Tree> {
    const status = await this.refresh(app);
    const tree = await waitFor(() => this.api('GET', `/api/v1/applications/${app}/resource-tree`), `${app} has a tree`);
    const key = ({ kind, name }: Fields): string => `${kind}/${name}`;
    const node = ({ namespace, parentRefs = [], health }: Fields): TreeNode => ({
      namespace,
      parents: parentRefs.map(key),
      health: health?.status,
      message: health?.message,
    });
    return {
      sync: status.sync.status,
      health: status.health.status,
      nodes: Object.fromEntries((tree.nodes ?? []).map((item: Fields) => [key(item), node(item)])),
      orphans: (tree.orphanedNodes ?? []).map(key).sort(),
      prunable: (status.resources ?? []).flatMap((item: Fields) => (item.requiresPruning ? key(item) : [])).sort(),
    };
  }

  /** Waits for Argo CD to serve a request. It can overlook one, so the Application is touched now and then. */
  private served(app: string, done: (live: Obj) => unknown, what: string): Promise<Obj> {
    let touched = Date.now();
    const check = async (): Promise<Obj | undefined> => {
      const live = await this.cluster.get(application(app));
      if (live && done(live)) return live;
      if (Date.now() - touched > 3000) {
        touched = Date.now();
        await this.cluster.patch(application(app), { metadata: { annotations: { 'lab/touched': String(touched) } } });
      }
      return undefined;
    };
    return waitFor(check, `Application ${app} ${what}`, 120);
  }
}
