/** The schema of a DeletionProfile, from which its TypeScript types, its CRD and its JSON Schema are derived. */
import * as z from 'zod';
import { PROFILE } from '../../model/kind.ts';
import { LIMITS } from '../limits.ts';
import { constrained, exactlyOneOf } from '../schema/constraints.ts';
import { matcher } from '../schema/matchers.ts';
import { choice, metadataSchema } from '../schema/schema.ts';
import { dnsLabel, expression, manyGroupsFields, objectSet, objectSetFields } from '../schema/sets.ts';

const text = z.string().min(1).max(512);
const BY_NAME = { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] };

const lookup = z.strictObject({
  name: z
    .string()
    .max(63)
    .regex(/^[a-z][A-Za-z0-9]*$/, 'must be letters and digits, starting with a lower-case letter')
    .describe('Expressions read the object as lookups.NAME.'),
  from: objectSet('The objects that it may be, in any namespace.'),
  reference: expression
    .optional()
    .describe('CEL on `parent` and earlier `lookups` that names the object, as the matcher `expression` does.'),
});

const rule = constrained(
  z.strictObject({
    name: dnsLabel.describe('The name of the rule, which is unique in the profile.'),
    trigger: choice(['Delete', 'Edit'], 'Delete is the deletion of the parent, and Edit a new manifest for it.'),
    children: objectSetFields.optional().describe('The objects that may go. Without kinds or categories, of any kind.'),
    match: z
      .array(matcher)
      .max(LIMITS.matchers)
      .optional()
      .describe('The first matcher that names a parent decides. Without any, `when` picks the children.'),
    crossNamespace: z
      .boolean()
      .optional()
      .describe('A child may point at a parent in another namespace. Default: false.'),
    action: choice(['Delete', 'Empty'], 'Empty means that the child stays, and loses its content.'),
    propagation: choice(['Background', 'Orphan'], 'Orphan means that what the child owns stays.'),
    outside: text.optional().describe('What is destroyed outside the cluster. It completes "It destroys …".'),
    everyInstanceOf: expression
      .optional()
      .describe('CEL on `parent` that gives Kind.group, *.group or a list of them. Every object of these kinds goes.'),
    when: expression
      .optional()
      .describe('A CEL condition on `parent`, `child`, `namespaceObject`, `lookups` and, for an Edit, `oldParent`.'),
    switch: text.optional().describe('The name of the setting that `when` reads, for messages.'),
    remedy: text.optional().describe('A sentence that says how to keep what the rule removes.'),
    uncertain: text.optional().describe('What else it depends on, which cannot be read. The outcome is then Unknown.'),
    onlyWithData: z
      .boolean()
      .optional()
      .describe('For an Edit, only the children count whose removal would take stored data. Default: false.'),
    requires: objectSet('The rule is on only while at least one such object exists.').optional(),
    unless: objectSet('The rule is off while any such object exists.').optional(),
  }),
  'One thing that the operator deletes.',
  [
    exactlyOneOf(['children', 'outside', 'everyInstanceOf']),
    {
      message: 'match needs children, and children need match or when',
      cel: 'has(self.match) && size(self.match) > 0 ? has(self.children) : !has(self.children) || has(self.when)',
      holds: ({ children, match, when }) => (match?.length ? children !== undefined : !children || when !== undefined),
    },
    {
      message: 'an Event expires, so it cannot tell what is deleted',
      field: 'match',
      cel: '!has(self.match) || !self.match.exists(m, has(m.event))',
      holds: (self) => !self.match?.some(({ event }) => event),
    },
    {
      message: 'trigger: Edit needs when, or every sync would count',
      field: 'trigger',
      cel: "!has(self.trigger) || self.trigger != 'Edit' || has(self.when)",
      holds: (self) => self.trigger !== 'Edit' || self.when !== undefined,
    },
    {
      message: 'onlyWithData needs trigger: Edit, and children',
      field: 'onlyWithData',
      cel: "!has(self.onlyWithData) || has(self.children) && has(self.trigger) && self.trigger == 'Edit'",
      holds: (self) => self.onlyWithData === undefined || (self.children !== undefined && self.trigger === 'Edit'),
    },
  ],
);

export const profileSpecSchema = z
  .strictObject({
    describes: z
      .strictObject({
        operator: text.describe("The operator's name."),
        release: text.describe('The release that the profile is true of.'),
        checked: z.enum(['Run', 'Read']).describe('Whether the operator was run, or only its source was read.'),
      })
      .optional()
      .describe('Where the knowledge comes from.'),
    parent: objectSet('The objects whose deletion or edit the rules describe.', manyGroupsFields),
    lookups: z
      .array(lookup)
      .max(8)
      .optional()
      .meta({ description: "Further objects that `when` reads, such as the operator's configuration.", ...BY_NAME }),
    rules: z
      .array(rule)
      .max(LIMITS.rules)
      .meta({
        description: 'Every rule counts. An empty list says that the operator deletes nothing itself.',
        ...BY_NAME,
      }),
  })
  .describe('A set of parents, and what their operator deletes.');

export const profileSchema = z.strictObject({
  apiVersion: z.literal(PROFILE.apiVersion),
  kind: z.literal(PROFILE.kind),
  metadata: metadataSchema,
  spec: profileSpecSchema,
});

export type ProfileDocument = z.infer<typeof profileSchema>;
export type ProfileRuleSpec = z.infer<typeof rule>;
