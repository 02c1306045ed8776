/** The generators that need no service: list, Git, cluster, matrix and merge. Each gives sets of parameters. */
import * as z from 'zod';
import { isRecord, own, type Dictionary } from '../../model/object.ts';
import type { Clone } from '../git/clone.ts';
import { RENDER_LIMITS } from '../limits.ts';
import { checked, overlaid, type Fields } from '../spec.ts';
import { Unrenderable } from '../unrenderable.ts';
import { firstDocument } from '../yaml.ts';
import { gitParameters, gitSchema } from './git-generator.ts';
import { flattened, normalized, printed, type Templates } from './templates.ts';
import { compareText } from '../../model/text.ts';
import { IN_CLUSTER } from '../../argocd/argocd.ts';
import { requirementsOf, satisfies } from '../../policy/selector.ts';
import { SECRET_TYPE } from '../../model/keys.ts';

/** What the cluster generator reads from a Secret of the type `cluster`. */
export interface ClusterSecret {
  /** The Secret's own name. `name`, `server` and `project` are in its data. */
  readonly secretName: string;
  readonly name: string;
  readonly server: string;
  readonly project?: string;
  readonly labels?: Dictionary;
  readonly annotations?: Dictionary;
}

export interface GeneratorContext {
  readonly clone: Clone;
  readonly templates: Templates;
  /** Undefined if they are not known. */
  readonly clusters: readonly ClusterSecret[] | undefined;
  readonly newGitFileGlobbing: boolean;
}

const [dictionary, fields] = [z.record(z.string(), z.string()).default({}), z.record(z.string(), z.unknown())];
const operator = z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']);
const selectorSchema = z.object({
  matchLabels: dictionary,
  matchExpressions: z
    .array(z.object({ key: z.string(), operator, values: z.array(z.string()).default([]) }))
    .default([]),
});
const listSchema = z.object({ elements: z.array(fields).default([]), elementsYaml: z.string().default('') });
const clustersSchema = z.object({
  selector: selectorSchema.prefault({}),
  values: dictionary,
  flatList: z.boolean().default(false),
});
const matrixSchema = z.object({ generators: z.tuple([fields, fields]) });
const mergeSchema = z.object({ generators: z.array(fields).min(2), mergeKeys: z.array(z.string()).min(1) });

function selects(selector: z.output<typeof selectorSchema>, labels: Dictionary): boolean {
  return satisfies(labels, requirementsOf(selector));
}

export function limited<T>(all: T[], count = all.length): T[] {
  if (count > RENDER_LIMITS.applications)
    throw new Unrenderable(`It generates more than the limit of ${RENDER_LIMITS.applications} Applications.`);
  return all;
}

async function withValues(parameters: Fields, values: Dictionary, templates: Templates): Promise<Fields> {
  if (Object.keys(values).length === 0) return parameters;
  const filled = Object.entries(values).map(
    async ([key, text]) => [key, await templates.text(text, parameters)] as const,
  );
  const added = { values: Object.fromEntries(await Promise.all(filled)) };
  return { ...parameters, ...(templates.go ? added : flattened(added)) };
}

function list({ elements, elementsYaml }: z.output<typeof listSchema>, go: boolean): Fields[] {
  const plain = z.object({ values: dictionary }).catchall(z.string());
  const listed = go
    ? elements
    : elements.map((element) => flattened(checked(plain, element, 'an element of a list generator')));
  return [...listed, ...checked(z.array(fields), firstDocument(elementsYaml, 'elementsYaml') ?? [], 'elementsYaml')];
}

async function clusters(generator: z.output<typeof clustersSchema>, context: GeneratorContext): Promise<Fields[]> {
  const { selector, values, flatList } = generator;
  if (!context.clusters)
    throw new Unrenderable("It has a cluster generator, and Argo CD's cluster Secrets are not known.");
  const selected = context.clusters.filter(({ labels }) => selects(selector, { ...labels, [SECRET_TYPE]: 'cluster' }));
  const found = [...new Map(selected.map((cluster) => [cluster.name, cluster])).values()].map((cluster): Fields => {
    const { name, server, project = '', annotations = {} } = cluster;
    const labels = { ...cluster.labels, [SECRET_TYPE]: 'cluster' };
    const metadata = { labels, ...(Object.keys(annotations).length > 0 && { annotations }) };
    return {
      name,
      nameNormalized: normalized(name),
      server,
      project,
      ...(context.templates.go ? { metadata } : flattened({ metadata })),
    };
  });
  const selectsAll = selector.matchExpressions.length + Object.keys(selector.matchLabels).length === 0;
  if (selectsAll && !selected.some(({ server }) => server === IN_CLUSTER.server))
    found.push({ ...IN_CLUSTER, nameNormalized: IN_CLUSTER.name, project: '' });
  const all = await Promise.all(found.map((parameters) => withValues(parameters, values, context.templates)));
  return flatList ? [{ clusters: all }] : all;
}

function combined(first: Fields, second: Fields): Fields {
  const pairs = [...Object.entries(first), ...Object.entries(second)].map(
    ([key, value]) => [key, printed(value)] as const,
  );
  const result = Object.fromEntries(pairs);
  const clash = pairs.find(([key, value]) => result[key] !== value);
  if (clash) throw new Unrenderable(`The generators of a matrix give the parameter ${clash[0]} different values.`);
  return result;
}

async function matrix({ generators }: z.output<typeof matrixSchema>, context: GeneratorContext): Promise<Fields[]> {
  let count = 0;
  const rows = (await parametersOf(generators[0], context)).map(async (first) => {
    const seconds = await parametersOf(generators[1], context, first);
    return limited(seconds, (count += seconds.length)).map((second) =>
      context.templates.go ? overlaid(second, first) : combined(first, second),
    );
  });
  return (await Promise.all(rows)).flat();
}

async function merge(
  { generators, mergeKeys }: z.output<typeof mergeSchema>,
  context: GeneratorContext,
): Promise<Fields[]> {
  const keyed = generators.map(async (generator) => {
    const all = await parametersOf(generator, context);
    const byKey = new Map(
      all.map((one) => [
        JSON.stringify(
          mergeKeys.map((key) => own(one, key)),
          sortingKeys,
        ),
        one,
      ]),
    );
    if (byKey.size < all.length)
      throw new Unrenderable('The merge keys do not tell the parameters of a generator apart.');
    return byKey;
  });
  const [base = new Map<string, Fields>(), ...overrides] = await Promise.all(keyed);
  const override = (below: Fields, above: Fields = {}): Fields =>
    context.templates.go ? overlaid(below, above) : { ...below, ...above };
  return [...base].map(([key, parameters]) =>
    overrides.reduce((merged, byKey) => override(merged, byKey.get(key)), parameters),
  );
}

function sortingKeys(_key: string, value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b))) : value;
}

/** The one field that says what a generator is, and its settings. */
export function typeOfGenerator(generator: Fields): [string, Fields] {
  const [entry, second] = Object.entries(generator).filter(([key, value]) => key !== 'selector' && value !== null);
  if (!entry || second || !isRecord(entry[1]))
    throw new Unrenderable('Each entry of generators must name exactly one generator.');
  return [entry[0], entry[1]];
}

async function generate(type: string, settings: unknown, context: GeneratorContext): Promise<Fields[]> {
  const { clone, templates } = context;
  const what = `a ${type} generator`;
  switch (type) {
    case 'list':
      return list(checked(listSchema, settings, what), templates.go);
    case 'clusters':
      return clusters(checked(clustersSchema, settings, what), context);
    case 'matrix':
      return matrix(checked(matrixSchema, settings, what), context);
    case 'merge':
      return merge(checked(mergeSchema, settings, what), context);
    case 'git': {
      const generator = checked(gitSchema, settings, what);
      const { tree } = await clone.revision(generator.repoURL, generator.revision);
      const found = limited(gitParameters(tree, generator, templates.go, context.newGitFileGlobbing));
      return Promise.all(found.map((parameters) => withValues(parameters, generator.values, templates)));
    }
    default:
      throw new Unrenderable(`Its ${type} generator asks a service, which Kinship does not.`);
  }
}

/** @param outer The parameters of a matrix's first generator. They fill the second, except for its `values`. */
export async function parametersOf(
  generator: Fields,
  context: GeneratorContext,
  outer: Fields = {},
): Promise<Fields[]> {
  const [type, settings] = typeOfGenerator(generator);
  const given = Object.fromEntries(
    Object.entries(settings).filter(([key, value]) => value !== null && key !== 'template'),
  );
  const { values, ...rest } = given;
  const filled =
    Object.keys(outer).length > 0 ? { ...((await context.templates.deep(rest, outer)) as Fields), values } : given;
  const selector = checked(selectorSchema, generator.selector ?? {}, "a generator's selector");
  return limited(await generate(type, filled, context)).filter((parameters) =>
    selects(selector, flattened(parameters)),
  );
}
