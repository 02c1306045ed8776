/** The schema of a matcher. Each matcher is implemented in its own file in match/. */
import * as z from 'zod';
import { constrained, exactlyOneOf } from './constraints.ts';
import { LIMITS } from '../limits.ts';
import { expression, metadataKey } from './sets.ts';

const path = z.string().min(1).max(LIMITS.pathLength);
const pattern = z.string().min(1).max(LIMITS.patternLength);
const templates = z.array(z.string().min(1).max(LIMITS.templateLength)).min(1).max(LIMITS.templates);

const keys = z.strictObject({
  key: metadataKey.describe("The key whose value is the parent's name."),
  namespaceKey: metadataKey.optional().describe("The key of the parent's namespace. Default: the child's namespace."),
  kindKey: metadataKey.optional().describe("The key whose value is the parent's kind."),
});

const matchers = z.strictObject({
  label: keys.optional().describe("The parent is named by the child's labels."),
  annotation: keys.optional().describe("The parent is named by the child's annotations."),
  name: z
    .strictObject({
      templates: templates.describe('Child names, with {parent}, {namespace}, {n} for digits and * for anything.'),
    })
    .optional()
    .describe("The existing parent for which a template gives the child's name."),
  claimRef: z
    .strictObject({ path: path.optional().describe('The field with the reference. Default: spec.claimRef.') })
    .optional()
    .describe('The parent is named by an object reference in the child.'),
  parentField: constrained(
    z.strictObject({
      path: path.optional().describe('A field of the parent: a string, a reference, or a list of either.'),
      expression: expression.optional().describe('CEL that computes the same from the parent, as `object`.'),
    }),
    'The parent whose field names the child.',
    [exactlyOneOf(['path', 'expression'])],
  ).optional(),
  event: z
    .strictObject({
      reason: z.string().min(1).max(128).optional().describe("The Event's reason. Default: any."),
      pattern: pattern.describe('An RE2 pattern for the message, with the groups `name` and optionally `namespace`.'),
    })
    .optional()
    .describe('The parent is the involved object of an Event whose message names the child.'),
  trackingId: z
    .strictObject({})
    .optional()
    .describe('The parent is the object named in a tracking-id that the operator copied.'),
  owner: z
    .strictObject({})
    .optional()
    .describe("The nearest of the child's owners, at any depth, that is in the parent set."),
  expression: expression
    .optional()
    .describe('CEL that gives "name" or {"name": …, "namespace": …, "kind": …}; "" means no parent.'),
});

export type MatcherSpec = z.infer<typeof matchers>;
export type MatcherType = keyof MatcherSpec;

export const matcher = constrained(matchers, 'One way to find the parent.', [
  exactlyOneOf(Object.keys(matchers.shape) as MatcherType[]),
]);
