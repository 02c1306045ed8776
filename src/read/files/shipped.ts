/** Finds the policies that come with Kinship, in a clone, an installed package or the image. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { closest, didYouMean } from './spelling.ts';

export function packagePath(name: string): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, 'package.json')) && folder !== dirname(folder)) folder = dirname(folder);
  return join(folder, name);
}

/** Maps the name of each shipped policy to its file, in alphabetical order. A file may hold several LinkagePolicies. */
export function shippedFiles(): Map<string, string> {
  const folder = packagePath('policies');
  const names = readdirSync(folder).flatMap((file) => (file.endsWith('.yaml') ? basename(file, '.yaml') : []));
  return new Map(names.sort().map((name) => [name, join(folder, `${name}.yaml`)]));
}

/** Whether an argument could be the name of a shipped policy, as opposed to a path or `-`. */
export function isBareName(argument: string): boolean {
  return /^\w[\w-]*$/.test(argument);
}

/** The end of an error about a name that no shipped policy has: the closest name, or how to list them all. */
export function hintAtShipped(name: string): string {
  const names = [...shippedFiles().keys()];
  const meant = closest(name, names) ?? names.find((one) => one.startsWith(`${name}-`) || name.startsWith(`${one}-`));
  return didYouMean(meant) || '; `kinship policies` lists them';
}

export interface OpeningComment {
  readonly symptom: string;
  readonly policy: string;
  /** The releases of the operator whose source was read. */
  readonly read: string;
}

/** Reads the three parts of the comment that opens a shipped policy, each as one line. */
export function openingComment(file: string): OpeningComment {
  const text = readFileSync(file, 'utf8').replace(/\r?\n# {3}/g, ' ');
  const part = (title: string): string => new RegExp(`^# ${title}: (.*)`, 'm').exec(text)?.[1] ?? '';
  return { symptom: part('Symptom'), policy: part('Policy'), read: part('Read') };
}
