import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '../../src/kube/client.ts';
import { selfSigned } from '../support/certificate.ts';
import { Cluster, eventually, freePort, kinship, obj, tempFolder, type Fields } from '../support/index.ts';
import { FaultProxy } from '../support/proxy.ts';
import { DB_CRD, Stage } from '../support/proxy-stage.ts';
import { startTunnel } from '../support/proxy-tunnel.ts';

const client = selfSigned('kinship', 'system:masters');
const folder = tempFolder();
let cluster: Cluster;

beforeAll(async () => {
  const authority = join(folder.path, 'client-ca.pem');
  writeFileSync(authority, client.cert);
  cluster = await Cluster.start({
    controllers: false,
    crds: [DB_CRD],
    apiServerFlags: [`--client-ca-file=${authority}`],
  });
  await cluster.create(obj('v1', 'ServiceAccount', 'kinship', 'default'));
  await cluster.kubectl([
    'create',
    'clusterrolebinding',
    'kinship',
    '--clusterrole=cluster-admin',
    '--serviceaccount=default:kinship',
  ]);
});
afterAll(async () => {
  await cluster?.stop();
  folder.remove();
});

/** Saves `<name>/config`. Relative paths in it start from that folder. */
function kubeconfig(name: string, user: Fields, server: Fields = {}): string {
  return cluster.save(`${name}/config`, {
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { server: cluster.url, 'certificate-authority': cluster.certFile, ...server } }],
    users: [{ name, user }],
  });
}

function plugin(script: string): Fields {
  return { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: '/bin/sh', args: ['-c', script] } };
}

/** Each puts a token where its kind of user finds it, and returns that user. */
const SOURCES: Record<string, (token: string) => Fields> = {
  'token-file': (token) => {
    cluster.save('token-file/token', `${token}\n`);
    return { tokenFile: 'token' };
  },
  kubeconfig: (token) => ({ token }),
  'exec-plugin': (token) => {
    const status = { token, expirationTimestamp: new Date(Date.now() + 86_400_000).toISOString() };
    return plugin(`cat '${cluster.save('exec-plugin/credential', { kind: 'ExecCredential', status })}'`);
  },
};

test.concurrent.each(Object.entries(SOURCES))(
  'a token that is rotated in its %s is picked up without a restart',
  async (name, source) => {
    const stage = await Stage.set(cluster, name);
    const proxy = await FaultProxy.start(cluster);
    const server = { server: `https://127.0.0.1:${proxy.port}` };
    const controller = await stage.run({ kubeconfig: kubeconfig(name, source(cluster.token), server) });
    await stage.linkedChild();

    const rotated = await cluster.serviceAccountToken('default');
    kubeconfig(name, source(rotated), server);
    // The server remembers a good token for ten seconds, so the old one is spoilt on the way.
    proxy.inject(
      ({ request: { headers } }) =>
        headers.authorization === `Bearer ${cluster.token}` && (headers.authorization += '-revoked'),
    );
    proxy.resetConnections();

    await stage.linkedChild();
    expect(proxy.calls.some(({ code }) => code === 401)).toBe(true);
    expect(proxy.writes('configmaps').at(-1)?.request.headers.authorization).toBe(`Bearer ${rotated}`);
    for (const token of [cluster.token, rotated]) expect(controller.log()).not.toContain(token);
    await controller.stop();
  },
);

test.concurrent('a client certificate and an authority work from files and from data', async () => {
  const stage = await Stage.set(cluster, 'certificates');
  const base64 = (text: string | Buffer) => Buffer.from(text).toString('base64');
  cluster.save('files/client.crt', client.cert);
  cluster.save('files/client.key', client.key);
  const configs = [
    kubeconfig('files', { 'client-certificate': 'client.crt', 'client-key': 'client.key' }),
    kubeconfig(
      'data',
      { 'client-certificate-data': base64(client.cert), 'client-key-data': base64(client.key) },
      { 'certificate-authority': undefined, 'certificate-authority-data': base64(readFileSync(cluster.certFile)) },
    ),
  ];
  for (const config of configs) {
    const controller = await stage.run({ kubeconfig: config });
    expect((await stage.linkedChild()).metadata.ownerReferences).toHaveLength(2);
    await controller.stop();
  }
});

test.concurrent('a server that the authority does not vouch for is sent nothing', async () => {
  const stage = await Stage.set(cluster, 'impostor');
  const proxy = await FaultProxy.start(cluster);
  const server = {
    server: `https://127.0.0.1:${proxy.port}`,
    'certificate-authority': cluster.save('other-ca.pem', client.cert),
  };
  const controller = await stage.run({
    kubeconfig: kubeconfig('impostor', { token: cluster.token }, server),
    wait: false,
  });
  await eventually(() => expect(controller.log()).toMatch(/cannot reach the cluster .*certificate/));
  expect(proxy.calls).toEqual([]);
  expect(await controller.stop()).toEqual({ code: 0, signal: null });
});

test.concurrent('proxy-url carries every request, over connections that are kept alive', async () => {
  const stage = await Stage.set(cluster, 'tunnelled');
  await stage.backlog(60);
  // Nothing listens there, so only the tunnel leads to the cluster.
  const address = `127.0.0.1:${await freePort()}`;
  const tunnel = await startTunnel(cluster.port);
  const server = { server: `https://${address}`, 'proxy-url': tunnel.url };
  const controller = await stage.run({ kubeconfig: kubeconfig('tunnelled', { token: cluster.token }, server) });
  await stage.allLinked();
  expect(new Set(tunnel.asked)).toEqual(new Set([address]));
  expect(tunnel.asked.length).toBeLessThan(40);
  expect(await controller.stop()).toEqual({ code: 0, signal: null });
});

test.concurrent.each([
  ['fails', 'echo "log in first" >&2; exit 1', 'log in first'],
  ['prints a bare token', 'echo s3cret-token', 'did not print JSON'],
])('an exec plugin that %s is named as the cause', async (name, script, cause) => {
  const stage = await Stage.set(cluster, name.replaceAll(' ', '-'));
  const controller = await stage.run({ kubeconfig: kubeconfig(stage.name, plugin(script)), wait: false });
  await eventually(() =>
    expect(controller.log()).toMatch(new RegExp(`cannot get credentials for the cluster: .*${cause}`)),
  );
  expect(controller.log()).not.toContain('s3cret');
  await controller.stop();
});

test.concurrent('an exec plugin that hangs does not keep SIGTERM from ending the process', async () => {
  const stage = await Stage.set(cluster, 'hanging');
  // It ends when Kinship does.
  const config = kubeconfig('hanging', plugin('while kill -0 $PPID; do sleep 1; done'));
  const controller = await stage.run({ kubeconfig: config, flags: ['--leader-elect'], wait: false });
  await eventually(() => controller.log().includes('starting'));
  controller.signal('SIGTERM');
  await eventually(() => !controller.running, 'Kinship ends', 25);
  expect(await controller.exited).toEqual({ code: 0, signal: null });
});

test.concurrent.each([
  ['no kubeconfig', () => undefined],
  ['a KUBECONFIG that does not exist', () => join(folder.path, 'absent')],
  ['an empty kubeconfig', () => cluster.save('empty', '')],
])('with %s it says that no cluster is configured', async (_, path) => {
  const { code, stderr } = await kinship(['run', '--metrics-bind-address=0'], { kubeconfig: path() });
  expect(stderr).toContain('no cluster is configured');
  expect(code).toBe(2);
});

test.concurrent('the server sees the user, groups, UID and extra fields that the kubeconfig impersonates', async () => {
  const extra = { 'example.com/scopes': ['view', 'édit'], reason: ['a, b'] };
  const user = { as: 'zoë', 'as-uid': '42', 'as-groups': ['dev', 'ops, 日本'], 'as-user-extra': extra };
  // Tools that write every field leave the unused ones empty.
  const empty = { 'client-certificate': '', 'client-key': '', tokenFile: '', username: '', exec: null };
  const path = kubeconfig('impersonating', { token: cluster.token, ...user, ...empty }, { 'proxy-url': '' });
  const connection = Client.connect({ kubeconfig: path });
  const review = await connection.transport
    .json<Fields>({ method: 'POST', path: '/apis/authentication.k8s.io/v1/selfsubjectreviews', body: {} })
    .finally(() => connection.close());
  expect(review.status.userInfo).toEqual({
    username: 'zoë',
    uid: '42',
    groups: ['dev', 'ops, 日本', 'system:authenticated'],
    extra,
  });
});

test.concurrent("an exec plugin's prompt is shown while it waits, and it is told about the cluster", async () => {
  const stage = await Stage.set(cluster, 'prompting');
  const [info, answer] = [join(folder.path, 'exec-info'), join(folder.path, 'answer')];
  const { exec } = plugin(
    `printenv KUBERNETES_EXEC_INFO >> '${info}'; echo 'Open the login page' >&2; until [ -s '${answer}' ]; do sleep 0.2; done; cat '${answer}'`,
  );
  const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'lab' } }];
  const config = kubeconfig('prompting', { exec: { ...exec, provideClusterInfo: true } }, { extensions });
  const controller = await stage.run({ kubeconfig: config, wait: false });
  await eventually(() => expect(controller.log()).toContain('Open the login page'));
  writeFileSync(answer, JSON.stringify({ status: { token: cluster.token } }));
  await stage.linkedChild();
  expect(JSON.parse(readFileSync(info, 'utf8')).spec).toEqual({
    interactive: false,
    cluster: {
      server: cluster.url,
      'certificate-authority-data': readFileSync(cluster.certFile, 'base64'),
      config: { audience: 'lab' },
    },
  });
  await controller.stop();
});
