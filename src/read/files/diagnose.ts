/** Finds everything that is wrong with a policy in one run, and explains it in words for its author. */
import * as z from 'zod';
import { isRecord, own } from '../../model/object.ts';
import { compileDocument, issuePath } from '../../policy/compile.ts';
import type { Policy, Problem } from '../../policy/policy.ts';
import { compileProfile } from '../../policy/profile/compile.ts';
import type { Profile } from '../../policy/profile/profile.ts';
import { profileSchema } from '../../policy/profile/schema.ts';
import { policySchema, type PolicyDocument } from '../../policy/schema/schema.ts';
import type { Part, Path } from './place.ts';
import { closest, didYouMean } from './spelling.ts';

export interface Diagnostic extends Problem {
  readonly part?: Part;
  /** The field that a mistyped one was meant to be. */
  readonly meant?: string;
}

interface Shape {
  readonly properties?: Readonly<Record<string, Shape>>;
  readonly items?: Shape;
}

const TYPES: Readonly<Record<string, string>> = {
  string: 'text',
  array: 'a list',
  object: 'a mapping',
  record: 'a mapping',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a whole number',
};

const shapes = new Map<z.ZodType, Shape>();

function fieldsAt(schema: z.ZodType, path: Path): Readonly<Record<string, Shape>> {
  const shape = shapes.get(schema) ?? (z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }) as Shape);
  shapes.set(schema, shape);
  const step = (at: Shape | undefined, key: string | number): Shape | undefined =>
    typeof key === 'number' ? at?.items : own(at?.properties, key);
  return path.reduce(step, shape)?.properties ?? {};
}

function valueAt(document: unknown, path: Path): unknown {
  return path.reduce((value, step) => own(value as Record<string, unknown> | undefined, `${step}`), document);
}

/** Explains an unknown field, which is usually misspelt or indented one level too little or too much. */
function unknownField(schema: z.ZodType, path: Path, key: string): Diagnostic {
  const fields = fieldsAt(schema, path);
  const names = Object.keys(fields);
  const meant = closest(key, names) ?? names.find((name) => key.length > 3 && name.startsWith(key));
  const below = names.find((name) => own(fields[name]?.properties, key));
  const above = path.length > 0 && own(fieldsAt(schema, path.slice(0, typeof path.at(-1) === 'number' ? -2 : -1)), key);
  const hint =
    didYouMean(meant ?? (below && `${below}.${key}`)) ||
    (above ? '; it belongs one level up' : `; there are ${names.join(', ') || 'none'}`);
  const what = path.at(-2) === 'match' ? 'matcher' : 'field';
  return { path: [...path, key], part: 'key', meant, message: `is not a known ${what}${hint}` };
}

function wrongType({ expected, path }: z.core.$ZodIssueInvalidType, value: unknown): string {
  const wanted = TYPES[expected] ?? expected;
  if (value === null)
    return `has no value: it must be ${wanted}${path.at(-3) === 'match' && expected === 'object' ? ', if only {}' : ''}`;
  if (expected === 'string' && typeof value !== 'object')
    return `is read as a ${typeof value}, which the API server refuses here: put it in quotes`;
  return `must be ${wanted}`;
}

function wrongValue(allowed: readonly string[], value: unknown): string {
  const meant = typeof value === 'string' && allowed.length > 1 ? closest(value, allowed) : undefined;
  return `must be ${allowed.length > 1 ? 'one of ' : ''}${allowed.join(', ')}${didYouMean(meant)}`;
}

function explainIssue(issue: z.core.$ZodIssue, value: unknown): string {
  const unit = typeof value === 'string' ? ' characters' : Array.isArray(value) ? ' items' : '';
  switch (issue.code) {
    case 'invalid_type':
      return value === undefined ? 'is required' : wrongType(issue, value);
    case 'invalid_value':
      return `${value === undefined ? 'is required, and ' : ''}${wrongValue(issue.values.map(String), value)}`;
    case 'invalid_key':
      return issue.issues[0]?.message ?? issue.message;
    case 'too_big':
      return `is over the limit of ${issue.maximum}${unit}`;
    case 'too_small':
      return unit ? 'must not be empty' : `must be at least ${issue.minimum}`;
    default:
      return issue.message;
  }
}

/** Explains the schema's errors, leaving out those that only follow from a misspelt field. */
function explainIssues(schema: z.ZodType, issues: readonly z.core.$ZodIssue[], document: unknown): Diagnostic[] {
  const unknown = issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys' ? issue.keys.map((key) => unknownField(schema, issuePath(issue), key)) : [],
  );
  const parents = new Set(unknown.map(({ path }) => path.slice(0, -1).join()));
  const meant = new Set(unknown.map(({ path, meant: key }) => [...path.slice(0, -1), key].join()));
  const others = issues.flatMap((issue): Diagnostic[] => {
    const path = issuePath(issue);
    const value = valueAt(document, path);
    if (issue.code === 'unrecognized_keys' || (value === undefined && meant.has(path.join()))) return [];
    if (issue.code === 'custom' && parents.has(path.join())) return [];
    return [{ path, part: issue.code === 'invalid_key' ? 'key' : 'value', message: explainIssue(issue, value) }];
  });
  return [...unknown, ...others];
}

/** Removes the invalid values and fills in what the compiler needs, so that it can check the rest of the policy. */
function withoutInvalidValues(document: unknown, issues: readonly z.core.$ZodIssue[]): PolicyDocument {
  const copy: unknown = JSON.parse(JSON.stringify(document));
  for (const issue of issues.filter(({ code }) => code !== 'custom' && code !== 'unrecognized_keys')) {
    const holder = valueAt(copy, issuePath(issue).slice(0, -1));
    if (typeof holder === 'object' && holder) Reflect.set(holder, issue.path.at(-1) ?? '', undefined);
  }
  const record = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
  const records = (value: unknown): Record<string, unknown>[] => (Array.isArray(value) ? value.map(record) : []);
  const spec = record(record(copy).spec);
  const rules = records(spec.rules).map((rule, i) => ({
    ...rule,
    name: rule.name ?? `#${i}`,
    children: rule.children ?? {},
    match: records(rule.match).map((one) => (record(one.name).templates ? one : { ...one, name: undefined })),
  }));
  return { metadata: { name: '' }, spec: { ...spec, rules } } as unknown as PolicyDocument;
}

export function findFaults(document: unknown): { policy?: Policy; faults: Diagnostic[] } {
  const { data, error } = policySchema.safeParse(document);
  const { policy, problems = [] } = compileDocument(data ?? withoutInvalidValues(document, error.issues));
  return error
    ? { faults: [...explainIssues(policySchema, error.issues, document), ...problems] }
    : { policy, faults: problems };
}

export function findProfileFaults(document: unknown): { profile?: Profile; faults: Diagnostic[] } {
  const { data, error } = profileSchema.safeParse(document);
  if (!data) return { faults: explainIssues(profileSchema, error.issues, document) };
  const { profile, problems } = compileProfile(data);
  return { profile, faults: problems };
}
