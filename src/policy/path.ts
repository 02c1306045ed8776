import type { FieldPath } from '../model/object.ts';

const STEP = /(?:^|\.)([\w$-]+)|\[(?:'([^']+)'|"([^"]+)")\]|\[\*?\]/y;

/** Parses `spec.a`, `.spec.items[*].name` or `metadata.annotations['a/b']`. A list always stands for all its items. */
export function parsePath(source: string): FieldPath {
  const steps: string[] = [];
  for (let at = 0; at < source.length; at = STEP.lastIndex) {
    STEP.lastIndex = at;
    const found = STEP.exec(source);
    if (!found) throw new Error(`is not a path at character ${at + 1}: write spec.a.b or metadata.annotations['a/b']`);
    const step = found[1] ?? found[2] ?? found[3];
    if (step !== undefined) steps.push(step);
  }
  if (steps.length === 0) throw new Error('names no field');
  return steps;
}
