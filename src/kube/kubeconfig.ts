/** Finds the cluster as kubectl does, except that with none configured there is no default address to fall back on. */
import { KubeConfig } from '@kubernetes/client-node';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { parse } from 'yaml';
import { toUtf8 } from '../model/encoding.ts';
import { messageOf, UsageError } from '../model/errors.ts';
import { isRecord } from '../model/object.ts';

export interface ClusterChoice {
  readonly kubeconfig?: string;
  readonly context?: string;
}

export class NoCluster extends UsageError {}

type Section = Record<string, unknown>;

interface File {
  readonly path: string;
  readonly content: Section;
}

const FILE_FIELDS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile', 'token-file'];

function read(path: string): File {
  try {
    // The parser's pretty errors quote the source, which holds credentials.
    const content: unknown = parse(toUtf8(readFileSync(path)).toString(), {
      prettyErrors: false,
      uniqueKeys: false,
      logLevel: 'error',
    });
    if (content !== null && !isRecord(content)) throw new Error('it is not a YAML or JSON mapping');
    return { path, content: content ?? {} };
  } catch (error) {
    throw new UsageError(`cannot read the kubeconfig ${path}: ${messageOf(error)}`);
  }
}

/** The first file that has the name wins. Paths in it are relative to that file. */
function find(files: readonly File[], what: 'cluster' | 'context' | 'user', name: unknown): Section | undefined {
  for (const { path, content } of files) {
    const list = content[`${what}s`];
    const item = (Array.isArray(list) ? list : []).filter(isRecord).find((one) => one.name === name);
    if (!item) continue;
    const section = isRecord(item[what]) ? { ...item[what] } : {};
    for (const field of FILE_FIELDS)
      if (typeof section[field] === 'string') section[field] = resolve(dirname(path), section[field]);
    return isRecord(section.exec) ? { ...section, exec: execPlugin(section.exec, dirname(path)) } : section;
  }
  return undefined;
}

function execPlugin(exec: Section, folder: string): Section {
  const info = JSON.stringify({ apiVersion: exec.apiVersion, kind: 'ExecCredential', spec: { interactive: false } });
  const env: unknown[] = Array.isArray(exec.env) ? exec.env : [];
  const command =
    typeof exec.command === 'string' && exec.command.includes('/') ? resolve(folder, exec.command) : exec.command;
  return { ...exec, command, env: [...env, { name: 'KUBERNETES_EXEC_INFO', value: info }] };
}

function fromFiles(files: readonly File[], chosen: string | undefined): KubeConfig {
  const where = files.map(({ path }) => path).join(', ');
  const name =
    chosen ??
    files
      .map(({ content }) => content['current-context'])
      .find((one): one is string => typeof one === 'string' && one !== '');
  if (!name)
    throw new NoCluster(`no cluster is configured: ${where} has no current-context. Choose one with --context`);
  const context = find(files, 'context', name);
  if (!context) throw new UsageError(`there is no context "${name}" in ${where}`);
  const cluster = find(files, 'cluster', context.cluster);
  if (typeof cluster?.server !== 'string' || !URL.canParse(cluster.server)) {
    throw new UsageError(`the cluster of context "${name}" in ${where} has no valid server address`);
  }
  const { tokenFile: camel, 'token-file': dashed, ...user } = find(files, 'user', context.user) ?? {};
  const tokenFile = camel ?? dashed;
  const fromFile = { token: undefined, 'auth-provider': { name: 'tokenFile', config: { tokenFile } } };
  // The library refuses plain HTTP, as of `kubectl proxy`, without this flag.
  if (cluster.server.startsWith('http:')) cluster['insecure-skip-tls-verify'] = true;
  const config = new KubeConfig();
  config.loadFromString(
    JSON.stringify({
      'current-context': name,
      contexts: [{ name, context: { ...context, cluster: name, user: name } }],
      clusters: [{ name, cluster }],
      users: [{ name, user: tokenFile ? { ...user, ...fromFile } : user }],
    }),
  );
  return config;
}

export function loadKubeConfig(
  { kubeconfig, context }: ClusterChoice,
  env: NodeJS.ProcessEnv = process.env,
): KubeConfig {
  if (kubeconfig) return fromFiles([read(kubeconfig)], context);
  const candidates = env.KUBECONFIG
    ? env.KUBECONFIG.split(delimiter).filter(Boolean)
    : [join(env.HOME ?? homedir(), '.kube', 'config')];
  const paths = candidates.filter((path) => existsSync(path));
  if (paths.length > 0) return fromFiles(paths.map(read), context);
  if (env.KUBECONFIG || context || !env.KUBERNETES_SERVICE_HOST) {
    throw new NoCluster(
      `no cluster is configured: there is no ${candidates.join(' or ')}. Give --kubeconfig, set KUBECONFIG, or run in a Pod`,
    );
  }
  const config = new KubeConfig();
  config.loadFromCluster();
  return config;
}
