import { afterAll, beforeAll, expect, test } from '@jest/globals';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import { followDockerfile } from '../support/dockerfile.ts';
import {
  Cluster,
  configMap,
  Controller,
  GIT_ENV,
  linked,
  output,
  policy,
  program,
  projectPath,
  ROOT,
  rule,
  secret,
  tempFolder,
} from '../support/index.ts';

const node24 = await program('node-24');
const scratch = tempFolder();
const { files } = JSON.parse(readFileSync(projectPath('package.json'), 'utf8'));
const TIMEOUT = 600_000;
let cluster: Cluster;

/** A user's shell has neither the checkout's programs nor what `npm test` tells its children about the checkout. */
const shell = {
  ...Object.fromEntries(
    Object.keys(process.env)
      .filter((key) => /^npm_(package_|lifecycle_|config_(local_prefix|loglevel))|^NODE_ENV$/.test(key))
      .map((key) => [key, undefined]),
  ),
  ...GIT_ENV,
  PATH: process.env
    .PATH!.split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .join(delimiter),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  npm_config_update_notifier: 'false',
};

const sh = (cwd, command, ...args) => output(command, args, { cwd, env: shell, seconds: 400 });

function newFolder(name) {
  mkdirSync(join(scratch.path, name));
  return join(scratch.path, name);
}

/** Packing rebuilds dist/, which other tests are running, so it happens in a copy. */
function copyOfCheckout(name) {
  const folder = newFolder(name);
  const filter = (path) => !['.git', 'node_modules', 'dist'].includes(relative(ROOT, path));
  cpSync(ROOT, folder, { recursive: true, filter });
  return folder;
}

/** The controllers share a cluster, so they take turns: each link must be the work of the one under test. */
let turn = Promise.resolve();
function linksAChild(namespace, options) {
  const check = async () => {
    const controller = await Controller.start(cluster, options);
    try {
      const [, child] = await cluster.createAll(
        configMap('parent', await cluster.namespace(namespace)),
        secret('child', namespace, { labels: { of: 'parent' } }),
      );
      await linked(cluster, child, 'ConfigMap/parent');
      expect(await controller.stop()).toEqual({ code: 0, signal: null });
    } finally {
      await controller.kill();
    }
  };
  return (turn = turn.then(check, check));
}

async function expectWorkingInstall(name, source) {
  const prefix = newFolder(name);
  await sh(prefix, 'npm', 'install', '--global', `--prefix=${prefix}`, source);
  const folder = join(prefix, 'lib/node_modules/argocd-kinship');
  for (const shipped of ['manifests', 'policies']) {
    const yaml = (root) => readdirSync(join(root, shipped), { recursive: true }).filter((file) => /\.yaml$/.test(file));
    expect(yaml(folder).sort()).toEqual(yaml(ROOT).sort());
  }
  expect(readdirSync(folder)).not.toContain('src');
  expect(await cluster.kubectl(['kustomize', join(folder, 'manifests')])).toContain('kind: Deployment');
  await linksAChild(name, { command: [join(prefix, 'bin/kinship')], cwd: scratch.path, env: shell });
}

/** The cache is in a home folder, which another user may not enter. */
async function nodeFor(user) {
  if (await output(node24, ['--version'], { ...user, cwd: '/' }).catch(() => false)) return node24;
  const [prefix, copy] = [dirname(dirname(node24)), newFolder('node')];
  const libraries = existsSync(join(prefix, 'lib')) ? readdirSync(join(prefix, 'lib')) : [];
  for (const file of libraries.filter((name) => name.includes('.so'))) {
    cpSync(join(prefix, 'lib', file), join(copy, 'lib', file), { verbatimSymlinks: true });
  }
  cpSync(node24, join(copy, 'bin', 'node'), { dereference: true });
  return join(copy, 'bin', 'node');
}

beforeAll(async () => {
  chmodSync(scratch.path, 0o755);
  cluster = await Cluster.start({ controllers: false });
  await cluster.create(policy('packaged', 'ConfigMap', [rule('Secret', { label: { key: 'of' } })]));
});

afterAll(async () => {
  await cluster?.stop();
  scratch.remove();
});

test.concurrent(
  "the Dockerfile's steps give a controller that runs on Node 24 without root or node_modules",
  async () => {
    const env = { ...shell, PATH: dirname(node24) + delimiter + shell.PATH };
    const image = await followDockerfile(newFolder('image'), env);
    expect(image.base).toMatch(/^node:24\b/);
    expect(image.user).toMatch(/^[1-9]\d*:\d+$/);
    const cwd = join(image.root, image.workdir);
    expect(readdirSync(cwd).sort()).toEqual(['LICENSE', 'package.json', ...files].sort());

    const [uid, gid] = image.user.split(':').map(Number);
    // conda-forge's Node.js would read OpenSSL's configuration from the cache.
    const user = { env: { ...image.env, OPENSSL_CONF: '/dev/null' }, ...(process.getuid() === 0 && { uid, gid }) };
    const node = await nodeFor(user);
    expect(await output(node, ['-p', 'process.version + " " + process.getuid()'], { ...user, cwd })).toMatch(
      /^v24\S+ [1-9]/,
    );
    const kubeconfig = join(scratch.path, 'kubeconfig');
    writeFileSync(kubeconfig, await cluster.kubectl(['config', 'view', '--flatten']));
    const [interpreter, ...args] = image.entrypoint.map((word) => word.replace(/^\//, `${image.root}/`));
    expect(interpreter).toBe('node');
    await linksAChild('image', { command: [node, ...args], cwd, kubeconfig, ...user });
  },
  TIMEOUT,
);

test.concurrent(
  'the tarball of `npm pack` installs a working `kinship`, with the manifests and policies',
  async () => {
    const checkout = copyOfCheckout('packed');
    symlinkSync(projectPath('node_modules'), join(checkout, 'node_modules'));
    const tarball = (await sh(checkout, 'npm', 'pack', '--silent')).trim();
    await expectWorkingInstall('pack', join(checkout, tarball));
  },
  TIMEOUT,
);

test.concurrent(
  'a Git URL installs a working `kinship`, with the manifests and policies',
  async () => {
    const repository = copyOfCheckout('repository');
    await sh(repository, 'git', 'init');
    await sh(repository, 'git', 'add', '.');
    await sh(repository, 'git', '-c', 'user.name=lab', '-c', 'user.email=lab@example.com', 'commit', '-m', 'all');
    await expectWorkingInstall('git', `git+file://${repository}`);
  },
  TIMEOUT,
);
