/** The product, as a user runs it. */
import type { Cluster } from './cluster.ts';
import type { Fields } from './objects.ts';
import { freePort } from './ports.ts';
import { run, type Daemon, type Env, type Exit, type Result, type RunOptions } from './processes.ts';
import { projectPath, readObjects } from './project.ts';
import { assertNoUnsafeWrite } from './unsafe-writes.ts';

export const MAIN = projectPath('dist', 'main.js');

/** The product sees the given cluster or none: never the developer's own, nor the developer's settings. */
export function productEnv(kubeconfig?: string): Env {
  const inherited = Object.keys(process.env).filter((key) => /^(KINSHIP_|KUBERNETES_|FORCE_COLOR$)/.test(key));
  return {
    ...Object.fromEntries(inherited.map((key) => [key, undefined])),
    HOME: '/nonexistent',
    KUBECONFIG: kubeconfig,
    NO_COLOR: '1',
  };
}

/** Runs one command, by default in the repository's root, and returns its exit code and output. */
export async function kinship(args: string[], options: RunOptions & { kubeconfig?: string } = {}): Promise<Result> {
  const { kubeconfig, env, cwd = projectPath(), ...rest } = options;
  const result = await run(process.execPath, [MAIN, ...args], {
    ...rest,
    cwd,
    env: { ...productEnv(kubeconfig), ...env },
  });
  assertNoUnsafeWrite(result.stderr);
  return result;
}

/** Applies manifests/ as a user would, and then files of policies/ by name, such as `crossplane.yaml`. */
export async function install(cluster: Cluster, ...policyFiles: string[]): Promise<void> {
  await cluster.kubectl(['apply', '-k', projectPath('manifests')]);
  await cluster.kubectl(['wait', '--for=condition=Established', 'crd/linkagepolicies.kinship.dev']);
  for (const policy of policyFiles.flatMap((file) => readObjects(`policies/${file}`))) await cluster.apply(policy);
}

export interface ControllerOptions extends Pick<RunOptions, 'env' | 'cwd' | 'uid' | 'gid'> {
  /** Flags of `kinship run`. */
  flags?: string[];
  /** Default: the administrator's. */
  kubeconfig?: string;
  /** The command to run as `kinship`. Default: this Node.js with dist/main.js. */
  command?: [string, ...string[]];
  /** Whether to wait for /readyz. Default true. */
  wait?: boolean;
}

export interface Sample {
  name: string;
  labels: Record<string, string>;
  value: number;
}

/** `kinship run`. It ends with its cluster. */
export class Controller {
  private constructor(
    private readonly daemon: Daemon,
    readonly port: number,
  ) {}

  static async start(cluster: Cluster, options: ControllerOptions = {}): Promise<Controller> {
    const { flags = [], kubeconfig = cluster.kubeconfig, command, wait = true, env, ...rest } = options;
    const [file, ...prefix] = command ?? [process.execPath, MAIN];
    const port = await freePort();
    const args = [...prefix, 'run', `--metrics-bind-address=127.0.0.1:${port}`, ...flags];
    const daemon = cluster.spawn('kinship', file, args, { ...rest, env: { ...productEnv(kubeconfig), ...env } });
    const controller = new Controller(daemon, port);
    if (wait) await controller.ready();
    return controller;
  }

  get pid(): number | undefined {
    return this.daemon.pid;
  }

  get running(): boolean {
    return this.daemon.running;
  }

  get exited(): Promise<Exit> {
    return this.daemon.exited;
  }

  async fetch(path: string): Promise<{ status: number; text: string }> {
    const response = await fetch(`http://127.0.0.1:${this.port}${path}`, { signal: AbortSignal.timeout(30_000) });
    return { status: response.status, text: await response.text() };
  }

  ready(): Promise<void> {
    return this.daemon.until(async () => (await this.fetch('/readyz')).status === 200, 'Kinship is ready');
  }

  async metrics(): Promise<Sample[]> {
    const { text } = await this.fetch('/metrics');
    return [...text.matchAll(/^([\w:]+)(?:\{(.*)\})? (\S+)$/gm)].map(([, name = '', labels = '', value]) => {
      const pairs = [...labels.matchAll(/(\w+)=("(?:[^"\\]|\\.)*")/g)];
      const entries = pairs.map(([, key, quoted = '']) => [key, JSON.parse(quoted)]);
      return { name, labels: Object.fromEntries(entries), value: Number(value) };
    });
  }

  /** The sum of a metric's samples that have these labels; 0 if there are none. */
  async metric(name: string, labels: Record<string, string> = {}): Promise<number> {
    const wanted = Object.entries(labels);
    return (await this.metrics())
      .filter((sample) => sample.name === name && wanted.every(([key, value]) => sample.labels[key] === value))
      .reduce((sum, sample) => sum + sample.value, 0);
  }

  /** All that it has printed, across restarts. */
  log(): string {
    return this.daemon.log();
  }

  /** The complete JSON lines of its log. */
  logs(): Fields[] {
    const lines = this.log().split('\n').slice(0, -1);
    return lines.filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
  }

  signal(signal: NodeJS.Signals): void {
    this.daemon.signal(signal);
  }

  /** Stops it with SIGTERM. */
  stop(): Promise<Exit> {
    this.signal('SIGTERM');
    return this.exited;
  }

  /** Kills it with SIGKILL. */
  kill(): Promise<Exit> {
    return this.daemon.kill();
  }

  /** Kills it if it runs, and starts it again with the same flags and port. */
  async restart(): Promise<void> {
    await this.kill();
    this.daemon.start();
    await this.ready();
  }
}
