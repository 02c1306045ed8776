/** Finds the cluster as kubectl does, except that with none configured there is no default address to fall back on. */
import { KubeConfig } from '@kubernetes/client-node';
import { existsSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { parse } from 'yaml';
import { toUtf8 } from '../model/encoding.ts';
import { Failure, messageOf, UsageError } from '../model/errors.ts';
import { isRecord } from '../model/object.ts';
import { execAuthenticator } from './exec-plugin.ts';
import { impersonationHeaders } from './impersonation.ts';
import { oidcAuthenticator } from './oidc.ts';

export interface ClusterChoice {
  readonly kubeconfig?: string;
  readonly context?: string;
}

/** The name that the library makes up for a Pod's own account. No kubeconfig has it. */
const IN_POD_CONTEXT = 'inClusterContext';

/** The flags that lead another command, such as kubectl, to the same cluster. */
export function clusterFlags({ kubeconfig, context }: ClusterChoice, contextFlag = '--context'): string[] {
  return [
    ...(kubeconfig ? ['--kubeconfig', kubeconfig] : []),
    ...(context && context !== IN_POD_CONTEXT ? [contextFlag, context] : []),
  ];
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
const OWN_CREDENTIALS = ['username', 'client-certificate', 'client-certificate-data'];
/** kubectl refuses these pairs of fields. To choose one of the two could be to trust more than the user meant to. */
const CONFLICTS = [
  ['certificate-authority', 'certificate-authority-data'],
  ['certificate-authority', 'insecure-skip-tls-verify'],
  ['certificate-authority-data', 'insecure-skip-tls-verify'],
  ['client-certificate', 'client-certificate-data'],
  ['client-key', 'client-key-data'],
  ['token', 'username'],
  ['exec', 'auth-provider'],
] as const;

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

/** The file wins whenever it holds a token. Otherwise the last token is used, which at first is the user's `token`. */
function tokenFileAuthenticator(path: string, fallback: unknown): Authenticate {
  let token = typeof fallback === 'string' ? fallback : '';
  return async () => {
    try {
      token = (await readFile(path, 'utf8')).trim() || token;
    } catch (error) {
      if (!token) throw error;
    }
    if (!token) throw new Failure(`the token file ${path} is empty`);
    return { headers: { Authorization: `Bearer ${token}` } };
  };
}

/** As in kubectl, a token comes first, and an exec plugin is not run for a user who has other credentials. */
function authenticatorOf(
  files: readonly File[],
  name: unknown,
  user: Section,
  cluster: Section,
): Authenticate | undefined {
  const tokenFile = user.tokenFile ?? user['token-file'];
  if (typeof tokenFile === 'string') return tokenFileAuthenticator(tokenFile, user.token);
  if ('token' in user) return undefined;
  if (isRecord(user.exec))
    return OWN_CREDENTIALS.some((field) => field in user) ? undefined : execAuthenticator(user.exec, cluster);
  const provider = user['auth-provider'];
  const file = files.find((one) => entryIn(one, 'user', name));
  return file && isRecord(provider) && provider.name === 'oidc' ? oidcAuthenticator(file.path, name) : undefined;
}

/** As in kubectl, an address without a scheme means plain HTTP. */
function serverOf({ server }: Section, where: string): string {
  const text = typeof server === 'string' ? server : '';
  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  if (!url || !/^https?:$/.test(url.protocol)) throw new UsageError(`${where} has no valid server address`);
  return url.href.replace(/\/$/, '');
}

function proxyOf({ 'proxy-url': proxy }: Section, where: string): string | undefined {
  if (proxy === undefined) return undefined;
  const url = typeof proxy === 'string' ? URL.parse(proxy) : null;
  if (!url || !/^(https?|socks5h?):$/.test(url.protocol))
    throw new UsageError(`${where} has a proxy-url that does not begin with http://, https:// or socks5://`);
  // kubectl lets a SOCKS proxy resolve the server's name, which the library does only for socks5h.
  return url.href.replace(/^socks5:/, 'socks5h:');
}

function validate(section: Section, where: string): void {
  const has = (field: string): boolean => field in section || `${field}-data` in section;
  if (has('client-certificate') && !has('client-key'))
    throw new UsageError(`${where} has a client certificate, but no client-key or client-key-data`);
  const conflict = CONFLICTS.find((fields) => fields.every((field) => section[field]));
  if (conflict) throw new UsageError(`${where} has both ${conflict.join(' and ')}. Remove one of them`);
}

/** What the library may see of a user. It gets nothing that Kinship's own authenticator or headers stand for. */
function userForLibrary(user: Section, hasAuthenticator: boolean): Section {
  return {
    password: '',
    ...user,
    as: undefined,
    exec: undefined,
    'token-file': undefined,
    ...(hasAuthenticator && { token: undefined, 'auth-provider': undefined }),
  };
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
  const [ofCluster, ofUser] = [
    `the cluster of context "${name}" in ${where}`,
    `the user of context "${name}" in ${where}`,
  ];
  const written = find(files, 'cluster', context.cluster) ?? {};
  const user = find(files, 'user', context.user) ?? {};
  const address = { server: serverOf(written, ofCluster), 'proxy-url': proxyOf(written, ofCluster) };
  // Credentials never travel over plain HTTP, as to `kubectl proxy`. The library allows it only with this flag.
  const isPlain = address.server.startsWith('http:');
  const cluster = isPlain ? { ...address, 'insecure-skip-tls-verify': true } : { ...written, ...address };
  const credentials = isPlain ? {} : user;
  validate(cluster, ofCluster);
  validate(credentials, ofUser);
  const authenticate = isPlain ? undefined : authenticatorOf(files, context.user, user, written);
  const config = new FullKubeConfig(impersonationHeaders(user, ofUser), authenticate);
  config.loadFromString(
    JSON.stringify({
      'current-context': name,
      contexts: [{ name, context: { ...context, cluster: name, user: name } }],
      clusters: [{ name, cluster }],
      users: [{ name, user: userForLibrary(credentials, authenticate !== undefined) }],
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
  // The library takes the ports 80, 8001 and 8080 for plain HTTP. In a Pod, client-go always uses TLS.
  config.clusters = config.clusters.map((one) => ({ ...one, server: one.server.replace(/^http:/, 'https:') }));
  return config;
}
