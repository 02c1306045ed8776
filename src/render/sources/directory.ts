/** Reads a folder of plain manifests by Argo CD's rules. */
import { statesKind, manifestsOf, type Manifest } from '../manifests.ts';
import type { DirectoryOptions } from '../spec.ts';
import { Tree } from '../tree.ts';
import { Unrenderable } from '../unrenderable.ts';
import { wildcard } from '../wildcard.ts';
import { documentsIn } from '../yaml.ts';
import { Inputs } from './inputs.ts';

const SKIP_MARKER = '+argocd:skip-file-rendering';

/** Argo CD passes over a YAML file that does not look like manifests, such as a chart's values. */
function manifestsInFile(text: Buffer, path: string): Manifest[] {
  const documents: unknown[] = [];
  try {
    for (const document of documentsIn(text, path)) {
      if (!statesKind(document)) throw new Unrenderable(`A document in ${path} has no kind.`);
      documents.push(document);
    }
  } catch (error) {
    const looksLikeManifests = ['apiVersion:', 'kind:', 'metadata:'].every((field) => text.includes(field));
    if (documents.length > 0 || looksLikeManifests || path.endsWith('.json')) throw error;
  }
  if (path.endsWith('.json') && documents.length !== 1) throw new Unrenderable(`${path} must hold exactly one object.`);
  return documents.flatMap((document) => manifestsOf(document, path));
}

/** Finds the files, and returns the function that reads them. */
export function planDirectory(
  inputs: Inputs,
  folder: string,
  options: Partial<DirectoryOptions> = {},
): () => Manifest[] {
  const { tree } = inputs;
  const included = options.include ? wildcard(options.include, 'directory') : () => true;
  const excluded = options.exclude ? wildcard(options.exclude, 'directory') : () => false;
  inputs.watched.add(folder);
  const files = (options.recurse ? tree.walk(folder) : tree.list(folder)).filter((path) => {
    if (options.recurse && tree.typeOf(path) === 'submodule') inputs.locate(path);
    const relative = folder ? path.slice(folder.length + 1) : path;
    if (!/\.(yaml|yml|json|jsonnet)$/.test(path) || !included(relative) || excluded(relative)) return false;
    return tree.typeOf(path) !== 'folder' && inputs.add(path, false).type === 'file';
  });
  const jsonnet = files.find((path) => path.endsWith('.jsonnet') && !tree.text(path).includes(SKIP_MARKER));
  if (jsonnet) inputs.refuseProgram(`${jsonnet} is Jsonnet, which Kinship does not evaluate.`);
  return () => {
    inputs.throwIfRefused();
    return files.flatMap((path) => {
      const text = tree.text(path);
      return text.includes(SKIP_MARKER) ? [] : manifestsInFile(text, path);
    });
  };
}

/** The manifests that an Application with these `directory` options finds in a folder on the disk. */
export function manifestsInFolder(folder: string, options?: Partial<DirectoryOptions>): Manifest[] {
  return planDirectory(new Inputs(Tree.ofFolder(folder)), '', options)();
}
