/** What the package knows of operators. All of it is data: data/operators.yaml and policies/. */
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import * as z from 'zod';
import type { CachedObject } from '../model/cached-object.ts';
import { own, type Dictionary } from '../model/object.ts';

const keys = z.array(z.string()).default([]);
const operator = z.object({
  name: z.string(),
  policy: z.string().optional(),
  recognize: z.object({ groups: keys, labelKeys: keys, annotationKeys: keys }),
  setting: z.string().optional(),
});
export type Operator = z.infer<typeof operator>;

export function readOperators(path: string): Operator[] {
  return z.array(operator).parse(parse(readFileSync(path, 'utf8')));
}

export function hasOperatorKey(
  { recognize }: Operator,
  { labels }: CachedObject,
  annotations: Dictionary | undefined,
): boolean {
  return (
    recognize.labelKeys.some((key) => own(labels, key) !== undefined) ||
    recognize.annotationKeys.some((key) => own(annotations, key) !== undefined)
  );
}
