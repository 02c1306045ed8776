/** A Git remote with a clone in which a change is prepared, a chart repository on loopback, and builders for both. */
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, delimiter, dirname, join } from 'node:path';
import { GIT_ENV } from './argocd-servers.ts';
import { obj, type Fields, type Obj } from './objects.ts';
import { output, tempFolder } from './processes.ts';
import { program } from './programs.ts';

export const HERE = 'https://kubernetes.default.svc';

/** Text and bytes are written as they are, null removes a file or folder, and the rest becomes JSON. */
export type Files = Record<string, string | Buffer | Fields | Link | null>;

export class Link {
  constructor(readonly target: string) {}
}

export function writeFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    rmSync(path, { recursive: true, force: true });
    if (content === null) continue;
    mkdirSync(dirname(path), { recursive: true });
    if (content instanceof Link) symlinkSync(content.target, path);
    else
      writeFileSync(path, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  }
}

/** Puts Helm 3, which Argo CD ships, and Kustomize on the PATH of this process and of the servers that it starts. */
export async function useRenderers(): Promise<void> {
  const folders = [await program('helm-3'), await program('kustomize')].map((path) => dirname(path));
  process.env.PATH = [...folders, process.env.PATH].join(delimiter);
}

export class Repository {
  readonly folder = tempFolder();
  readonly clone = join(this.folder.path, 'clone');
  readonly url = `file://${this.folder.path}/remote.git`;

  /** The files are on the remote's branch `main`. */
  constructor(files: Files | ((url: string) => Files) = {}) {
    mkdirSync(this.clone);
    this.git('init', '--bare', '--template=', '-b', 'main', '../remote.git');
    this.git('init', '--template=', '-b', 'main');
    this.git('remote', 'add', 'origin', this.url);
    this.commit(typeof files === 'function' ? files(this.url) : files);
    this.merge();
  }

  git(...args: string[]): string {
    const author = ['-c', 'user.name=lab', '-c', 'user.email=lab@example.com'];
    const options = { cwd: this.clone, env: { ...process.env, ...GIT_ENV }, stdio: 'pipe', encoding: 'utf8' } as const;
    return execFileSync('git', [...author, ...args], options).trim();
  }

  write(files: Files): void {
    writeFiles(this.clone, files);
  }

  commit(files: Files = {}): void {
    this.write(files);
    this.git('add', '--all');
    this.git('commit', '--allow-empty', '-m', 'change');
  }

  merge(): void {
    this.git('push', 'origin', 'HEAD:main');
  }
}

/** One source, or a list for `sources`. Each reads the branch `main` at `repoURL`, unless it says otherwise. */
export function appSpec(repoURL: string, source: Fields | Fields[], more: Fields = {}): Fields {
  const full = (one: Fields): Fields => ({ repoURL, targetRevision: 'main', ...one });
  const sources = Array.isArray(source) ? { sources: source.map(full) } : { source: full(source) };
  return { project: 'default', destination: { server: HERE, namespace: 'shop' }, ...sources, ...more };
}

export function app(name: string, spec: Fields, meta: Fields = {}): Obj {
  return obj('argoproj.io/v1alpha1', 'Application', name, 'argocd', meta, { spec });
}

export function appSet(name: string, spec: Fields): Obj {
  return obj('argoproj.io/v1alpha1', 'ApplicationSet', name, 'argocd', {}, { spec });
}

/** A ConfigMap as YAML. */
export function settings(name: string, data = '{}'): string {
  return `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\ndata: ${data}\n`;
}

/** A chart whose one ConfigMap shows all that Helm was told. */
export function chart(folder: string, name: string, fields: Fields = {}): Files {
  const shown = {
    values: '.Values | toJson',
    namespace: '.Release.Namespace',
    version: '.Capabilities.KubeVersion.Version',
    argo: '.Capabilities.APIVersions.Has "argoproj.io/v1alpha1/Application"',
  };
  const data = Object.entries(shown).map(([key, value]) => `\n  ${key}: {{ ${value} | quote }}`);
  return {
    [`${folder}/Chart.yaml`]: { apiVersion: 'v2', name, version: '1.0.0', ...fields },
    [`${folder}/values.yaml`]: 'size: small\n',
    [`${folder}/templates/settings.yaml`]: settings(`{{ .Release.Name }}-${name}`, data.join('')),
  };
}

export interface ChartRepository {
  url: string;
  /** The path of every request so far. */
  requests: string[];
  stop(): void;
}

/** Serves version 1.0.0 of the chart `cache`. */
export async function startChartRepository(): Promise<ChartRepository> {
  const [folder, helm, requests] = [tempFolder(), await program('helm-3'), [] as string[]];
  writeFiles(folder.path, chart('source', 'cache'));
  const options = { cwd: folder.path, env: { HOME: folder.path, KUBECONFIG: join(folder.path, 'none') } };
  await output(helm, ['package', 'source'], options);
  await output(helm, ['repo', 'index', '.'], options);
  const server = createServer(({ url = '' }, response) => {
    requests.push(url);
    const path = join(folder.path, basename(url) || 'none');
    if (existsSync(path)) response.end(readFileSync(path));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = (): void => {
    server.close().closeAllConnections();
    folder.remove();
  };
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, stop };
}
