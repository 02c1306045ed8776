/** Runs a kubeconfig's exec plugin as kubectl does. The library gives it no terminal, and swallows its prompts. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import type { Socket } from 'node:net';
import { isatty } from 'node:tty';
import { Failure, messageOf } from '../model/errors.ts';
import { isRecord, parseJson } from '../model/object.ts';
import { waitAtMost } from './backoff.ts';
import { runningPlugins } from './terminal.ts';

type Fields = Readonly<Record<string, unknown>>;

/** A plugin that hangs would hold up every request for good. This leaves time to log in through a browser. */
const PLUGIN_TIMEOUT_MS = 120_000;
/** A process that the plugin leaves running, such as a tunnel, keeps its pipes open. They are read for this long after it ends. */
const DRAIN_MS = 1000;
const EXTENSION = 'client.authentication.k8s.io/exec';

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** What `provideClusterInfo` tells the plugin. */
function clusterInfo(cluster: Fields): Fields {
  const authority = cluster['certificate-authority'];
  const extension = listOf(cluster.extensions)
    .filter(isRecord)
    .find(({ name }) => name === EXTENSION);
  return {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'],
    'certificate-authority-data':
      typeof authority === 'string' ? readFileSync(authority, 'base64') : cluster['certificate-authority-data'],
    'proxy-url': cluster['proxy-url'],
    'disable-compression': cluster['disable-compression'],
    config: extension?.extension ?? null,
  };
}

function environmentOf(exec: Fields, cluster: Fields, interactive: boolean): NodeJS.ProcessEnv {
  const env = { ...process.env };
  for (const { name, value } of listOf(exec.env).filter(isRecord)) env[String(name)] = (value ?? '') as string;
  const spec = { interactive, ...(exec.provideClusterInfo === true && { cluster: clusterInfo(cluster) }) };
  env.KUBERNETES_EXEC_INFO = JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec });
  return env;
}

/** Returns what the plugin prints. */
async function run(exec: Fields, cluster: Fields): Promise<string> {
  const { command, interactiveMode, installHint } = exec;
  if (typeof command !== 'string' || !command) throw new Failure("the kubeconfig's exec plugin has no command");
  const interactive = interactiveMode !== 'Never' && isatty(0);
  if (interactiveMode === 'Always' && !interactive)
    throw new Failure(`the exec plugin ${command} has interactiveMode Always, but standard input is not a terminal`);
  const plugin = spawn(command, listOf(exec.args).map(String), {
    env: environmentOf(exec, cluster, interactive),
    stdio: [interactive ? 'inherit' : 'ignore', 'pipe', isatty(2) ? 'inherit' : 'pipe'],
    signal: AbortSignal.timeout(PLUGIN_TIMEOUT_MS),
  });
  runningPlugins.add(plugin);
  const closed = new Promise((resolve) => plugin.once('close', resolve));
  let output = '';
  plugin.stdout?.setEncoding('utf8').on('data', (chunk: string) => (output += chunk));
  // Without a terminal its messages are still passed on at once, because one may be a link that it waits on.
  let lastWords = '';
  plugin.stderr?.setEncoding('utf8').on('data', (chunk: string) => {
    process.stderr.write(chunk);
    lastWords = (lastWords + chunk).slice(-1000);
  });
  try {
    await once(plugin, 'exit');
    await waitAtMost(DRAIN_MS, closed);
  } catch (error) {
    const { code, cause = error } = error as NodeJS.ErrnoException;
    const hint = typeof installHint === 'string' ? `\n${installHint}` : '';
    const why = code === 'ENOENT' ? `it is not installed${hint}` : messageOf(cause);
    throw new Failure(`cannot run the exec plugin ${command}: ${why}`);
  } finally {
    runningPlugins.delete(plugin);
    // Closing the pipes could kill what the plugin left running. They only must not keep Kinship from exiting.
    plugin.unref();
    for (const pipe of [plugin.stdout, plugin.stderr]) (pipe as Socket | null)?.unref();
    plugin.stdout?.removeAllListeners('data');
  }
  if (plugin.exitCode === 0) return output;
  const ending = `the exec plugin ${command} ended with ${plugin.signalCode ?? `exit code ${plugin.exitCode}`}`;
  throw new Failure(lastWords.trim() ? `${ending}: ${lastWords.trim()}` : ending);
}

async function credentialOf(exec: Fields, cluster: Fields): Promise<{ options: RequestOptions; expires: number }> {
  const answer = parseJson(await run(exec, cluster));
  if (!isRecord(answer)) throw new Failure('the exec plugin did not print JSON');
  const status = (isRecord(answer.status) ? answer.status : {}) as Partial<Record<string, string>>;
  const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp = '' } = status;
  if (!token && !(cert && key))
    throw new Failure('the exec plugin gave neither a token nor a certificate with its key');
  return {
    options: { ...(token && { headers: { Authorization: `Bearer ${token}` } }), ...(cert && key && { cert, key }) },
    expires: Date.parse(expirationTimestamp) || Infinity,
  };
}

/** A credential is used until it expires, so that nobody is asked to log in twice. A 401 makes a new authenticator. */
export function execAuthenticator(exec: Fields, cluster: Fields): () => Promise<RequestOptions> {
  let last: { options: RequestOptions; expires: number } | undefined;
  return async () => {
    if (!last || Date.now() >= last.expires) last = await credentialOf(exec, cluster);
    return last.options;
  };
}
