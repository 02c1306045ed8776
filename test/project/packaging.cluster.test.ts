import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import {
  Cluster,
  configMap,
  Controller,
  GIT_ENV,
  linked,
  output,
  policy,
  projectPath,
  ROOT,
  rule,
  secret,
  tempFolder,
} from '../support/index.ts';

const scratch = tempFolder();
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

beforeAll(async () => {
  cluster = await Cluster.start({ controllers: false });
  await cluster.create(policy('packaged', 'ConfigMap', [rule('Secret', { label: { key: 'of' } })]));
});

afterAll(async () => {
  await cluster?.stop();
  scratch.remove();
});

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
