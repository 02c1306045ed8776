/** Reads data/operators.yaml, which says how to recognize each known operator and which shipped policy covers it. */
import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import * as z from 'zod';
import type { Operator } from '../infer/inventory.ts';
import type { Catalog } from '../model/catalog.ts';

const keys = z.array(z.string()).default([]);
const operator = z.object({
  name: z.string(),
  policy: z.string().optional(),
  recognize: z.object({ groups: keys, labelKeys: keys, annotationKeys: keys }),
  setting: z.string().optional(),
  serves: z.object({ groups: keys, categories: keys }).optional(),
  ignoring: z.object({ rule: z.string(), setting: z.string(), fields: keys, keys, afterwards: z.string() }).optional(),
  inheriting: z.object({ labels: z.string(), annotations: z.string() }).optional(),
});

export function readOperators(path: string): Operator[] {
  // The controller reads this too, and the `yaml` package would cost it several MiB.
  const operators = z.array(operator).parse(load(readFileSync(path, 'utf8')));
  return operators.map((one) => ({ serves: { groups: one.recognize.groups, categories: [] }, ...one }));
}

/** The shipped policies whose operators the cluster serves. The chart's `policies: auto` takes the same. */
export function servedPolicies(operators: readonly Operator[], { kinds }: Catalog): string[] {
  const hasKindIn = (category: string): boolean => kinds.some(({ categories }) => categories.includes(category));
  const isServed = ({ serves: { groups, categories } }: Operator): boolean =>
    kinds.some(({ group }) => groups.includes(group)) || (categories.length > 0 && categories.every(hasKindIn));
  return operators.filter(isServed).flatMap(({ policy }) => policy ?? []);
}

/** Whether a policy of that file in policies/ is among these. Each has the file's name, or begins with it. */
export function isInstalled(file: string, policyNames: Iterable<string>): boolean {
  return [...policyNames].some((name) => name === file || name.startsWith(`${file}-`));
}
