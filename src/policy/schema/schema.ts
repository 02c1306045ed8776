/**
 * The schema of a LinkagePolicy, from which its TypeScript types, its CRD and its JSON Schema are derived.
 * Fields inside `rules` have no defaults here, because Argo CD shows a default added inside a list as a permanent diff.
 */
import * as z from 'zod';
import { POLICY } from '../../model/kind.ts';
import { constrained } from './constraints.ts';
import { LIMITS } from '../limits.ts';
import { matcher, type MatcherSpec } from './matchers.ts';
import { isNarrowed } from '../selector.ts';
import { dnsLabel, expression, kindList, metadataKey, objectNameSchema, objectSet } from './sets.ts';

/** An optional field with a fixed set of values. The first value is the default, which only the description states. */
export function choice<const T extends string>(
  values: [T, ...T[]],
  description: string,
): z.ZodOptional<z.ZodType<T, T>> {
  return z.enum(values).optional().describe(`${description} Default: ${values[0]}.`);
}

const childCount = z.int().min(0).max(100_000);

const health = z.strictObject({
  longRunning: z.boolean().optional().describe('Judges a Pod by its readiness, whatever its restartPolicy.'),
  recognizeBy: choice(
    ['Annotation', 'Labels'],
    "How Argo CD recognizes a longRunning Pod. Labels uses the rule's selector and writes nothing.",
  ),
  ignore: z.boolean().optional().describe("A top-level child does not count for the Application's health."),
  rollUp: z
    .strictObject({
      minChildren: childCount.optional().describe('With fewer children, the parent is Progressing. Default: 1.'),
      healthy: expression.optional().describe('CEL on `object` that is true if the child is Healthy.'),
      degraded: expression.optional().describe('CEL on `object` that is true if the child is Degraded.'),
    })
    .optional()
    .describe('The parent is only as healthy as these children.'),
});

/** Whether the parent chooses the child. Anyone who can create a parent could then claim any object. */
function parentChoosesChild({ parentField, event, name }: MatcherSpec): boolean {
  return Boolean(parentField ?? event ?? name);
}

const SELECTS =
  'has(self.children.selector) && (has(self.children.selector.matchLabels) && size(self.children.selector.matchLabels) > 0' +
  ' || has(self.children.selector.matchExpressions) && size(self.children.selector.matchExpressions) > 0)';
const DELETES = "has(self.onParentDelete) && self.onParentDelete == 'Delete'";

const rule = constrained(
  z.strictObject({
    name: dnsLabel.describe('The name of the rule, which is unique in the policy.'),
    children: objectSet('The objects that this rule may link.'),
    requires: objectSet('The rule is on only while at least one such object exists.').optional(),
    unless: objectSet('The rule is off while any such object exists.').optional(),
    match: z.array(matcher).max(LIMITS.matchers).optional().describe('The first matcher that names a parent decides.'),
    link: z
      .enum(['Owner', 'Tracking', 'Protect', 'None'])
      .describe(
        "Owner shows the child under its parent in Argo CD. Tracking shows it at the top of the parent's Application. Protect only keeps it from being pruned. None applies only the health settings.",
      ),
    onParentDelete: choice(['Retain', 'Delete'], 'Delete lets the garbage collector delete the child.'),
    onGuardTaken: choice(
      ['Hook', 'Anchor', 'Merge'],
      'What to do when someone else has set an annotation that guards against pruning. Hook protects the child with a hook that Argo CD ignores and helm.sh/resource-policy: keep. Anchor adds the anchor as an owner, and with link: Protect it always does, which suits an operator that wipes annotations. Merge appends the guards to their value, and never writes an owner.',
    ),
    crossNamespace: z
      .boolean()
      .optional()
      .describe('A child may point at a parent in another namespace. Default: false.'),
    recreated: choice(
      ['Unexpected', 'Expected'],
      'Expected means that a re-created child does not count as an undone link.',
    ),
    unselectedParent: choice(
      ['Protect', 'Ignore'],
      'What to do with a child that Argo CD could prune, if the object that it names is not in the parent set.',
    ),
    health: health.optional(),
  }),
  'Finds children, and says how to link them.',
  [
    {
      message: 'onParentDelete: Delete is for link: Owner only',
      field: 'onParentDelete',
      cel: `!(${DELETES}) || self.link == 'Owner'`,
      holds: (self) => self.onParentDelete !== 'Delete' || self.link === 'Owner',
    },
    {
      message: 'onGuardTaken: Merge is for link: Tracking or Protect',
      field: 'onGuardTaken',
      cel: "!has(self.onGuardTaken) || self.onGuardTaken != 'Merge' || self.link == 'Tracking' || self.link == 'Protect'",
      holds: (self) => self.onGuardTaken !== 'Merge' || self.link === 'Tracking' || self.link === 'Protect',
    },
    {
      message: 'needs match, unless link is Protect',
      cel: "self.link == 'Protect' || has(self.match) && size(self.match) > 0",
      holds: (self) => self.link === 'Protect' || Boolean(self.match?.length),
    },
    {
      message: 'link: None needs health',
      field: 'link',
      cel: "self.link != 'None' || has(self.health)",
      holds: (self) => self.link !== 'None' || self.health !== undefined,
    },
    {
      message: 'Delete with a name, parentField or event matcher needs children.selector or children.where',
      field: 'onParentDelete',
      cel: `!(${DELETES}) || !has(self.match) || !self.match.exists(m, has(m.name) || has(m.parentField) || has(m.event)) || has(self.children.where) || ${SELECTS}`,
      holds: (self) =>
        self.onParentDelete !== 'Delete' || !self.match?.some(parentChoosesChild) || isNarrowed(self.children),
    },
    {
      message: 'recognizeBy: Labels needs children.selector',
      field: 'health',
      cel: `!has(self.health) || !has(self.health.recognizeBy) || self.health.recognizeBy != 'Labels' || ${SELECTS}`,
      holds: (self) => self.health?.recognizeBy !== 'Labels' || isNarrowed({ selector: self.children.selector }),
    },
    {
      message: 'health.rollUp needs match',
      field: 'health',
      cel: '!has(self.health) || !has(self.health.rollUp) || has(self.match) && size(self.match) > 0',
      holds: (self) => !self.health?.rollUp || Boolean(self.match?.length),
    },
  ],
);

export const specSchema = constrained(
  z.strictObject({
    mode: z
      .enum(['Enforce', 'Audit'])
      .default('Enforce')
      .describe('Audit reports what would change, and writes to no child.'),
    parent: objectSet('The objects that children are linked to.').optional(),
    ancestorKinds: kindList
      .optional()
      .describe(
        'Kinds that own parents, or are owners between a child and its parent. `generate rbac` grants reading them.',
      ),
    rules: z
      .array(rule)
      .min(1)
      .max(LIMITS.rules)
      .meta({
        description: 'The first rule that is on and names a parent decides.',
        'x-kubernetes-list-type': 'map',
        'x-kubernetes-list-map-keys': ['name'],
      }),
  }),
  'A set of parents, and the rules that find their children.',
  [
    {
      message: 'needs parent, as a rule has match',
      cel: 'has(self.parent) || self.rules.all(r, !has(r.match) || size(r.match) == 0)',
      holds: (self) => self.parent !== undefined || self.rules.every(({ match }) => !match?.length),
    },
  ],
);

export const metadataSchema = z.looseObject({
  name: objectNameSchema,
  labels: z.record(metadataKey, z.string()).optional(),
  annotations: z.record(z.string(), z.string()).optional(),
});

export const policySchema = z.strictObject({
  apiVersion: z.literal(POLICY.apiVersion),
  kind: z.literal(POLICY.kind),
  metadata: metadataSchema,
  spec: specSchema,
  status: z.unknown().optional(),
});

export type PolicyDocument = z.infer<typeof policySchema>;
export type PolicySpec = z.infer<typeof specSchema>;
export type RuleSpec = z.infer<typeof rule>;
export type LinkType = RuleSpec['link'];
