/** Reads the manifests of `--sync-to`. A folder is read as Argo CD would read it for the Application. */
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, posix, resolve } from 'node:path';
import { UsageError } from '../../model/errors.ts';
import { valuesAt, type KubeObject } from '../../model/object.ts';
import { counted } from '../../model/text.ts';
import { filesIn } from '../../read/files/files.ts';
import { readObjects, type SavedObject } from '../../read/files/objects.ts';
import { sourcesOf } from '../../render/application.ts';
import { manifestsInFolder } from '../../render/sources/directory.ts';
import { KUSTOMIZATION_NAMES } from '../../render/sources/kustomization.ts';
import { specOf, type ApplicationSource, type DirectoryOptions } from '../../render/spec.ts';
import { Unrenderable } from '../../render/unrenderable.ts';

/** Argo CD renders a folder that has one of these files, and the result may lack manifests that lie beside it. */
const RENDERERS = new Map([
  ...KUSTOMIZATION_NAMES.map((name) => [name, 'kustomize build'] as const),
  ['Chart.yaml', 'helm template --namespace DESTINATION --include-crds RELEASE'],
]);
const HINT = 'give the rendered manifests, or a List with no items if the Application is to have none';

interface Manifests {
  readonly objects: SavedObject[];
  readonly notes: string[];
}

function refuseUnrendered(files: readonly string[]): void {
  for (const file of files) {
    const command = RENDERERS.get(basename(file));
    if (command)
      throw new UsageError(`${file}: the manifests must be rendered: give the output of ${command} ${dirname(file)}`);
  }
}

/** The options by which Argo CD chooses the folder's files. There are none if the folder is a renderer's output. */
function directoryOptionsFor(folder: string, application: KubeObject): Partial<DirectoryOptions> | undefined {
  const sources = sourcesOf(specOf(application));
  const types = ['sourceType', 'sourceTypes'].flatMap((field) => valuesAt(application, ['status', field]));
  const isCheckout = ({ path }: ApplicationSource): boolean =>
    path !== '' && `${resolve(folder)}/`.endsWith(posix.join('/', path, '/')) && posix.join('/', path) !== '/';
  const isRendered = (source: ApplicationSource): boolean =>
    Boolean(source.chart || source.helm || source.kustomize || source.plugin) ||
    (types[sources.indexOf(source)] === 'Helm' && !isCheckout(source));
  const deploying = sources.filter(({ ref, path, chart }) => !ref || path || chart);
  const candidates = deploying.some(isCheckout) ? deploying.filter(isCheckout) : deploying;
  const plain = candidates.filter((source) => !isRendered(source));
  if (plain.length === 0) return candidates.length > 0 ? undefined : {};
  if (new Set(plain.map(({ directory }) => JSON.stringify(directory))).size > 1)
    throw new UsageError(`${folder}: the Application's sources read folders differently: give each source's own path`);
  return plain[0]?.directory ?? {};
}

function readFolder(folder: string, options: Partial<DirectoryOptions>): Manifests {
  refuseUnrendered([...RENDERERS.keys()].map((name) => join(folder, name)).filter(existsSync));
  const files = filesIn([folder]);
  const objects = manifestsInFolder(folder, options);
  if (objects.length === 0 && files.every((file) => statSync(file).size === 0))
    throw new UsageError(`${folder}: it is empty: ${HINT}`);
  const deeper = options.recurse ? 0 : files.filter((file) => resolve(dirname(file)) !== resolve(folder)).length;
  const note = `left out ${counted(deeper, 'file')} in subfolders of ${folder}, as Argo CD does without directory.recurse`;
  return { objects, notes: deeper > 0 ? [note] : [] };
}

/** An empty file is refused, because the command that should have written it failed. */
export async function readManifests(paths: readonly string[], application: KubeObject): Promise<Manifests> {
  const [read, whole] = [[] as Manifests[], [] as string[]];
  for (const path of paths) {
    try {
      const isFolder = path !== '-' && statSync(path, { throwIfNoEntry: false })?.isDirectory();
      const options = isFolder && directoryOptionsFor(path, application);
      if (options) read.push(readFolder(path, options));
      else whole.push(path);
      if (isFolder && !options) refuseUnrendered([join(path, 'Kustomization')].filter(existsSync));
    } catch (error) {
      throw error instanceof Unrenderable ? new UsageError(`${path}: ${error.message}`) : error;
    }
  }
  refuseUnrendered(filesIn(whole));
  if (whole.length > 0) read.push(await readObjects(whole, undefined, HINT));
  return { objects: read.flatMap(({ objects }) => objects), notes: read.flatMap(({ notes }) => notes) };
}
