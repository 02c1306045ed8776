import { once } from 'node:events';
import { accessSync, constants, existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { tryLock } from './ports.ts';
import { spawnOwned } from './processes.ts';
import { waitFor } from './wait.ts';

/** Each program's conda-forge package, and its path from bin/ there if that is not its name. */
const PROGRAMS = {
  etcd: ['etcd=3.4.16'],
  'kube-apiserver': ['kubernetes-server=1.34.3'],
  'kube-controller-manager': ['kubernetes-server=1.34.3'],
  kubectl: ['kubernetes-client=1.34.3'],
  'redis-server': ['redis-server=8.8.0'],
  'argocd-3.4.3': ['argocd-cli=3.4.3', 'argocd'],
  'argocd-2.12.3': ['argocd-cli=2.12.3', 'argocd'],
  helm: ['kubernetes-helm=4.2.0'],
  'helm-3': ['kubernetes-helm=3.19.0', 'helm'],
  kustomize: ['kustomize=5.8.1'],
  prometheus: ['prometheus=2.34.0'],
  actionlint: ['actionlint=1.7.12'],
  kyverno: ['kyverno-cli=1.17.1'],
  'node-24': ['nodejs=24.16.0', 'node'],
  buildah: ['buildah=1.43.0'],
  netavark: ['netavark=1.17.2', '../lib/podman/netavark'],
  zsh: ['zsh=5.9'],
  fish: ['fish=4.6.0'],
} satisfies Record<string, [string, string?]>;

export type Program = keyof typeof PROGRAMS;

/** One install at a time on a machine, since installers share a package cache. */
const INSTALL_LOCK = 19_999;

export function cacheFolder(): string {
  const { KINSHIP_LAB_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(KINSHIP_LAB_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'kinship', 'programs'));
}

function variableFor(name: Program): string {
  return `KINSHIP_LAB_${name.toUpperCase().replace(/\W/g, '_')}`;
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** A path as it is, or a bare name on PATH. */
export function which(command: string): string | undefined {
  const folders = command.includes('/') ? ['.'] : (process.env.PATH ?? '').split(delimiter);
  return folders.map((folder) => resolve(folder, command)).find(isExecutable);
}

function findInstaller(): string | undefined {
  // An activated shell has these as functions, with the program itself in a variable.
  const { MAMBA_EXE, CONDA_EXE } = process.env;
  return ['micromamba', 'mamba', MAMBA_EXE, 'conda', CONDA_EXE].map((name) => name && which(name)).find(Boolean);
}

async function install(name: Program, spec: string, prefix: string): Promise<void> {
  const otherwise = `set ${variableFor(name)} to a copy of ${name} that you have (see CONTRIBUTING.md)`;
  const installer = findInstaller();
  if (!installer) {
    throw new Error(
      `${name} is needed, and there is no micromamba, mamba or conda on PATH to install ${spec} from conda-forge.\n` +
        `Install micromamba (https://mamba.readthedocs.io), or ${otherwise}.`,
    );
  }
  process.stderr.write(`Installing ${spec} from conda-forge into ${prefix}\n`);
  const started = performance.now();
  const seconds = (): string => `${Math.round((performance.now() - started) / 1000)} s`;
  rmSync(prefix, { recursive: true, force: true });
  mkdirSync(cacheFolder(), { recursive: true });
  const args = ['create', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge', spec];
  const child = spawnOwned(installer, args, { stdio: ['ignore', 'pipe', 'pipe'] });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', (text: Buffer) => (log += String(text)));
  const progress = setInterval(() => process.stderr.write(`  still at it after ${seconds()}\n`), 10_000);
  const [code] = (await once(child, 'close').finally(() => clearInterval(progress))) as [number | null];
  if (code !== 0) {
    throw new Error(`${installer} could not install ${spec}:\n${log.slice(-2000)}\nTry again, or ${otherwise}.`);
  }
  process.stderr.write(`  done in ${seconds()}\n`);
}

/**
 * The path of a program, installed on first use. A test calls this at its top level, where no time-out counts:
 * `const helm = await program('helm')`.
 */
export async function program(name: Program): Promise<string> {
  const named = process.env[variableFor(name)];
  if (named) {
    const path = which(named);
    if (!path) throw new Error(`${variableFor(name)} is "${named}", which is not an executable file.`);
    return path;
  }
  const [spec, file = name]: [string, string?] = PROGRAMS[name];
  const prefix = join(cacheFolder(), spec.replace('=', '-'));
  const path = join(prefix, 'bin', file);
  // Written last, so that an interrupted install is done again.
  const marker = join(prefix, '.complete');
  const installed = (): boolean => existsSync(marker) && existsSync(path);
  if (installed()) return path;
  const lock = await waitFor(() => tryLock(INSTALL_LOCK), `another install frees UDP port ${INSTALL_LOCK}`, 3600);
  try {
    if (!installed()) await install(name, spec, prefix);
    if (!existsSync(path)) throw new Error(`The package ${spec} has no bin/${file}.`);
    writeFileSync(marker, '');
  } finally {
    lock.close();
  }
  return path;
}

export async function installPrograms(...names: Program[]): Promise<void> {
  for (const name of names) await program(name);
}

export const CLUSTER_PROGRAMS: Program[] = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl'];
