/** The schema of an object set: `parent`, `children`, `requires` and `unless`. */
import * as z from 'zod';
import { constrained } from './constraints.ts';
import { LIMITS } from '../limits.ts';

const DNS = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const SUBDOMAIN = `${DNS}(\\.${DNS})*`;
const LABEL = '[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?';
const KIND = `([A-Za-z][-A-Za-z0-9]*(\\.${SUBDOMAIN})?|\\*\\.${SUBDOMAIN})`;

function matching(pattern: string, maxLength: number, message: string): z.ZodString {
  const whole = new RegExp(`^${pattern}$`);
  return z.string().max(maxLength).regex(whole, message);
}

export const dnsLabel = matching(DNS, 63, 'must be lower-case letters, digits and dashes');
export const objectNameSchema = matching(
  SUBDOMAIN,
  LIMITS.nameLength,
  'must be lower-case letters, digits, dashes and dots',
);
export const metadataKey = matching(`(${SUBDOMAIN}/)?${LABEL}`, 317, 'is not a valid label or annotation key');
export const expression = z.string().min(1).max(LIMITS.expressionLength);
const labelValue = matching(`(${LABEL})?`, 63, 'is not a valid label value');
const kindName = matching(KIND, 317, 'must be Kind, Kind.group, Kind.version.group or *.group');
export const kindList = z.array(kindName).min(1).max(LIMITS.kinds);

const requirement = constrained(
  z.strictObject({
    key: metadataKey,
    operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']),
    values: z.array(labelValue).max(256).optional(),
  }),
  'A requirement on one label.',
  [
    {
      message: 'In and NotIn need values; Exists and DoesNotExist take none',
      cel: "(self.operator == 'In' || self.operator == 'NotIn') == (has(self.values) && size(self.values) > 0)",
      holds: ({ operator, values }) => (operator === 'In' || operator === 'NotIn') === Boolean(values?.length),
    },
  ],
);

const labelSelector = z.strictObject({
  matchLabels: z.record(metadataKey, labelValue).optional(),
  matchExpressions: z.array(requirement).max(32).optional(),
});

export const objectSetFields = z.strictObject({
  kinds: kindList
    .optional()
    .describe('Kind, Kind.group, Kind.version.group or *.group. Without a version, the preferred one.'),
  categories: z.array(dnsLabel).min(1).max(LIMITS.kinds).optional().describe('Every kind in these API categories.'),
  selector: labelSelector.optional().describe("A selector on the object's labels."),
  namespaceSelector: labelSelector.optional().describe("A selector on the labels of the object's namespace."),
  where: expression.optional().describe('A CEL condition on `object`.'),
});

/** A cloud's operator has a group for each service, and gains more with each release. */
export const manyGroupsFields = objectSetFields.extend({
  kinds: z
    .array(
      matching(
        `(${KIND}|\\*\\.\\*\\.${SUBDOMAIN})`,
        317,
        'must be Kind, Kind.group, Kind.version.group, *.group or *.*.domain',
      ),
    )
    .min(1)
    .max(LIMITS.kinds)
    .optional()
    .describe('Kind, Kind.group, Kind.version.group, *.group, or *.*.domain for every group below the domain.'),
});

export function objectSet(description: string, fields = objectSetFields): typeof objectSetFields {
  return constrained(fields, description, [
    {
      message: 'needs kinds or categories',
      cel: 'has(self.kinds) || has(self.categories)',
      holds: (set) => Boolean(set.kinds ?? set.categories),
    },
  ]);
}

export type LabelSelector = z.infer<typeof labelSelector>;
export type ObjectSetSpec = z.infer<typeof objectSetFields>;
