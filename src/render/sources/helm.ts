/** Runs `helm template` with the arguments that Argo CD gives it. */
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { manifestsIn, type Manifest } from '../manifests.ts';
import { failureOf } from '../programs.ts';
import type { HelmOptions } from '../spec.ts';
import { joined } from '../tree.ts';
import { Unrenderable } from '../unrenderable.ts';
import { fixedFolder, wildcard } from '../wildcard.ts';
import { capabilitiesFor, substituted, type BuildEnvironment } from './build-environment.ts';
import { addChart } from './charts.ts';
import type { Inputs } from './inputs.ts';

/** The repository that another source names with `ref`, by `$name`. */
export type References = (name: string) => Inputs | undefined;

interface Place {
  readonly inputs: Inputs;
  readonly path: string;
}

/** Undefined for a URL. A path that starts with a slash is taken from the repository's root. */
function placeOf(file: string, chart: Place, references: References, env: BuildEnvironment): Place | undefined {
  const [first = '', ...rest] = file.split('/');
  const referenced = references(first);
  if (referenced) return { inputs: referenced, path: joined(substituted(rest.join('/'), env)) };
  const path = substituted(file, env);
  if (!/^[a-z][a-z\d+.-]*:/i.test(path))
    return { inputs: chart.inputs, path: joined(path.startsWith('/') ? '' : chart.path, path) };
  chart.inputs.refuseRemote(path);
  return undefined;
}

function isGlob({ path }: Place): boolean {
  return /[*?[]/.test(path);
}

/** Within each folder, the files that match come before those of its subfolders. */
function expand({ inputs, path }: Place, required: boolean): Place[] {
  const { tree } = inputs;
  const fixed = fixedFolder(path);
  const folder = inputs.add(fixed, required);
  const matches = wildcard(joined(path.slice(fixed.length)), 'doublestar');
  const filesIn = (at: string): string[] => [
    ...tree.list(at).filter((one) => tree.typeOf(one) !== 'folder'),
    ...tree.list(at).flatMap(filesIn),
  ];
  const files = folder.type === 'folder' ? filesIn(folder.path) : [];
  if (files.some((file) => tree.resolve(file).type === 'folder'))
    inputs.refuse(`The pattern ${path} may lead through a symbolic link to a folder, which Kinship does not follow.`);
  const found = files.filter((file) => matches(joined(file.slice(folder.path.length))));
  if (required && found.length === 0) inputs.refuse(`No value file matches ${path}.`);
  return found.map((file) => ({ inputs, path: file }));
}

/** A file counts once. If it is both named and matched by a pattern, it counts where it is named. */
function valueFiles(places: readonly Place[], required: boolean): Place[] {
  const identity = ({ inputs: { tree }, path }: Place): string => `${tree.root}/${tree.resolve(path).path}`;
  const named = new Set(places.filter((place) => !isGlob(place)).map(identity));
  const all = places.flatMap((place) =>
    isGlob(place) ? expand(place, required).filter((one) => !named.has(identity(one))) : [place],
  );
  const present = all.filter(({ inputs, path }) => inputs.add(path, required).type !== 'missing');
  return [...new Map(present.map((place) => [identity(place), place])).values()];
}

/** Commas separate parameters for Helm, so Argo CD escapes them, except in a list such as `{a,b}`. */
function parameterFlags({ parameters }: HelmOptions, env: BuildEnvironment): string[] {
  const flags = parameters.map(({ name, value, forceString }): [string, string] => {
    const text = substituted(value, env);
    return [
      `--set${forceString ? '-string' : ''}=${name}`,
      /^\{.*\}$/s.test(text) ? text : text.replace(/(?<!\\),/g, '\\,'),
    ];
  });
  return [...new Map(flags)].map(([flag, value]) => `${flag}=${value}`);
}

function releaseFlags(options: HelmOptions, env: BuildEnvironment): string[] {
  const [release, namespace] = [options.releaseName || env.name, options.namespace || env.namespace];
  // Helm runs the name as a template, in which Sprig can look up hosts.
  if (release.includes('{{')) throw new Unrenderable('The release name is a template, which Kinship does not run.');
  const { kubeVersion, apiVersions } = capabilitiesFor(options, env);
  return [
    `--name-template=${release}`,
    ...(namespace ? [`--namespace=${namespace}`] : []),
    `--kube-version=${kubeVersion}`,
    ...apiVersions.map((version) => `--api-versions=${version}`),
    ...(options.skipCrds ? [] : ['--include-crds']),
    ...(options.skipTests ? ['--skip-tests'] : []),
    // A schema can refer to any URL or file, which Helm would then read. It changes no manifest.
    '--skip-schema-validation',
  ];
}

/** Finds the inputs, and returns the function that renders them. */
export function planHelm(
  inputs: Inputs,
  folder: string,
  options: HelmOptions,
  references: References,
  env: BuildEnvironment,
): () => Promise<Manifest[]> {
  const dependencies = addChart(inputs, folder);
  const place = (file: string): Place[] => [placeOf(file, { inputs, path: folder }, references, env) ?? []].flat();
  const values = valueFiles(options.valueFiles.flatMap(place), !options.ignoreMissingValueFiles);
  const files = options.fileParameters.flatMap(({ name, path }) => place(path).map((file) => ({ name, ...file })));
  for (const file of files) {
    file.inputs.add(file.path);
    // With `a=/etc/passwd,b` as the name, Helm would read that file too.
    if (/[=,]/.test(file.name)) inputs.refuse(`${file.name} is not the name of a file parameter.`);
  }
  return async () => {
    const { programs, charts } = env;
    const cwd = programs.newFolder();
    inputs.copyTo(join(cwd, 'repository'));
    const chart = join(cwd, 'repository', folder);
    // Helm splits paths at commas, so each file gets a plain name.
    let count = 0;
    const saved = (content: Buffer | string): string => {
      writeFileSync(join(cwd, `values-${++count}`), content);
      return `values-${count}`;
    };
    const inline = options.valuesObject ? JSON.stringify(options.valuesObject) : options.values;
    const args = [
      ...['template', chart, ...releaseFlags(options, env), ...parameterFlags(options, env)],
      ...files.map((file) => `--set-file=${file.name}=${saved(file.inputs.tree.bytes(file.path))}`),
      ...values.map((file) => `--values=${saved(file.inputs.tree.bytes(file.path))}`),
      ...(inline ? [`--values=${saved(inline)}`] : []),
    ];
    try {
      const first = await programs.run('helm', args, cwd, programs.isolated());
      if (first.succeeded) return manifestsIn(first.stdout, "Helm's output");
      if (!first.stderr.includes('but missing in charts')) throw failureOf('helm template', first.stderr);
      await charts.buildDependencies(inputs.tree, folder, chart, dependencies);
      return manifestsIn(await programs.output('helm', args, cwd, programs.isolated()), "Helm's output");
    } finally {
      rmSync(cwd, { recursive: true });
    }
  };
}
