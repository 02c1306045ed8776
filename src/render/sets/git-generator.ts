/** The parameters that the Git generator makes of folders and files, and whether a change can alter them. */
import { posix } from 'node:path';
import * as z from 'zod';
import { isRecord } from '../../model/object.ts';
import type { Clone } from '../git/clone.ts';
import type { Fields } from '../spec.ts';
import { describeUnreadable, isWithin, joined, type Tree } from '../tree.ts';
import { Unrenderable } from '../unrenderable.ts';
import { fixedFolder, wildcard } from '../wildcard.ts';
import { firstDocument } from '../yaml.ts';
import { flattened, normalized } from './templates.ts';

const patterns = z.array(z.object({ path: z.string(), exclude: z.boolean().default(false) })).default([]);
export const gitSchema = z.object({
  repoURL: z.string(),
  revision: z.string().default(''),
  directories: patterns,
  files: patterns,
  pathParamPrefix: z.string().default(''),
  values: z.record(z.string(), z.string()).default({}),
});
export type GitGenerator = z.output<typeof gitSchema>;

type Matcher = (path: string) => boolean;

/** By default the pattern goes to `git ls-files`, where `*` matches slashes and a folder stands for all in it. */
function fileMatcher(pattern: string, newGlobbing: boolean): Matcher {
  const clean = joined(pattern);
  if (newGlobbing) return wildcard(clean, 'doublestar');
  if (pattern.startsWith(':'))
    throw new Unrenderable(`The pattern ${pattern} uses Git's magic, which Kinship does not read.`);
  const matches = wildcard(clean, 'pathspec');
  return (path) => isWithin(path, clean) || matches(path);
}

function chosen(
  paths: readonly string[],
  items: GitGenerator['files'],
  compile: (pattern: string) => Matcher,
): string[] {
  const matchers = items.map(({ path, exclude }) => ({ exclude, matches: compile(path) }));
  const matched = (path: string, excluding: boolean): boolean =>
    matchers.some(({ exclude, matches }) => exclude === excluding && matches(path));
  return paths.filter((path) => matched(path, false) && !matched(path, true));
}

function pathParameters(folder: string, file: string | undefined, prefix: string, go: boolean): Fields {
  const [basename, segments] = [posix.basename(folder), folder.split('/')];
  const names = {
    basename,
    basenameNormalized: normalized(basename),
    ...(file && { filename: file, filenameNormalized: normalized(file) }),
  };
  if (go) {
    const path = { path: folder, segments, ...names };
    return prefix ? { [prefix]: { path } } : { path };
  }
  const key = prefix ? `${prefix}.path` : 'path';
  const indexed = segments.map((segment, index): [string, string] => [`${key}[${index}]`, segment]);
  return { [key]: folder, ...flattened({ [key]: names }), ...Object.fromEntries(indexed) };
}

function fileParameters(tree: Tree, path: string, prefix: string, go: boolean): Fields[] {
  const place = pathParameters(posix.dirname(path), posix.basename(path), prefix, go);
  return [firstDocument(tree.text(path), path) ?? {}].flat().map((content) => {
    if (!isRecord(content)) throw new Unrenderable(`${path} must hold a mapping, or a list of mappings.`);
    return { ...(go ? content : flattened(content)), ...place };
  });
}

export function gitParameters(tree: Tree, generator: GitGenerator, go: boolean, newGlobbing: boolean): Fields[] {
  const { directories, files, pathParamPrefix } = generator;
  const all = tree.walk('');
  for (const submodule of all.filter((path) => tree.typeOf(path) === 'submodule')) {
    const overlaps = ({ path }: { path: string }): boolean =>
      isWithin(submodule, fixedFolder(path)) || isWithin(fixedFolder(path), submodule);
    const deeper = directories.filter(({ path }) => path.split('/').length > submodule.split('/').length);
    if ([...deeper, ...files].some(overlaps))
      throw new Unrenderable(describeUnreadable(submodule, tree.resolve(submodule)));
  }
  const isFolder = (path: string): boolean => tree.typeOf(path) === 'folder' || tree.typeOf(path) === 'submodule';
  if (directories.length > 0) {
    const visible = all.filter((path) => isFolder(path) && !/(^|\/)\./.test(path));
    const folders = chosen(visible, directories, (pattern) => wildcard(pattern, 'path'));
    return folders.map((folder) => pathParameters(folder, undefined, pathParamPrefix, go));
  }
  if (files.length === 0) throw new Unrenderable('A Git generator has neither directories nor files.');
  const found = chosen(
    all.filter((path) => !isFolder(path)),
    files,
    (pattern) => fileMatcher(pattern, newGlobbing),
  );
  return found.sort().flatMap((path) => fileParameters(tree, path, pathParamPrefix, go));
}

/** A template, which a matrix fills later, may stand for anything. */
export function reachesGitGenerator(clone: Clone, generator: GitGenerator, newGlobbing: boolean): boolean {
  const { repoURL, revision, directories, files } = generator;
  const isTemplate = (text: string): boolean => text.includes('{{');
  const mayFollow =
    isTemplate(repoURL) || (isTemplate(revision) ? clone.isAt(repoURL) : clone.isFollowedBy(repoURL, revision));
  if (!mayFollow || !clone.difference) return mayFollow;
  const matcher = (pattern: string, compile: () => Matcher): Matcher =>
    isTemplate(pattern) ? (path) => isWithin(path, joined(fixedFolder(pattern))) : compile();
  const { folders, files: changed } = clone.difference;
  const { tree } = clone.working;
  const links = tree.walk('').filter((path) => tree.typeOf(path) === 'link');
  const retargeted = links.filter((link) =>
    [tree.resolve(link).path, ...tree.resolve(link).links].some((path) => clone.touches(path)),
  );
  const submodules = [...changed].filter((path) => tree.typeOf(path) === 'submodule');
  return (
    submodules.length > 0 ||
    directories.some(({ path }) => folders.some(matcher(path, () => wildcard(path, 'path')))) ||
    files.some(({ path }) => [...changed, ...retargeted].some(matcher(path, () => fileMatcher(path, newGlobbing))))
  );
}
