/** Constraints across fields. Each is stated twice: in CEL for the API server, and as a function for zod. */
import type { z } from 'zod';

export interface Constraint<T> {
  readonly message: string;
  readonly cel: string;
  readonly holds: (value: T) => boolean;
  /** The field that an error points at. */
  readonly field?: string;
}

export function constrained<S extends z.ZodType>(
  schema: S,
  description: string,
  constraints: readonly Constraint<z.output<S>>[],
): S {
  return constraints
    .reduce(
      (refined, { holds, message, field }) => refined.refine(holds, { message, path: field ? [field] : [] }),
      schema,
    )
    .meta({ description, 'x-kubernetes-validations': constraints.map(({ cel, message }) => ({ rule: cel, message })) });
}

export function exactlyOneOf<T extends object>(fields: readonly (keyof T & string)[]): Constraint<T> {
  return {
    message: `needs exactly one of ${fields.join(', ')}`,
    cel: `${fields.map((field) => `(has(self.${field}) ? 1 : 0)`).join(' + ')} == 1`,
    holds: (value) => fields.filter((field) => value[field] !== undefined).length === 1,
  };
}
