import { createHash } from 'node:crypto';
import { Command, InvalidArgumentError } from 'commander';
import { Client } from '../../kube/client.ts';
import type { ClusterChoice } from '../../kube/kubeconfig.ts';
import { createController } from '../../controller/controller.ts';
import type { LeaseName } from '../../kube/leader-election.ts';
import { STEADY_PERIOD_MS } from '../../link/gates.ts';
import { DEFAULT_INSTANCE_LABELS, KINSHIP_NAMESPACE } from '../../model/keys.ts';
import { messageOf, UsageError } from '../../model/errors.ts';
import { VERSION } from '../../model/version.ts';
import { parseSelector, type Requirement } from '../../policy/selector.ts';
import type { HelmRelease } from '../../read/chart-release.ts';
import { serveEndpoints, type BindAddress } from '../../telemetry/endpoints.ts';
import { createLogger, type LogOptions } from '../../telemetry/logger.ts';
import { Metrics } from '../../telemetry/metrics.ts';
import {
  boolean,
  duration,
  givenLabels,
  instanceLabelsFlag,
  namespaceList,
  setting,
  wholeNumber,
  withClusterFlags,
} from '../options.ts';

interface Flags extends ClusterChoice, LogOptions {
  readonly metricsBindAddress: BindAddress | false;
  readonly instanceLabels: readonly string[];
  readonly namespaces?: readonly string[];
  readonly policySelector?: readonly Requirement[];
  readonly guard: boolean;
  readonly leaderElect: boolean;
  readonly leaderElectNamespace: string;
  readonly leaderElectName?: string;
  readonly concurrency: number;
  readonly kubeApiQps: number;
  readonly watchTimeout: number;
  readonly steadyPeriod: number;
  readonly helmRelease?: HelmRelease;
}

function bindAddress(text: string): BindAddress | false {
  if (text === '0') return false;
  const [, ipv6, host, port] = /^(?:\[(.+)\]|([^:]*)):(\d+)$/.exec(text) ?? [];
  if (!port || Number(port) > 65535) throw new InvalidArgumentError('It must be HOST:PORT, :PORT, or 0 for none.');
  return { host: ipv6 ?? (host || undefined), port: Number(port) };
}

function helmRelease(text: string): HelmRelease {
  const [, namespace, name] = /^([-a-z0-9]+)\/([-.a-z0-9]+)$/.exec(text) ?? [];
  if (!namespace || !name) throw new InvalidArgumentError('It must be NAMESPACE/NAME.');
  return { namespace, name };
}

function selector(text: string): Requirement[] {
  try {
    return parseSelector(text);
  } catch (error) {
    throw new InvalidArgumentError(`${messageOf(error)}.`);
  }
}

/** By default each shard gets a Lease of its own, named by a hash of its namespaces and policy selector. */
function leaseOf(flags: Flags): LeaseName {
  const { leaderElectNamespace: namespace, leaderElectName, namespaces = [], policySelector = [] } = flags;
  const shard = createHash('sha256')
    .update(JSON.stringify([namespaces, policySelector]))
    .digest('hex')
    .slice(0, 8);
  return {
    namespace,
    name: leaderElectName ?? (namespaces.length + policySelector.length > 0 ? `kinship-${shard}` : 'kinship'),
  };
}

async function run(flags: Flags): Promise<void> {
  if (flags.guard && flags.namespaces?.length)
    throw new UsageError('--guard cannot be used with --namespaces: a deletion can reach data in any namespace');
  const [log, metrics] = [createLogger(flags), new Metrics()];
  const client = Client.connect(flags, {
    qps: flags.kubeApiQps,
    onResponse: (method, code, host) => metrics.requests.inc({ code, method, host }),
  });
  const options = {
    instanceLabels: givenLabels(flags),
    namespaces: flags.namespaces?.length ? flags.namespaces : undefined,
    policySelector: flags.policySelector ?? [],
    Guard: flags.guard ? (await import('../../controller/guard.ts')).Guard : undefined,
    concurrency: flags.concurrency,
    watchTimeoutMs: flags.watchTimeout,
    steadyPeriodMs: flags.steadyPeriod,
    helmRelease: flags.helmRelease,
    lease: flags.leaderElect ? leaseOf(flags) : undefined,
  };
  const controller = createController(client, options, log, metrics);
  const stopped = new Promise<string>((resolve) =>
    ['SIGTERM', 'SIGINT'].forEach((signal) => process.once(signal, () => resolve(signal))),
  );
  const server = flags.metricsBindAddress && (await serveEndpoints(flags.metricsBindAddress, metrics, controller));
  log.info('starting', { version: VERSION, server: client.transport.server.origin, namespaces: options.namespaces });
  controller.start();

  log.info('stopping', { signal: await stopped });
  await controller.stop();
  if (server) server.close().closeAllConnections();
  client.close();
  // An exec plugin that hangs would keep the process alive.
  setTimeout(() => process.exit(), 1000).unref();
}

export function runCommand(): Command {
  const flags = [
    setting('--metrics-bind-address <host:port>', 'where to serve the metrics and the probes; 0 for nowhere')
      .argParser(bindAddress)
      .default({ port: 8080 }, ':8080'),
    instanceLabelsFlag().default(DEFAULT_INSTANCE_LABELS, 'as argocd-cm says, or else the usual two'),
    setting('--namespaces <names>', 'watch only these namespaces (default: all)').argParser(namespaceList),
    setting('--policy-selector <selector>', 'act only on the policies with these labels').argParser(selector),
    setting('--guard [true|false]', "keep the deletion guard's records")
      .preset('true')
      .argParser(boolean)
      .default(false),
    setting('--leader-elect [true|false]', 'write only while holding a Lease')
      .preset('true')
      .argParser(boolean)
      .default(false),
    setting('--leader-elect-namespace <name>', "the Lease's namespace").default(KINSHIP_NAMESPACE),
    setting('--leader-elect-name <name>', "the Lease's name (default: kinship, with a suffix for a shard)"),
    setting('--concurrency <n>', 'writes under way at once').argParser(wholeNumber(1, 256)).default(8),
    setting('--kube-api-qps <n>', 'requests a second; 0 for no limit').argParser(wholeNumber(0, 100_000)).default(0),
    setting('--watch-timeout <duration>', 'renew each watch this often, which finds a frozen one')
      .argParser(duration)
      .default(30_000, '30s'),
    setting('--steady-period <duration>', 'how long a rule waits before it is switched on again')
      .argParser(duration)
      .default(STEADY_PERIOD_MS, '5m'),
    setting('--helm-release <namespace/name>', 'the release to upgrade when an operator lacks its policy').argParser(
      helmRelease,
    ),
    setting('--log-level <level>', 'the least level to log')
      .choices(['error', 'warn', 'info', 'debug'])
      .default('info'),
    setting('--log-format <format>', 'auto is text on a terminal, else JSON')
      .choices(['auto', 'json', 'text'])
      .default('auto'),
  ];
  const command = withClusterFlags(new Command('run'))
    .description('Run the controller. It serves /metrics, /healthz and /readyz.')
    .addHelpText('after', '\nExample:\n  kinship run --context staging --metrics-bind-address 127.0.0.1:8080')
    .action(run);
  for (const flag of flags) command.addOption(flag);
  return command;
}
