/**
 * What the generators give for a shipped policy, in a form that Helm's templates can adapt to the values: RBAC with the
 * widest verbs, admission with the conditions for OpenShift, and a stand-in API group for each category.
 */
import { FIXED_CONDITIONS, LABEL_CONDITIONS, needsProtection } from '../../src/generate/admission/exposure.ts';
import { generateAdmission, OPENSHIFT_CONDITIONS } from '../../src/generate/admission/admission.ts';
import { generateRbac } from '../../src/generate/rbac/rbac.ts';
import { KNOWN_KINDS } from '../../src/generate/resources/known.ts';
import { describeNote, type Generated } from '../../src/generate/resources/output.ts';
import { isGated } from '../../src/link/gates.ts';
import { Catalog } from '../../src/model/catalog.ts';
import { DEFAULT_INSTANCE_LABELS } from '../../src/model/keys.ts';
import { defineKind } from '../../src/model/kind.ts';
import type { KubeObject } from '../../src/model/object.ts';
import { setsOf, type Policy } from '../../src/policy/policy.ts';

interface AdmissionSpec {
  readonly matchConditions: readonly { name: string; expression: string }[];
}

const SHARED = { ...needsProtection(DEFAULT_INSTANCE_LABELS), ...OPENSHIFT_CONDITIONS };

function complete({ objects, notes }: Generated): readonly KubeObject[] {
  const lacking = notes.filter(({ incomplete }) => incomplete).map(describeNote);
  if (lacking.length > 0) throw new Error(`${lacking.join('\n')}\nAdd the kind to data/kinds.json.`);
  return objects;
}

function withStandIns(categories: readonly string[]): Catalog {
  const standIns = categories.flatMap((category) =>
    Object.entries({ Namespaced: true, Cluster: false }).map(([kind, namespaced]) => {
      const group = `category:${category}`;
      return defineKind({ group, version: 'v1', kind, plural: 'any', namespaced, categories: [category] });
    }),
  );
  return new Catalog([...KNOWN_KINDS.kinds, ...standIns]);
}

/** A condition that every policy shares is given by its name alone. */
function withoutShared(spec: AdmissionSpec): object {
  const matchConditions = spec.matchConditions.map(({ name, expression }) => {
    if (expression.includes("'category:")) throw new Error(`The chart cannot fill a category into ${expression}`);
    return SHARED[name] === expression ? { name } : { name, expression };
  });
  return { ...spec, matchConditions };
}

export function chartEntry(policy: Policy): object {
  const categories = [...new Set(setsOf(policy).flatMap(({ spec }) => spec.categories ?? []))];
  const catalog = withStandIns(categories);
  const roles = complete(generateRbac([policy], catalog, { openshift: true, namespaces: ['any'] }));
  const rulesOf = (kind: string): unknown => roles.find((role) => role.kind === kind && role.rules)?.rules ?? [];
  const admission = complete(generateAdmission([policy], catalog, { apiVersion: 'v1', openshift: true }))
    .filter(({ kind }) => kind === 'MutatingAdmissionPolicy')
    .map(({ metadata, spec }) => [metadata.name, withoutShared(spec as AdmissionSpec)]);
  return {
    name: policy.name,
    spec: policy.document.spec,
    gated: policy.rules.some(isGated),
    categories,
    rules: { Namespaced: rulesOf('Role'), Cluster: rulesOf('ClusterRole') },
    aggregationRule: generateRbac([policy], KNOWN_KINDS).objects.find((role) => role.aggregationRule)?.aggregationRule,
    admission: Object.fromEntries(admission) as object,
  };
}

/** What the admission objects of all policies have in common. */
export function sharedAdmission(policies: readonly Policy[]): object {
  const [, binding] = generateAdmission(policies, KNOWN_KINDS, { apiVersion: 'v1' }).objects;
  return {
    conditions: { fixed: FIXED_CONDITIONS, readingLabels: LABEL_CONDITIONS, openshift: OPENSHIFT_CONDITIONS },
    binding: { ...(binding?.spec as object), policyName: undefined },
  };
}
