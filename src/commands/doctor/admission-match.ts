/** Whether a MutatingAdmissionPolicy and its binding would act on an object if it were created now. */
import * as z from 'zod';
import { OPENSHIFT_CONDITIONS } from '../../generate/admission/admission.ts';
import { FIXED_CONDITIONS, LENT_ID_CONDITION } from '../../generate/admission/exposure.ts';
import type { Kind } from '../../model/kind.ts';
import type { Dictionary, KubeObject } from '../../model/object.ts';
import { compileExpression, type Expression } from '../../policy/cel/cel.ts';
import { requirementsOf, satisfies, type Requirement } from '../../policy/selector.ts';

export interface NewObject {
  readonly kind: Kind;
  readonly object: KubeObject;
  /** Undefined if the object is cluster-scoped, or if its Namespace could not be read. */
  readonly namespaceLabels?: Dictionary;
}

/** Conditions about the writer and about what the object has already, which every new and exposed child meets. */
const MET_BY_EVERY_CHILD = [
  ...Object.keys({ ...FIXED_CONDITIONS, ...OPENSHIFT_CONDITIONS }),
  'unguarded',
  'not-from-git',
];

const names = z.array(z.string()).catch([]);
const requirement = z.object({
  key: z.string(),
  operator: z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist']),
  values: names,
});
const selector = z
  .object({
    matchLabels: z.record(z.string(), z.string()).optional(),
    matchExpressions: z.array(requirement).optional(),
  })
  .catch({})
  .transform((value): Requirement[] => requirementsOf(value));
const rules = z
  .array(z.object({ apiGroups: names, resources: names, operations: names, resourceNames: names }))
  .catch([]);
const matchResources = z
  .object({ resourceRules: rules, excludeResourceRules: rules, objectSelector: selector, namespaceSelector: selector })
  .catch({ resourceRules: [], excludeResourceRules: [], objectSelector: [], namespaceSelector: [] });
const specSchema = z.object({
  matchConstraints: matchResources,
  matchResources,
  matchConditions: z.array(z.object({ name: z.string(), expression: z.string() })).catch([]),
});

function selects(match: z.infer<typeof matchResources>, { kind, object, namespaceLabels }: NewObject): boolean {
  const has = (list: readonly string[], value: string): boolean => list.includes(value) || list.includes('*');
  const applies = ({ apiGroups, resources, operations, resourceNames }: z.infer<typeof rules>[number]): boolean =>
    has(apiGroups, kind.group) &&
    has(resources, kind.plural) &&
    has(operations, 'CREATE') &&
    (resourceNames.length === 0 || resourceNames.includes(object.metadata.name));
  return (
    (match.resourceRules.length === 0 || match.resourceRules.some(applies)) &&
    !match.excludeResourceRules.some(applies) &&
    satisfies(object.metadata.labels ?? {}, match.objectSelector) &&
    (!namespaceLabels || satisfies(namespaceLabels, match.namespaceSelector))
  );
}

/** Returns undefined for CEL that only the API server can run. Kinship's own has no `request`, so it is filled in. */
export function compileMatchCondition(expression: string, { group, plural }: Kind): Expression | undefined {
  const source = expression
    .replaceAll('request.resource.group', `'${group}'`)
    .replaceAll('request.resource.resource', `'${plural}'`);
  try {
    return compileExpression(source, 'condition');
  } catch {
    return undefined;
  }
}

/** A condition that cannot be evaluated here counts as met, so that `doctor` raises no false alarm. */
function isMet(condition: Expression, object: KubeObject): boolean {
  try {
    return condition.evaluate(object) !== false;
  } catch {
    return true;
  }
}

export function admissionMatcher(policy: KubeObject, bindings: readonly KubeObject[]): (child: NewObject) => boolean {
  const { matchConstraints, matchConditions } = specSchema.parse(policy.spec);
  // Such a policy acts only on an update of a child that is already linked.
  if (matchConditions.some(({ name }) => name === LENT_ID_CONDITION)) return () => false;
  const bound = bindings.map(({ spec }) => specSchema.parse(spec).matchResources);
  const deciding = matchConditions.filter(({ name }) => !MET_BY_EVERY_CHILD.includes(name));
  const compiled = new Map<Kind, Expression[]>();
  return (child) => {
    const { kind, object } = child;
    if (!selects(matchConstraints, child) || !bound.some((match) => selects(match, child))) return false;
    const conditions =
      compiled.get(kind) ?? deciding.flatMap((one) => compileMatchCondition(one.expression, kind) ?? []);
    compiled.set(kind, conditions);
    return conditions.every((condition) => isMet(condition, object));
  };
}
