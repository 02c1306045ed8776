/**
 * A parent's health verdict is the worst of its parts: one for each policy, or for each shard of a policy if
 * controllers are sharded by namespace. A controller replaces only its own parts, so shards do not undo each other.
 */
import * as z from 'zod';
import type { CachedObject } from '../model/cached-object.ts';
import { HEALTH, HEALTH_GENERATION, HEALTH_MESSAGE, HEALTH_SOURCE } from '../model/keys.ts';
import { HEALTHY, progressing, type Health } from './builtin/reader.ts';
import { parseJson } from '../model/object.ts';

const statusSchema = z.enum(['Healthy', 'Progressing', 'Degraded']);

/** How many children of one rule a shard has found. Every shard sees the same cluster-scoped ones. */
const countSchema = z.object({
  rule: z.string(),
  needed: z.number(),
  namespaced: z.number(),
  clusterScoped: z.number(),
});

const partSchema = z.object({
  policy: z.string(),
  /** The namespaces whose children the part is about. Absent if it is about all children. */
  namespaces: z.array(z.string()).optional(),
  status: statusSchema,
  message: z.string(),
  counts: z.array(countSchema).optional(),
  /** The generation of a Deployment that its controller has yet to observe. */
  awaitedGeneration: z.number().optional(),
});

export type ChildCount = z.infer<typeof countSchema>;
export type ShardVerdict = z.infer<typeof partSchema>;

const SEVERITY = { Healthy: 0, Progressing: 1, Degraded: 2 };

/** Returns the worst health. Among equally bad ones, the first wins. */
export function worstOf(candidates: readonly (Health | undefined)[]): Health {
  const { status, message } = candidates.reduce<Health>(
    (worst, one) => (one && SEVERITY[one.status] > SEVERITY[worst.status] ? one : worst),
    HEALTHY,
  );
  return { status, message };
}

/** Whether two lists of namespaces have one in common. Undefined stands for all namespaces. */
export function overlap(a: readonly string[] | undefined, b: readonly string[] | undefined): boolean {
  return !a || !b || a.some((namespace) => b.includes(namespace));
}

export function policiesOf(parts: readonly ShardVerdict[]): string[] {
  return [...new Set(parts.map(({ policy }) => policy))];
}

/** Sorts the parts, so that every shard writes the same annotation for the same parts. */
export function sortedVerdicts(parts: readonly ShardVerdict[]): ShardVerdict[] {
  const keyOf = ({ policy, namespaces = [] }: ShardVerdict): string => `${policy} ${namespaces.join()}`;
  return [...parts].sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}

/** Whether the verdict on the parent is about its present generation. */
export function isVerdictCurrent({ annotations, generation }: CachedObject): boolean {
  return annotations[HEALTH_GENERATION] === generation?.toString();
}

function parseParts(text: string): ShardVerdict[] | undefined {
  return z.array(partSchema).safeParse(parseJson(text)).data;
}

/**
 * Reads the parts of the verdict from the parent's annotations, or none if an operator copied them from another object.
 * If the annotation does not list the parts, each policy that it names is assumed to have given the whole verdict.
 */
export function readParts({ annotations, uid }: CachedObject): ShardVerdict[] {
  const source = annotations[HEALTH_SOURCE];
  if (!source?.startsWith(`${uid}/`)) return [];
  const [policies = '', ...listing] = source.slice(uid.length + 1).split(' ');
  const listed = listing.length > 0 ? parseParts(listing.join(' ')) : undefined;
  if (listed && policiesOf(listed).join() === policies) return listed;
  const status = statusSchema.safeParse(annotations[HEALTH]).data ?? 'Progressing';
  return policies.split(',').map((policy) => ({ policy, status, message: annotations[HEALTH_MESSAGE] ?? '' }));
}

/** Builds `kinship.dev/health-source`. It lists the parts only if this controller cannot recompute all of them. */
export function writeSource(uid: string, parts: readonly ShardVerdict[], allKnown: boolean): string {
  const source = `${uid}/${policiesOf(parts).join()}`;
  const detailed = parts.some((part) => part.namespaces !== undefined || part.awaitedGeneration !== undefined);
  if (!detailed && (allKnown || parts.length === 1)) return source;
  // Parsing puts the fields in the schema's order, so that equal parts give equal text.
  return `${source} ${JSON.stringify(z.array(partSchema).parse(parts))}`;
}

/** Progressing if the shards together have found fewer children than a rule's `minChildren`. */
export function shortageAcrossShards(parts: readonly ShardVerdict[]): Health | undefined {
  for (const { policy, counts = [] } of parts) {
    for (const { rule, needed } of counts) {
      const all = parts.flatMap(
        (part) => (part.policy === policy && part.counts?.find((one) => one.rule === rule)) || [],
      );
      const namespaced = all.reduce((sum, one) => sum + one.namespaced, 0);
      if (namespaced + Math.max(...all.map((one) => one.clusterScoped)) < needed)
        return progressing(`Waiting for at least ${needed} of the children of policy ${policy}, rule ${rule}`);
    }
  }
  return undefined;
}
