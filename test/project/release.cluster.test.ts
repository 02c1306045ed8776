/**
 * A release, as a new user meets it: its files in a folder outside the checkout, and the image that the Dockerfile gives.
 * The tests share one cluster, and each builds on the one before.
 */
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { parse } from 'yaml';
import { helmEnv, runDeployment } from '../support/chart.ts';
import { Image, imagePrograms, whyNoImage, type Container } from '../support/image.ts';
import {
  ANCHOR,
  Api,
  ARGOCD_CRDS,
  Cluster,
  configMap,
  Controller,
  crd,
  eventually,
  gone,
  guarded,
  installPrograms,
  linked,
  obj,
  output,
  owners,
  parseObjects,
  program,
  projectPath,
  pvc,
  ROOT,
  run,
  secret,
  service,
  tempFolder,
  TRACKING_ID,
  type Fields,
  type Obj,
  type Result,
} from '../support/index.ts';
import { configureArgoCd } from '../support/argocd-servers.ts';

const tools = [await program('helm'), await program('kubectl')];
await installPrograms('kustomize');
const obstacle = await whyNoImage();
if (obstacle) process.stderr.write(`The image's tests are skipped, because ${obstacle}.\n`);
else await imagePrograms();

const { version } = JSON.parse(readFileSync(projectPath('package.json'), 'utf8'));
const [TARBALL, CHART] = [`argocd-kinship-${version}.tgz`, `kinship-${version}.tgz`];
const REPOSITORY = 'registry.example.com/team/kinship';
const NAMESPACE = 'kinship-system';
const LEASE = obj('coordination.k8s.io/v1', 'Lease', 'kinship', NAMESPACE);
const DEFINITION = obj('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'linkagepolicies.kinship.dev');

const scratch = tempFolder();
const downloads = join(scratch.path, 'downloads');
const read = (name: string): string => readFileSync(join(downloads, name), 'utf8');
let cluster: Cluster;

function release(...flags: string[]): Promise<Result> {
  return run('npm', ['run', '--silent', 'release', '--', ...flags], { cwd: ROOT, seconds: 400 });
}

/** A user's shell in the folder of downloads, with nothing of the checkout on its PATH or in npm's settings. */
function shell(script: string): Promise<Result> {
  const inherited = Object.keys(process.env).filter((key) => key.startsWith('npm_'));
  const folders = [join(scratch.path, 'npm/bin'), ...[...tools, process.execPath].map((path) => dirname(path))];
  const env = {
    ...Object.fromEntries(inherited.map((key) => [key, undefined])),
    ...helmEnv(cluster),
    PATH: [...folders, '/usr/bin', '/bin'].join(delimiter),
    npm_config_prefix: join(scratch.path, 'npm'),
    npm_config_offline: 'true',
    VERSION: version,
  };
  return run('/bin/sh', ['-ec', script], { cwd: downloads, env });
}

async function succeeds(script: string): Promise<string> {
  const { code, stdout, stderr } = await shell(script);
  if (code !== 0) throw new Error(`${script}: exit ${code}\n${stderr}${stdout}`);
  return stdout;
}

/** The shell blocks in the manual's section on installing from a release. */
function documented(): string[] {
  const [section] = /^## From a release\n[^]*?^## /m.exec(readFileSync(projectPath('docs/install.md'), 'utf8'))!;
  return [...section.matchAll(/^```sh\n([^]*?)^```/gm)].map(([, block]) => block!);
}

/** What an operator with no shipped policy makes of a Queue from Git. It copies the tracking-id to the disk. */
async function queue(name: string): Promise<{ parent: Obj; address: Obj; disk: Obj }> {
  const annotations = { [TRACKING_ID]: `shop:example.com/Queue:shop/${name}` };
  const labels = { 'example.com/queue': name };
  return {
    parent: await cluster.create(obj('example.com/v1', 'Queue', name, 'shop', { annotations }), 'argocd-controller'),
    address: await cluster.create(service(`${name}-broker`, 'shop', { labels })),
    disk: await cluster.create(pvc(`${name}-data`, 'shop', { labels, annotations })),
  };
}

beforeAll(async () => {
  const flags = [`--out=${downloads}`, `--image=${REPOSITORY}`, '--download-url=https://example.com/v/'];
  const built = release(...flags);
  const crds = [...ARGOCD_CRDS, crd('example.com', 'Queue'), crd('velero.io', 'Schedule'), crd('velero.io', 'Backup')];
  cluster = await Cluster.start({ policyCrd: false, controllers: false, crds });
  await configureArgoCd(cluster, { 'application.resourceTrackingMethod': 'annotation' });
  const spec = { project: 'default', destination: { server: 'https://kubernetes.default.svc', namespace: 'shop' } };
  await cluster.create(obj('argoproj.io/v1alpha1', 'Application', 'shop', 'argocd', {}, { spec }));
  await cluster.namespace('shop');
  expect(await built).toMatchObject({ code: 0, stderr: '' });
}, 600_000);

afterAll(async () => {
  await cluster?.stop();
  scratch.remove();
});

describe('the files', () => {
  test('are these, each with its checksum, and the package installs without a registry', async () => {
    const files = [TARBALL, 'extension-kinship.js', 'install.yaml', CHART, 'krew.yaml', 'sbom.cdx.json'];
    expect(readdirSync(downloads).sort()).toEqual(['SHA256SUMS', ...files]);
    const printed = await succeeds(documented()[0]!);
    expect([...printed.matchAll(/^(\S+): OK$/gm)].map(([, name]) => name).sort()).toEqual(files);
    expect(await succeeds('kubectl kinship --version')).toBe(`${version}\n`);
    await succeeds('test -f "$(npm root --global)/argocd-kinship/docs/install.md"');
    const { data } = JSON.parse(await succeeds('kinship generate extension -o json'));
    expect(data).toEqual({ 'extension-kinship.js': read('extension-kinship.js') });
  });

  test("krew's manifest leads to a program that runs from the unpacked archive", async () => {
    const [{ uri, sha256, files, bin }] = parse(read('krew.yaml')).spec.platforms;
    expect(uri).toBe(`https://example.com/v/${TARBALL}`);
    expect(read('SHA256SUMS')).toContain(`${sha256}  ${TARBALL}`);
    const unpack = `mkdir ../krew ../plugin; tar xzf ${TARBALL} -C ../krew; mv ../krew/${files[0].from} ../plugin`;
    expect(await succeeds(`${unpack}; ln -s plugin/${bin} ../link; ../link policies velero`)).toContain('velero.io');
  });

  test("the SBOM has every bundled library, the extension's too, and no build tool", () => {
    const { bomFormat, metadata, components } = JSON.parse(read('sbom.cdx.json'));
    expect([bomFormat, metadata.component.name, metadata.component.version]).toEqual([
      'CycloneDX',
      'argocd-kinship',
      version,
    ]);
    const names = components.map(({ name }: Fields) => name);
    const notices = readFileSync(projectPath('dist/THIRD-PARTY-NOTICES.txt'), 'utf8').split(
      `\n\n${'-'.repeat(80)}\n\n`,
    );
    expect(names).toEqual(expect.arrayContaining(['d3-hierarchy', ...notices.map((text) => text.split(' ')[0])]));
    expect(names).not.toContain('esbuild');
  });

  test('are not built for an image with a tag', async () => {
    const { code, stderr } = await release(`--out=${downloads}`, '--image=kinship:1');
    expect([code, stderr]).toEqual([1, expect.stringContaining('without a tag')]);
  });

  test("install.yaml and a bundle link a child, with the release's image named", async () => {
    const { spec } = parseObjects(read('install.yaml')).find(({ kind }) => kind === 'Deployment')!;
    expect(spec.template.spec.containers[0].image).toBe(`${REPOSITORY}:${version}`);
    await succeeds(documented()[2]!);
    const annotations = { [TRACKING_ID]: 'shop:velero.io/Schedule:shop/daily' };
    const [schedule, backup] = await cluster.createAll(
      obj('velero.io/v1', 'Schedule', 'daily', 'shop', { annotations }),
      obj('velero.io/v1', 'Backup', 'daily-1', 'shop', { labels: { 'velero.io/schedule-name': 'daily' } }),
    );
    const controller = await runDeployment(cluster, 'kinship', NAMESPACE, [join(scratch.path, 'npm/bin/kinship')]);
    await eventually(() => guarded(cluster, backup));

    await cluster.delete(DEFINITION);
    await gone(cluster, DEFINITION);
    await controller.stop();
    for (const object of [backup, schedule, LEASE]) await cluster.delete(object);
    await cluster.kubectl(['delete', 'clusterrole,clusterrolebinding', 'kinship:policy:velero']);
    // The Namespace stays, because this cluster has no controller to empty it.
    for (const object of parseObjects(read('install.yaml')))
      if (![DEFINITION.kind, 'Namespace'].includes(object.kind)) await cluster.delete(object);
  });
});

(obstacle ? describe.skip : describe)(obstacle ? `the image (skipped, because ${obstacle})` : 'the image', () => {
  let image: Image;
  let container: Container;
  let controller: Controller;
  /** The first token is valid only while this Secret exists. */
  let binding: Obj;
  let firstToken: string;

  /** The controller's process as this machine numbers it. It is the only child of `unshare`. */
  const pid = async (): Promise<number> => Number(await output('ps', ['-o', 'pid=', '--ppid', String(controller.pid)]));
  const holder = async (): Promise<string> => (await cluster.get(LEASE))!.spec.holderIdentity;

  async function runDoctorJob(): Promise<Result> {
    const { spec } = (await cluster.get(obj('batch/v1', 'CronJob', 'kinship-doctor', NAMESPACE)))!;
    const pod = spec.jobTemplate.spec.template.spec;
    // The Namespace enforces the restricted Pod Security Standard.
    await cluster.request(
      'POST',
      `/api/v1/namespaces/${NAMESPACE}/pods?dryRun=All`,
      obj('v1', 'Pod', 'job', NAMESPACE, {}, { spec: pod }),
    );
    const [file, ...args] = (await image.container(cluster, NAMESPACE, pod)).command;
    return run(file, [...args, ...pod.containers[0].args]);
  }

  beforeAll(async () => {
    mkdirSync(join(scratch.path, 'image'));
    image = await Image.build(join(scratch.path, 'image'));
  }, 900_000);

  test('holds the program and its data, readable by anyone though the checkout was not', () => {
    const app = join(image.root, 'app');
    expect(readdirSync(app).sort()).toEqual([
      'LICENSE',
      'data',
      'dist',
      'manifests',
      'package.json',
      'policies',
      'profiles',
    ]);
    const wrong = ['.', ...readdirSync(app, { recursive: true, encoding: 'utf8' })].filter((path) => {
      const stats = statSync(join(app, path));
      const needed = stats.isDirectory() ? 0o005 : 0o004;
      return (stats.mode & needed) !== needed || (stats.mode & 0o002) !== 0;
    });
    expect(wrong).toEqual([]);
  });

  test('five commands lead from `doctor` to the linked children of an operator that has no shipped policy', async () => {
    const families = [await queue('orders'), await queue('billing')];
    const [doctor, ...commands] = documented()[1]!.replaceAll('\\\n', '').trim().split('\n');
    expect(commands.length).toBeLessThan(5);
    expect(await shell(doctor!)).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/orders-data[^]*kinship suggest/),
    });
    for (const command of commands) await succeeds(command);

    const pod = (await cluster.get(obj('apps/v1', 'Deployment', 'kinship', NAMESPACE)))!.spec.template.spec;
    const [{ image: name, args }] = pod.containers;
    expect([name, args[0]]).toEqual([`${REPOSITORY}:${version}`, 'run']);
    binding = await cluster.create(secret('first-token', NAMESPACE));
    const account = await cluster.path(obj('v1', 'ServiceAccount', pod.serviceAccountName, NAMESPACE));
    const boundObjectRef = { apiVersion: 'v1', kind: 'Secret', name: binding.metadata.name };
    firstToken = (await cluster.request('POST', `${account}/token`, { spec: { boundObjectRef } })).status.token;
    container = await image.container(cluster, NAMESPACE, pod, firstToken);
    controller = await Controller.start(cluster, { command: container.command, flags: args.slice(1) });

    for (const { parent, address, disk } of families) {
      await linked(cluster, address, parent);
      expect(await owners(cluster, address)).toContain(ANCHOR);
      await eventually(() => guarded(cluster, disk));
    }
  });

  test('the same commands link what the operator makes later, and keep the earlier policies', async () => {
    const policies = async (): Promise<string[]> =>
      (await cluster.list('kinship.dev/v1alpha1', 'LinkagePolicy')).map(({ metadata }) => metadata.uid);
    const earlier = await policies();
    const settings = (name: string): Obj =>
      configMap(`${name}-settings`, 'shop', { labels: { 'example.com/queue': name } });
    const [child] = await cluster.createAll(settings('orders'), settings('billing'));
    await succeeds(documented()[1]!.replace('kinship doctor\n', ''));
    await linked(cluster, child, 'Queue/orders');
    expect(await policies()).toEqual(expect.arrayContaining(earlier));
  });

  test("runs as PID 1, as the image's user without capabilities, on a read-only root, and holds the Lease", async () => {
    const proc = `/proc/${await pid()}`;
    const status = readFileSync(`${proc}/status`, 'utf8');
    for (const line of [/^NSpid:.*\t1$/m, /^Uid:(\t65532){4}$/m, /^Gid:(\t65532){4}$/m, /^CapEff:\t0+$/m])
      expect(status).toMatch(line);
    expect(readFileSync(`${proc}/mounts`, 'utf8')).toMatch(/^\S+ \/ \S+ ro\b/m);
    expect([await holder(), await controller.metric('kinship_leader')]).toEqual([expect.stringMatching(/./), 1]);
    expect((await controller.fetch('/healthz')).status).toBe(200);
  });

  test("the doctor CronJob passes, notices a new operator's child, and passes again once that is accepted", async () => {
    const upgrade = `helm upgrade kinship ${CHART} --namespace ${NAMESPACE} --reset-then-reuse-values`;
    await succeeds(`${upgrade} --set doctor.enabled=true,doctor.strict=true`);
    await eventually(async () => expect(await runDoctorJob()).toMatchObject({ code: 0, stderr: '' }));
    const annotations = { [TRACKING_ID]: 'shop:example.com/Queue:shop/orders' };
    await cluster.create(configMap('from-a-new-operator', 'shop', { annotations }));
    expect(await runDoctorJob()).toMatchObject({ code: 1, stdout: expect.stringContaining('from-a-new-operator') });
    const baseline = JSON.parse((await shell('kinship doctor -o json')).stdout);
    await succeeds(`${upgrade} --values ${cluster.save('accepted.json', { doctor: { baseline } })}`);
    expect(await runDoctorJob()).toMatchObject({ code: 0, stderr: '' });
  });

  test('goes on linking, under the same Lease, when its token is rotated and the old one is revoked', async () => {
    const before = await holder();
    container.setToken(await cluster.serviceAccountToken());
    await cluster.delete(binding);
    const old = new Api(cluster.port, firstToken);
    await eventually(async () => (await old.send('GET', '/api')).code === 401).finally(() => old.closeConnections());
    const { parent, address } = await queue('returns');
    await linked(cluster, address, parent);
    expect(await holder()).toBe(before);
  });

  test('releases the Lease and exits with 0 on SIGTERM, for which PID 1 has no default action', async () => {
    process.kill(await pid(), 'SIGTERM');
    expect(await controller.exited).toEqual({ code: 0, signal: null });
    expect(await holder()).toBeFalsy();
  });
});
