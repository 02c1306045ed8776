/** Reads data/operators.yaml, which says how to recognize each known operator and which shipped policy covers it. */
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import * as z from 'zod';
import type { Operator } from '../infer/inventory.ts';

const keys = z.array(z.string()).default([]);
const operator = z.object({
  name: z.string(),
  policy: z.string().optional(),
  recognize: z.object({ groups: keys, labelKeys: keys, annotationKeys: keys }),
  setting: z.string().optional(),
});

export function readOperators(path: string): Operator[] {
  return z.array(operator).parse(parse(readFileSync(path, 'utf8')));
}
