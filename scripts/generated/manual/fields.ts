/** The tables of fields, from the schemas that the CRDs are made of. */
import * as z from 'zod';
import { profileSpecSchema } from '../../../src/policy/profile/schema.ts';
import { specSchema } from '../../../src/policy/schema/schema.ts';
import { statusSchema } from '../../../src/policy/schema/status.ts';
import { markdownTable, withCode } from './table.ts';

type Schema = z.core.JSONSchema.JSONSchema;

/** The fields of an object, or of each item of a list. */
function fieldsOf(schema: Schema | undefined): Readonly<Record<string, Schema>> {
  return (((schema?.items ?? schema) as Schema | undefined)?.properties ?? {}) as Record<string, Schema>;
}

function at(schema: z.ZodType, ...path: string[]): Schema | undefined {
  return path.reduce<Schema | undefined>(
    (outer, name) => fieldsOf(outer)[name],
    z.toJSONSchema(schema, { io: 'input' }),
  );
}

/** A field without a description has no row. */
function rowsOf(schema: Schema | undefined, prefix = ''): string[][] {
  return Object.entries(fieldsOf(schema)).flatMap(([name, { description, enum: values, default: otherwise }]) => {
    const choices = values ? `${values.map((value) => `\`${String(value)}\``).join(' or ')}. ` : '';
    const fallback = typeof otherwise === 'string' ? ` Default: ${otherwise}.` : '';
    return description ? [[`\`${prefix}${name}\``, `${choices}${withCode(description)}${fallback}`]] : [];
  });
}

/** Each field, followed by its own fields. */
function nestedRowsOf(schema: Schema | undefined, prefix = ''): string[][] {
  return Object.entries(fieldsOf(schema)).flatMap(([name, inner]) => [
    ...rowsOf({ properties: { [name]: inner } }, prefix),
    ...rowsOf(inner, `${prefix}${name}.`),
  ]);
}

const table = (...rows: string[][][]): string => markdownTable(['Field', 'Meaning'], rows.flat());

export function fieldTables(): Record<string, string> {
  return {
    'policy-fields': table(rowsOf(at(specSchema)), rowsOf(at(specSchema, 'rules'), 'rules[].')),
    'set-fields': table(rowsOf(at(specSchema, 'parent'))),
    'matcher-fields': table(
      nestedRowsOf(at(specSchema, 'rules', 'match')).filter(([name]) => !name?.startsWith('`annotation.')),
    ),
    'health-fields': table(nestedRowsOf(at(specSchema, 'rules', 'health'), 'health.')),
    'status-fields': table(rowsOf(at(statusSchema))),
    'profile-fields': table(
      rowsOf(at(profileSpecSchema)),
      rowsOf(at(profileSpecSchema, 'lookups'), 'lookups[].'),
      rowsOf(at(profileSpecSchema, 'rules'), 'rules[].'),
    ),
  };
}
