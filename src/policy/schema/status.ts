/** A LinkagePolicy's status. Besides reporting, it holds the only state that the controller keeps across restarts. */
import * as z from 'zod';

const time = z.string().meta({ format: 'date-time' });
const counts = z.record(z.string(), z.int());

const contest = z.object({
  child: z
    .string()
    .describe('Kind.group/namespace/name, or Kind.group/* once too many children of a kind are contested.'),
  generation: z.int().describe('The generation of the policy whose link was undone. A new one resets the count.'),
  retry: z
    .string()
    .optional()
    .describe('A hash of the annotation kinship.dev/retry-contested. A new value resets the count.'),
  undone: z.array(time).describe('When the link was undone. Three times in 24 hours make it Contested.'),
  message: z.string().describe('What undid the link, and what to try.'),
});

const gate = z.object({
  rule: z.string(),
  digest: z.string().describe('A hash of requires and unless. Changing either resets this entry.'),
  holds: z.boolean(),
  steadySince: time.optional().describe('When the conditions were met again. The rule turns on five minutes later.'),
});

const ruleCount = z.object({
  name: z.string(),
  children: z.int().describe('The children that the rule matches, whatever their reason.'),
  linked: z.int().describe('The matched children whose reason is Linked.'),
});

/** The largest number of children that `keptAnchors` lists by name. */
export const MOST_NAMED = 20;

const keptAnchors = z.object({
  count: z.int(),
  children: z
    .array(z.string())
    .describe(`The first ${MOST_NAMED}, as Kind.group/namespace/name. kinship plan lists all.`),
});

/** What one controller reports. */
const report = z.object({
  counts: counts.optional().describe('The number of children for each reason.'),
  rules: z.array(ruleCount).optional().describe('The number of children for each rule, even if it is 0.'),
  keptAnchors: keptAnchors
    .optional()
    .describe('Children that keep the anchor although requires or unless has switched their rule off.'),
  writtenKinds: z
    .array(z.string())
    .optional()
    .describe('Kinds that may carry links of this policy. They stay watched until none does.'),
  contests: z.array(contest).optional().describe('Links that another writer has removed or changed.'),
  gates: z.array(gate).optional().describe('Rules with requires or unless that are on, or once were.'),
});

const shard = report.extend({
  namespaces: z.array(z.string()),
  observedGeneration: z.int().optional().describe('The generation that the reason and the message are about.'),
  reason: z.string(),
  message: z.string(),
});

const condition = z.object({
  type: z.string(),
  status: z.enum(['True', 'False', 'Unknown']),
  reason: z.string(),
  message: z.string(),
  observedGeneration: z.int().optional(),
  lastTransitionTime: time,
});

export const statusSchema = report.extend({
  observedGeneration: z.int().optional(),
  conditions: z
    .array(condition)
    .meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['type'] })
    .optional(),
  shards: z
    .array(shard)
    .optional()
    .describe('The reports of controllers that run with --namespaces. The fields above sum them up.'),
});

export type PolicyStatus = z.infer<typeof statusSchema>;
export type Report = z.infer<typeof report>;
export type ShardReport = z.infer<typeof shard>;
export type RuleCount = z.infer<typeof ruleCount>;
export type Contest = z.infer<typeof contest>;
export type GateStatus = z.infer<typeof gate>;
