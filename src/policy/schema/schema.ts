/**
 * The LinkagePolicy: the one source of its TypeScript types, its CRD and its JSON Schema.
 * Fields inside `rules` have no schema defaults: Argo CD shows a default that the server adds to a list as a diff for ever.
 */
import * as z from 'zod';
import { POLICY } from '../../model/kind.ts';
import { constrained } from './constraints.ts';
import { LIMITS } from '../limits.ts';
import { matcher, type MatcherSpec } from './matchers.ts';
import { dnsLabel, expression, isNarrowed, kindList, metadataKey, objectNameSchema, objectSet } from './sets.ts';

const health = z.strictObject({
  longRunning: z.boolean().optional().describe('Pods: judge by readiness, whatever the restartPolicy.'),
  recognizeBy: z
    .enum(['Annotation', 'Labels'])
    .optional()
    .describe(
      "How Argo CD knows a longRunning Pod. Labels uses the rule's selector and writes nothing. Default: Annotation.",
    ),
  ignore: z.boolean().optional().describe("A top-level child does not count for the Application's health."),
  rollUp: z
    .strictObject({
      minChildren: z
        .int()
        .min(0)
        .max(100_000)
        .optional()
        .describe('With fewer, the parent is Progressing. Default: 1.'),
      healthy: expression.optional().describe('CEL on `object`: the child is Healthy.'),
      degraded: expression.optional().describe('CEL on `object`: the child is Degraded.'),
    })
    .optional()
    .describe('The parent is only as healthy as these children.'),
});

/** Whether the parent's side decides, so that whoever can create a parent could claim any object. */
function searches({ parentField, event, name }: MatcherSpec): boolean {
  return Boolean(parentField ?? event ?? name);
}

const SELECTS =
  'has(self.children.selector) && (has(self.children.selector.matchLabels) && size(self.children.selector.matchLabels) > 0' +
  ' || has(self.children.selector.matchExpressions) && size(self.children.selector.matchExpressions) > 0)';
const DELETES = "has(self.onParentDelete) && self.onParentDelete == 'Delete'";

const rule = constrained(
  z.strictObject({
    name: dnsLabel.describe('Unique in the policy.'),
    children: objectSet('The objects that this rule is about.'),
    requires: objectSet('The rule holds only while this set has a member.').optional(),
    unless: objectSet('The rule holds only while this set has no member.').optional(),
    match: z.array(matcher).max(LIMITS.matchers).optional().describe('The first matcher that names a parent decides.'),
    link: z
      .enum(['Owner', 'Tracking', 'Protect', 'None'])
      .describe(
        'Owner: under the parent. Tracking: at the top of its Application. Protect: hidden and safe. None: health only.',
      ),
    onParentDelete: z
      .enum(['Retain', 'Delete'])
      .optional()
      .describe('Delete lets the garbage collector delete the child. Default: Retain.'),
    onGuardTaken: z
      .enum(['Anchor', 'Merge'])
      .optional()
      .describe(
        "When someone else holds a guard's key. Merge appends the guards to their value, and never writes an owner. Default: Anchor.",
      ),
    crossNamespace: z
      .boolean()
      .optional()
      .describe('A child may point at a parent in another namespace. Default: false.'),
    recreated: z
      .enum(['Unexpected', 'Expected'])
      .optional()
      .describe('Expected: re-creating a child is routine, and no objection to the link. Default: Unexpected.'),
    unselectedParent: z
      .enum(['Protect', 'Ignore'])
      .optional()
      .describe('For an exposed child that names an object which the parent set leaves out. Default: Protect.'),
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
      holds: (self) => self.onParentDelete !== 'Delete' || !self.match?.some(searches) || isNarrowed(self.children),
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
        'Kinds that own parents, or stand between a child and its parent. `generate rbac` grants reading them.',
      ),
    rules: z
      .array(rule)
      .min(1)
      .max(LIMITS.rules)
      .meta({
        description: 'The first rule that holds and names a parent decides.',
        'x-kubernetes-list-type': 'map',
        'x-kubernetes-list-map-keys': ['name'],
      }),
  }),
  'One family: a kind of parent, and the rules that find its children.',
  [
    {
      message: 'needs parent, as a rule has match',
      cel: 'has(self.parent) || self.rules.all(r, !has(r.match) || size(r.match) == 0)',
      holds: (self) => self.parent !== undefined || self.rules.every(({ match }) => !match?.length),
    },
  ],
);

export const policySchema = z.strictObject({
  apiVersion: z.literal(POLICY.apiVersion),
  kind: z.literal(POLICY.kind),
  metadata: z.looseObject({
    name: objectNameSchema,
    labels: z.record(metadataKey, z.string()).optional(),
    annotations: z.record(z.string(), z.string()).optional(),
  }),
  spec: specSchema,
  status: z.unknown().optional(),
});

export type PolicyDocument = z.infer<typeof policySchema>;
export type PolicySpec = z.infer<typeof specSchema>;
export type RuleSpec = z.infer<typeof rule>;
export type LinkType = RuleSpec['link'];
