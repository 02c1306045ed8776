/** The real kubectl and Kinship get the same kubeconfig, and a server on loopback records who each of them says it is. */
import { KubeConfig } from '@kubernetes/client-node';
import { afterAll, expect, test } from '@jest/globals';
import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import http, { type RequestListener, type ServerResponse } from 'node:http';
import https from 'node:https';
import { dirname, join } from 'node:path';
import type { TLSSocket } from 'node:tls';
import { Credentials } from '../../src/kube/credentials.ts';
import { loadKubeConfig } from '../../src/kube/kubeconfig.ts';
import { Transport } from '../../src/kube/transport.ts';
import { certificate, type Certified } from '../support/certificate.ts';
import { kinship, productEnv } from '../support/kinship.ts';
import type { Fields } from '../support/objects.ts';
import { run, tempFolder, type Result } from '../support/processes.ts';
import { program } from '../support/programs.ts';
import { listen, startSocks, startTunnel, type Tunnel } from '../support/proxy-tunnel.ts';

const kubectl = await program('kubectl');
const folder = tempFolder();
afterAll(() => folder.remove());

const root = certificate('root', { isAuthority: true });
const intermediate = certificate('intermediate', { issuer: root, isAuthority: true });
const sibling = certificate('sibling', { issuer: root, isAuthority: true });
const serving = (hosts: string[], expired = false) => certificate('server', { issuer: intermediate, hosts, expired });
const [byAddress, byName] = [serving(['127.0.0.1']), serving(['localhost'])];
const alice = certificate('alice');

const chainOf = ({ cert, key }: Certified) => ({ cert: cert + intermediate.cert, key });
const trusting = ({ cert }: Certified) => ({ 'certificate-authority-data': btoa(cert) });
const NO_AUTHORITY = { 'certificate-authority-data': undefined };
const ALICE = { 'client-certificate-data': btoa(alice.cert), 'client-key-data': btoa(alice.key) };

/** An exec plugin that runs the script, and then prints the status. */
function plugin(script: string, status: Fields = { token: 'from-plugin' }): Fields {
  const apiVersion = 'client.authentication.k8s.io/v1';
  const env = [{ name: 'ANSWER', value: JSON.stringify({ apiVersion, kind: 'ExecCredential', status }) }];
  return {
    exec: { apiVersion, interactiveMode: 'Never', command: 'sh', args: ['-c', `${script}\nprintenv ANSWER`], env },
  };
}

interface Case {
  /** Default: the token `inline`. */
  readonly user?: Fields;
  /** Added to a cluster that trusts the root. */
  readonly cluster?: Fields;
  /** The server's address, with PORT for its port. It speaks TLS if this begins with https. */
  readonly server?: string;
  readonly serves?: Certified;
  readonly files?: Record<string, string>;
  readonly proxy?: (port: number) => Promise<Tunnel>;
  /** Answers the first request for /api. */
  readonly first?: (response: ServerResponse) => unknown;
}

/** What the server and the proxy saw of a client that succeeded. A client that fails must have sent no request. */
type Outcome = Partial<Record<'authorization' | 'certificate' | 'as' | 'prefix' | 'via', string>> | RegExp;

const INLINE = { authorization: 'Bearer inline' };
const FROM_FILE = { authorization: 'Bearer from-file' };
const FROM_PLUGIN = { authorization: 'Bearer from-plugin' };
const BY_NAME = { server: 'https://localhost:PORT', serves: byName };
const busy = (code: number, seconds: number) => (response: ServerResponse) =>
  response.writeHead(code, { 'retry-after': seconds }).end();

/** A pattern means that both fail, and is what Kinship must say. */
const CASES: [string, Case, Outcome][] = [
  ['the root as the authority', {}, INLINE],
  ['an intermediate as the authority', { cluster: trusting(intermediate) }, INLINE],
  ["the server's own certificate as the authority", { cluster: trusting(byAddress) }, INLINE],
  ['another intermediate of the same root', { cluster: trusting(sibling) }, /certificate/],
  ['no authority', { cluster: NO_AUTHORITY }, /certificate/],
  ['an expired certificate', { cluster: trusting(intermediate), serves: serving(['127.0.0.1'], true) }, /expired/],
  ['a certificate for another name', { serves: byName }, /does not match/],
  ['tls-server-name', { serves: byName, cluster: { 'tls-server-name': 'localhost' } }, INLINE],
  ['a wrong tls-server-name', { cluster: { 'tls-server-name': 'localhost' } }, /does not match/],
  [
    'insecure-skip-tls-verify',
    { serves: byName, cluster: { ...NO_AUTHORITY, 'insecure-skip-tls-verify': true } },
    INLINE,
  ],
  ['insecure-skip-tls-verify beside an authority', { cluster: { 'insecure-skip-tls-verify': true } }, /has both/],
  [
    'an authority in a file with CRLF',
    { cluster: { ...NO_AUTHORITY, 'certificate-authority': 'ca' }, files: { ca: root.cert.replaceAll('\n', '\r\n') } },
    INLINE,
  ],
  ['an authority twice', { cluster: { 'certificate-authority': 'ca' }, files: { ca: root.cert } }, /has both/],
  ['a server with a path', { server: 'https://127.0.0.1:PORT/k8s/c-1/' }, { ...INLINE, prefix: '/k8s/c-1' }],

  ['a token over HTTP', { server: 'http://127.0.0.1:PORT' }, {}],
  ['a password over HTTP', { server: 'http://127.0.0.1:PORT', user: { username: 'me', password: 'p' } }, {}],
  ['a failing exec plugin over HTTP', { server: 'http://127.0.0.1:PORT', user: plugin('exit 1') }, {}],
  ['impersonation over HTTP', { server: 'http://127.0.0.1:PORT', user: { token: 'inline', as: 'bob' } }, { as: 'bob' }],
  ['a server without a scheme', { server: '127.0.0.1:PORT' }, {}],

  ['a tokenFile', { user: { tokenFile: 't' }, files: { t: 'from-file\n' } }, FROM_FILE],
  ['a token beside a tokenFile', { user: { token: 'inline', tokenFile: 't' }, files: { t: 'from-file' } }, FROM_FILE],
  ['a token beside a missing tokenFile', { user: { token: 'inline', tokenFile: 't' } }, INLINE],
  ['a token beside an empty tokenFile', { user: { token: 'inline', tokenFile: 't' }, files: { t: '\n' } }, INLINE],
  ['a missing tokenFile', { user: { tokenFile: 't' } }, /no such file/],
  ['an empty tokenFile', { user: { tokenFile: 't' }, files: { t: '' } }, /is empty/],
  ['a username without a password', { user: { username: 'me' } }, { authorization: `Basic ${btoa('me:')}` }],
  ['a token beside a username', { user: { token: 'inline', username: 'me' } }, /has both/],
  ['a client certificate and a token', { user: { ...ALICE, token: 'inline' } }, { ...INLINE, certificate: 'alice' }],
  ['a client certificate without its key', { user: { 'client-certificate-data': btoa(alice.cert) } }, /no client-key/],

  ['an exec plugin', { user: plugin('') }, FROM_PLUGIN],
  [
    'an exec plugin that gives a certificate',
    { user: plugin('', { clientCertificateData: alice.cert, clientKeyData: alice.key }) },
    { certificate: 'alice' },
  ],
  [
    'an exec plugin that leaves a process running',
    { user: plugin('while kill -0 $PPID; do sleep 0.2; done >/dev/null &') },
    FROM_PLUGIN,
  ],
  ['an exec plugin that fails', { user: plugin('exit 3') }, /exit code 3/],
  ['an exec plugin beside a token', { user: { token: 'inline', ...plugin('exit 1') } }, INLINE],

  ['an HTTP proxy', { proxy: startTunnel, cluster: trusting(intermediate) }, { ...INLINE, via: '127.0.0.1' }],
  [
    'an HTTP proxy with a password',
    { proxy: (port) => startTunnel(port).then((one) => ({ ...one, url: one.url.replace('//', '//me:p%40ss@') })) },
    { ...INLINE, via: 'me:p@ss@127.0.0.1' },
  ],
  ['an HTTPS proxy', { proxy: (port) => startTunnel(port, chainOf(byAddress)) }, { ...INLINE, via: '127.0.0.1' }],
  [
    'an HTTPS proxy with a certificate for another name',
    { proxy: (port) => startTunnel(port, chainOf(byName)) },
    /does not match/,
  ],
  [
    'a SOCKS proxy and a name',
    { ...BY_NAME, proxy: startSocks, cluster: trusting(intermediate) },
    { ...INLINE, via: 'localhost' },
  ],
  ['a SOCKS proxy and an address', { proxy: startSocks }, { ...INLINE, via: '127.0.0.1' }],
  ['a SOCKS proxy and a certificate for another name', { proxy: startSocks, serves: byName }, /does not match/],
  ['a proxy-url without a scheme', { cluster: { 'proxy-url': '127.0.0.1:1' } }, /proxy-url/],

  ['429 with Retry-After', { first: busy(429, 1) }, INLINE],
  ['503 with Retry-After', { first: busy(503, 0) }, INLINE],
  ['a connection that is reset', { first: (response) => response.destroy() }, INLINE],
];

function save(path: string, content: string): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** Runs a client against servers of its own. */
async function observe(given: Case, client: (kubeconfig: string) => Promise<Result>) {
  const { user = { token: 'inline' }, server = 'https://127.0.0.1:PORT', serves = byAddress, files = {} } = given;
  let { first } = given;
  let seen: Fields | undefined;
  const answer: RequestListener = ({ url = '', headers, socket }, response) => {
    const [, prefix, endpoint] = /^(.*?)(\/apis?)?(\?.*)?$/.exec(url) ?? [];
    if (endpoint === '/api' && first) {
      first(response);
      first = undefined;
      return;
    }
    const peer = (socket as Partial<TLSSocket>).getPeerCertificate?.().subject?.CN;
    seen = {
      authorization: headers.authorization,
      certificate: peer,
      as: headers['impersonate-user'],
      prefix: prefix || undefined,
    };
    response.writeHead(200, { 'content-type': 'application/json' }).end('{"versions":[],"groups":[]}');
  };
  const listener = server.startsWith('https')
    ? https.createServer({ ...chainOf(serves), requestCert: true, rejectUnauthorized: false }, answer)
    : http.createServer(answer);
  const port = await listen(listener);
  const proxy = await given.proxy?.(port);
  const home = mkdtempSync(join(folder.path, 'case-'));
  for (const [name, content] of Object.entries(files)) save(join(home, name), content);
  const cluster = {
    server: server.replace('PORT', String(port)),
    'proxy-url': proxy?.url,
    ...trusting(root),
    ...given.cluster,
  };
  const kubeconfig = {
    'current-context': 'c',
    contexts: [{ name: 'c', context: { cluster: 'c', user: 'c' } }],
    clusters: [{ name: 'c', cluster }],
    users: [{ name: 'c', user }],
  };
  const { code, stderr } = await client(save(join(home, 'config'), JSON.stringify(kubeconfig)));
  listener.close().closeAllConnections();
  const via = proxy?.asked[0]?.replace(`:${port}`, '');
  return { result: { succeeded: code === 0, seen: seen && { ...seen, via } }, stderr };
}

test.concurrent.each(CASES)('%s', async (_, given, outcome) => {
  const theirs = await observe(given, (path) =>
    run(kubectl, ['api-versions', `--kubeconfig=${path}`, `--cache-dir=${dirname(path)}/cache`], {
      env: { ...productEnv(), KUBERC: 'off' },
    }),
  );
  const ours = await observe(given, (path) =>
    kinship(['generate', 'rbac', '--doctor', '--namespaces=a', `--kubeconfig=${path}`]),
  );
  const expected = outcome instanceof RegExp ? { succeeded: false } : { succeeded: true, seen: outcome };
  expect({ kubectl: theirs.result, kinship: ours.result }).toEqual({ kubectl: expected, kinship: expected });
  if (outcome instanceof RegExp) expect(ours.stderr).toMatch(outcome);
});

test("a Pod's ca.crt may hold an intermediate without its root", async () => {
  const listener = https.createServer(chainOf(byAddress), ({ headers }, response) =>
    response.end(JSON.stringify(headers)),
  );
  const mount = join(folder.path, 'var/run/secrets/kubernetes.io/serviceaccount');
  save(join(mount, 'ca.crt'), intermediate.cert);
  save(join(mount, 'token'), 'from-file');
  const config = new KubeConfig();
  Object.assign(process.env, {
    KUBERNETES_SERVICE_HOST: '127.0.0.1',
    KUBERNETES_SERVICE_PORT: String(await listen(listener)),
  });
  config.loadFromCluster(folder.path);
  expect(await new Transport(new Credentials(() => config)).json({ path: '/api' })).toMatchObject(FROM_FILE);
  listener.close().closeAllConnections();
});

test('a Pod uses TLS on any port', () => {
  Object.assign(process.env, { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: '8080' });
  const config = loadKubeConfig({}, { HOME: folder.path, KUBERNETES_SERVICE_HOST: '127.0.0.1' });
  expect(config.getCurrentCluster()?.server).toBe('https://127.0.0.1:8080');
});
