import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseAllDocuments } from 'yaml';
import type { Obj } from './objects.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** The absolute path of a file in the repository. */
export function projectPath(...parts: string[]): string {
  return join(ROOT, ...parts);
}

/** The objects in a YAML stream, read as kubectl reads it. */
export function parseObjects(text: string): Obj[] {
  return parseAllDocuments(text, { version: '1.1' }).flatMap((document) => {
    if (document.errors[0]) throw document.errors[0];
    return (document.toJS() as Obj | null) ?? [];
  });
}

/** The objects in a file of the repository, such as `policies/crossplane.yaml`. */
export function readObjects(path: string): Obj[] {
  return parseObjects(readFileSync(projectPath(path), 'utf8'));
}
