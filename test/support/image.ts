/** Builds the project's Dockerfile with buildah, and runs the result in its own mount and PID namespaces. */
import { cpSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Cluster } from './cluster.ts';
import type { Fields } from './objects.ts';
import { output, run, type Env } from './processes.ts';
import { program, which } from './programs.ts';
import { projectPath, ROOT } from './project.ts';

const ACCOUNT_PATH = '/var/run/secrets/kubernetes.io/serviceaccount';
/** What the Dockerfile's RUN lines and npm need besides Node.js. */
const TOOLS = ['sh', 'env', 'chmod', 'cp', 'mkdir'];

/** Undefined if this machine can build and run the image. */
export async function whyNoImage(): Promise<string | undefined> {
  if (process.getuid?.() !== 0) return "only root can switch to the image's user";
  const missing = ['unshare', 'mount', 'chroot', 'ldd'].find((name) => !which(name));
  if (missing) return `there is no ${missing} on PATH`;
  const { code, stderr } = await run('unshare', ['--mount', '--pid', '--fork', '--mount-proc', 'true']);
  return code === 0 ? undefined : `this machine allows no mount and PID namespaces (${stderr.trim()})`;
}

export async function imagePrograms(): Promise<Record<'buildah' | 'netavark' | 'node', string>> {
  return { buildah: await program('buildah'), netavark: await program('netavark'), node: await program('node-24') };
}

/** The tests pull from no image registry, so this stands in for the base image: Node.js 24, npm and a few tools. */
async function writeBase(root: string, node: string): Promise<void> {
  const prefix = dirname(dirname(node));
  const copy = (from: string, to: string): void => cpSync(from, join(root, to), { recursive: true, dereference: true });
  for (const file of [node, ...TOOLS.map((name) => which(name)!)]) {
    copy(file, `/usr/bin/${basename(file)}`);
    for (const [library] of (await output('ldd', [file])).matchAll(/\/\S+(?= \(0x)/g))
      copy(library, library.startsWith(prefix) ? `/usr/lib/${basename(library)}` : library);
  }
  copy(join(prefix, 'lib/node_modules/npm'), '/usr/lib/node_modules/npm');
  symlinkSync('../lib/node_modules/npm/bin/npm-cli.js', join(root, 'usr/bin/npm'));
  symlinkSync('usr/bin', join(root, 'bin'));
  for (const folder of ['tmp', 'root', 'etc']) mkdirSync(join(root, folder));
  // `npm ci` in the build asks the registry that this machine uses, for whatever the machine's cache lacks.
  const { NODE_EXTRA_CA_CERTS: authorities } = process.env;
  if (authorities) copy(authorities, '/etc/authorities.pem');
  const registry = (await output('npm', ['config', 'get', 'registry'])).trim();
  writeFileSync(
    join(root, 'root/.npmrc'),
    `registry=${registry}\nprefer-offline=true\n${authorities ? 'cafile=/etc/authorities.pem\n' : ''}`,
  );
  await output('chmod', ['-R', 'a+rX', root]);
}

export interface Container {
  /** Runs the image's entry point, with the arguments that are appended to it. */
  command: [string, ...string[]];
  /** Replaces the mounted token in one step, as the kubelet does. */
  setToken(token: string): void;
}

export class Image {
  private containers = 0;

  private constructor(
    private readonly folder: string,
    /** The image's file system. */
    readonly root: string,
    readonly config: { User: string; Env: string[]; Entrypoint: string[]; WorkingDir: string },
  ) {}

  /** Builds in `folder`, from a copy of the checkout that only its owner can read, as under umask 077. */
  static async build(folder: string): Promise<Image> {
    const programs = await imagePrograms();
    const save = (name: string, text: string): string => (writeFileSync(join(folder, name), text), join(folder, name));
    const env: Env = {
      HOME: folder,
      TMPDIR: folder,
      CONTAINERS_CONF: save(
        'containers.conf',
        `[engine]\nhelper_binaries_dir = ["${dirname(programs.netavark)}"]\n[network]\nnetwork_config_dir = "${folder}/networks"\n`,
      ),
      CONTAINERS_REGISTRIES_CONF: save('registries.conf', ''),
    };
    const storage = [`--root=${folder}/storage`, `--runroot=${folder}/run`, '--storage-driver=vfs'];
    const buildah = async (...args: string[]): Promise<string> =>
      (await output(programs.buildah, [...storage, ...args], { env, seconds: 800 })).trim();
    const policy = `--signature-policy=${save('policy.json', '{"default": [{"type": "insecureAcceptAnything"}]}')}`;

    const [, baseName] = /^FROM (node:\S+)$/m.exec(readFileSync(projectPath('Dockerfile'), 'utf8'))!;
    const base = await buildah('from', policy, 'scratch');
    await writeBase(await buildah('mount', base), programs.node);
    // conda-forge's Node.js would look for OpenSSL's configuration where it was installed.
    await buildah('config', '--env=PATH=/usr/bin', '--env=HOME=/root', '--env=OPENSSL_CONF=', base);
    await buildah('commit', policy, '--quiet', '--rm', base, `docker.io/library/${baseName}`);

    const context = join(folder, 'checkout');
    const filter = (path: string): boolean => !['.git', 'node_modules'].includes(relative(ROOT, path));
    cpSync(ROOT, context, { recursive: true, filter });
    await output('chmod', ['-R', 'go-rwx', context]);
    const limits = ['--ulimit=nproc=4096:4096', '--ulimit=nofile=4096:4096'];
    const cache = (await output('npm', ['config', 'get', 'cache'])).trim();
    mkdirSync(cache, { recursive: true });
    const flags = ['--isolation=chroot', '--pull=never', `--volume=${cache}:/root/.npm`, ...limits];
    await buildah('build', policy, ...flags, '--tag=kinship', context);

    const { OCIv1 } = JSON.parse(await buildah('inspect', '--type=image', 'kinship'));
    const root = await buildah('mount', await buildah('from', policy, '--pull=never', 'kinship'));
    return new Image(folder, root, OCIv1.config);
  }

  /**
   * Stands in for the kubelet and the container runtime: the image's user and entry point as PID 1, a read-only root,
   * and the Pod's token, CA and ConfigMaps mounted. The network is the machine's own.
   */
  async container(cluster: Cluster, namespace: string, pod: Fields, token?: string): Promise<Container> {
    const volumes = join(this.folder, `volumes-${this.containers++}`);
    const write = (path: string, text: string): void => {
      mkdirSync(dirname(join(volumes, path)), { recursive: true });
      writeFileSync(join(volumes, 'next'), text);
      renameSync(join(volumes, 'next'), join(volumes, path));
    };
    const setToken = (text: string): void => write(`${ACCOUNT_PATH}/token`, text);
    setToken(token ?? (await cluster.serviceAccountToken(namespace, pod.serviceAccountName)));
    write(`${ACCOUNT_PATH}/ca.crt`, readFileSync(cluster.certFile, 'utf8'));
    write(`${ACCOUNT_PATH}/namespace`, namespace);
    const [{ volumeMounts = [], env = [] }] = pod.containers;
    for (const { name, mountPath } of volumeMounts) {
      const { configMap } = pod.volumes.find((volume: Fields) => volume.name === name);
      const { data } = await cluster.request('GET', `/api/v1/namespaces/${namespace}/configmaps/${configMap.name}`);
      for (const [key, text] of Object.entries<string>(data)) write(`${mountPath}/${key}`, text);
    }
    const paths: string[] = [ACCOUNT_PATH, ...volumeMounts.map(({ mountPath }: Fields) => mountPath)];
    for (const path of ['/proc', ...paths]) mkdirSync(join(this.root, path), { recursive: true });

    const script = `root=$1 volumes=$2; shift 2
      mount --bind "$root" "$root"
      mount -o remount,bind,ro "$root"
      mount -t proc proc "$root/proc"
      for path in ${paths.join(' ')}; do mount --bind -o ro "$volumes$path" "$root$path"; done
      exec chroot --userspec=${this.config.User} --groups= "$root" "$@"`;
    const variables = [
      ...this.config.Env,
      'HOME=/',
      'KUBERNETES_SERVICE_HOST=127.0.0.1',
      `KUBERNETES_SERVICE_PORT=${cluster.port}`,
      ...env.map(({ name, value }: Fields) => `${name}=${value}`),
    ];
    const inside = ['/usr/bin/env', '-i', '-C', this.config.WorkingDir, ...variables, ...this.config.Entrypoint];
    const namespaces = ['--mount', '--pid', '--fork', '--kill-child'];
    return { command: ['unshare', ...namespaces, 'sh', '-ec', script, 'sh', this.root, volumes, ...inside], setToken };
  }
}
