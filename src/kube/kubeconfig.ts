/** Finds the cluster as kubectl does, except that with none configured there is no default address to fall back on. */
import { KubeConfig } from '@kubernetes/client-node';
import { existsSync, readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { parse } from 'yaml';
import { toUtf8 } from '../model/encoding.ts';
import { messageOf, UsageError } from '../model/errors.ts';
import { isRecord } from '../model/object.ts';
import { execAuthenticator } from './exec-plugin.ts';
import { impersonationHeaders } from './impersonation.ts';
import { oidcAuthenticator } from './oidc.ts';

export interface ClusterChoice {
  readonly kubeconfig?: string;
  readonly context?: string;
}

export class NoCluster extends UsageError {}

type Section = Record<string, unknown>;
type Part = 'cluster' | 'context' | 'user';
type Authenticate = () => Promise<RequestOptions>;

interface File {
  readonly path: string;
  readonly content: Section;
}

const FILE_FIELDS = ['certificate-authority', 'client-certificate', 'client-key', 'tokenFile', 'token-file'];
const OWN_CREDENTIALS = [
  'token',
  'tokenFile',
  'token-file',
  'username',
  'client-certificate',
  'client-certificate-data',
];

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

function entryIn({ content }: File, what: Part, name: unknown): Section | undefined {
  const list = content[`${what}s`];
  return (Array.isArray(list) ? list : []).filter(isRecord).find((one) => one.name === name);
}

/** The first file that has the name wins. Paths in it are relative to that file, and an empty value counts as none. */
function find(files: readonly File[], what: Part, name: unknown): Section | undefined {
  const file = files.find((one) => entryIn(one, what, name));
  if (!file) return undefined;
  const written = entryIn(file, what, name)?.[what];
  const fields = Object.entries(isRecord(written) ? written : {});
  const section = Object.fromEntries(fields.filter(([, value]) => value !== '' && value !== null));
  const folder = dirname(file.path);
  for (const field of FILE_FIELDS)
    if (typeof section[field] === 'string') section[field] = resolve(folder, section[field]);
  const { exec } = section;
  if (isRecord(exec) && typeof exec.command === 'string' && exec.command.includes('/'))
    section.exec = { ...exec, command: resolve(folder, exec.command) };
  return section;
}

/** Adds what the library lacks to the options that it gives each request. */
class FullKubeConfig extends KubeConfig {
  constructor(
    private readonly headers: Readonly<Record<string, string[]>>,
    private readonly authenticate: Authenticate | undefined,
  ) {
    super();
  }

  override async applyToHTTPSOptions(options: RequestOptions): Promise<void> {
    const credential = await this.authenticate?.();
    Object.assign(options, credential, { headers: Object.assign({}, credential?.headers, this.headers) });
    await super.applyToHTTPSOptions(options);
  }
}

/** As in kubectl, an exec plugin is not run for a user who has other credentials. */
function authenticatorOf(
  files: readonly File[],
  name: unknown,
  user: Section,
  cluster: Section,
): Authenticate | undefined {
  const provider = user['auth-provider'];
  const file = files.find((one) => entryIn(one, 'user', name));
  if (OWN_CREDENTIALS.some((field) => field in user) && !provider) return undefined;
  if (isRecord(user.exec)) return execAuthenticator(user.exec, cluster);
  return file && isRecord(provider) && provider.name === 'oidc' ? oidcAuthenticator(file.path, name) : undefined;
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
  const user = find(files, 'user', context.user) ?? {};
  const authenticate = authenticatorOf(files, context.user, user, cluster);
  const tokenFile = user.tokenFile ?? user['token-file'];
  const forLibrary = {
    ...user,
    as: undefined,
    exec: undefined,
    'token-file': undefined,
    ...(authenticate && { 'auth-provider': undefined }),
    ...(tokenFile !== undefined && { token: undefined, 'auth-provider': { name: 'tokenFile', config: { tokenFile } } }),
  };
  // The library refuses plain HTTP, as of `kubectl proxy`, without this flag.
  const plainHttp = cluster.server.startsWith('http:') && { 'insecure-skip-tls-verify': true };
  const config = new FullKubeConfig(
    impersonationHeaders(user, `the user of context "${name}" in ${where}`),
    authenticate,
  );
  config.loadFromString(
    JSON.stringify({
      'current-context': name,
      contexts: [{ name, context: { ...context, cluster: name, user: name } }],
      clusters: [{ name, cluster: { ...cluster, ...plainHttp } }],
      users: [{ name, user: forLibrary }],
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
