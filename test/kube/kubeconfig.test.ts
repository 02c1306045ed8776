import { afterAll, expect, test } from '@jest/globals';
import { once } from 'node:events';
import { chmodSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { RequestOptions } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { parse, stringify } from 'yaml';
import { clusterFlags, loadKubeConfig } from '../../src/kube/kubeconfig.ts';
import type { Fields } from '../support/objects.ts';
import { tempFolder } from '../support/processes.ts';

const folder = tempFolder();
afterAll(() => folder.remove());
let files = 0;

function save(user: Fields, format: (value: unknown) => string = (value) => `# Mine\n${stringify(value)}`): string {
  const path = join(folder.path, `config-${files++}`);
  const content = {
    'current-context': 'c',
    contexts: [{ name: 'c', context: { cluster: 'c', user: 'u' } }],
    clusters: [{ name: 'c', cluster: { server: 'https://127.0.0.1:1', 'certificate-authority': '' } }],
    users: [
      { name: 'other', user: { token: 'theirs' } },
      { name: 'u', user },
    ],
  };
  writeFileSync(path, format(content), { mode: 0o600 });
  return path;
}

async function authorization(config: ReturnType<typeof loadKubeConfig> | string): Promise<unknown> {
  const options: RequestOptions = {};
  await (typeof config === 'string' ? loadKubeConfig({ kubeconfig: config }) : config).applyToHTTPSOptions(options);
  return (options.headers as Fields).Authorization;
}

test.each([
  [{ 'as-groups': ['dev'] }, 'no "as" that names a user'],
  [{ as: 'me', 'as-groups': [{ name: 'dev' }] }, 'a value in as-groups'],
  [{ as: 'me\nyou' }, 'a value in as '],
  [{ as: 'me', 'as-user-extra': ['a'] }, 'not a mapping'],
])('the impersonation %j is refused', (user, cause) => {
  expect(() => loadKubeConfig({ kubeconfig: save(user) })).toThrow(cause);
});

const shell = (script: string, more: Fields = {}) => ({ exec: { command: '/bin/sh', args: ['-c', script], ...more } });

test.each([
  ['without an expiry is reused', undefined, 1],
  ['that has expired is fetched again', '2001-01-01T00:00:00Z', 2],
])("an exec plugin's token %s", async (_, expirationTimestamp, count) => {
  const status = JSON.stringify({ status: { token: '%s', expirationTimestamp } });
  const config = loadKubeConfig({ kubeconfig: save(shell(`printf '${status}' $$`, { interactiveMode: 'Never' })) });
  expect(new Set([await authorization(config), await authorization(config)]).size).toBe(count);
});

test('an exec plugin is not run for a user who has a token', async () => {
  expect(await authorization(save({ token: 'mine', ...shell('exit 1') }))).toBe('Bearer mine');
});

test.each([
  [{ exec: { command: './absent', installHint: 'Ask the platform team.' } }, /not installed\nAsk the platform team/],
  [shell('echo {}'), /neither a token nor a certificate/],
  [shell('exit 3'), /ended with exit code 3$/],
])('the failure of %j is explained', async (user, cause) => {
  await expect(authorization(save(user))).rejects.toThrow(cause);
});

function idToken(secondsLeft: number): string {
  return `e30.${Buffer.from(JSON.stringify({ exp: Date.now() / 1000 + secondsLeft })).toString('base64url')}.x`;
}

/** An issuer that accepts each refresh token once, and a user whose id-token has expired. */
async function withIssuer(act: (user: Fields, issued: string[]) => Promise<void>): Promise<void> {
  const issued: string[] = [];
  const server = createServer(async (request, response) => {
    if (request.method === 'GET') return void response.end(JSON.stringify({ token_endpoint: `${url}/token` }));
    const isCurrent = new URLSearchParams(await text(request)).get('refresh_token') === `refresh-${issued.length}`;
    if (!isCurrent || request.headers.authorization !== `Basic ${btoa('cli:s3cret')}`)
      return void response.writeHead(400).end('{"error":"invalid_grant"}');
    issued.push(idToken(3600));
    response.end(JSON.stringify({ id_token: issued.at(-1), refresh_token: `refresh-${issued.length}` }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const client = { 'idp-issuer-url': url, 'client-id': 'cli', 'client-secret': 's3cret' };
  const config = { ...client, 'id-token': idToken(-1), 'refresh-token': 'refresh-0' };
  await act({ 'auth-provider': { name: 'oidc', config } }, issued).finally(() => server.close().closeAllConnections());
}

test.each([
  ['YAML', undefined, /^# Mine\n/],
  ['JSON', JSON.stringify, /^\{\s*"current-context"/],
])('refreshed OIDC tokens are saved in a kubeconfig in %s, and nothing else in it changes', (_, format, start) =>
  withIssuer(async (user, issued) => {
    const path = save(user, format);
    const expected = parse(readFileSync(path, 'utf8'));
    const used = await Promise.all([authorization(path), authorization(path)]);
    expect(used).toEqual([`Bearer ${issued[0]}`, `Bearer ${issued[0]}`]);
    const tokens = { 'id-token': issued[0], 'refresh-token': 'refresh-1' };
    Object.assign(expected.users[1].user['auth-provider'].config, tokens);
    expect(parse(readFileSync(path, 'utf8'))).toEqual(expected);
    expect(readFileSync(path, 'utf8')).toMatch(start);
    expect(statSync(path).mode & 0o777).toBe(0o600);
  }),
);

test('a refresh token is not spent if its successor could not be saved, and a refusal is explained', () =>
  withIssuer(async (user, issued) => {
    const shared = save(user, (value) => stringify({ extensions: [user], ...(value as Fields) }));
    await expect(authorization(shared)).rejects.toThrow('behind a YAML alias');
    const readOnly = save(user);
    chmodSync(readOnly, 0o400);
    // Root may write any file.
    if (process.getuid?.() !== 0) await expect(authorization(readOnly)).rejects.toThrow('EACCES');
    user['auth-provider'].config['refresh-token'] = 'spent';
    await expect(authorization(save(user))).rejects.toThrow(/has expired.*400 invalid_grant/);
    expect(issued).toEqual([]);
  }));

test("a printed command names the context, but not a Pod's, which no kubeconfig has", () => {
  expect(clusterFlags({ kubeconfig: 'k', context: 'eu' })).toEqual(['--kubeconfig', 'k', '--context', 'eu']);
  const inPod = loadKubeConfig({}, { HOME: folder.path, KUBERNETES_SERVICE_HOST: '127.0.0.1' });
  expect(clusterFlags({ context: inPod.getCurrentContext() })).toEqual([]);
});
