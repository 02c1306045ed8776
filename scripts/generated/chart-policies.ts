/** The chart's entries for the shipped policies. Each category is a stand-in API group, which the chart fills in. */
import { FIXED_CONDITIONS, LABEL_CONDITIONS } from '../../src/generate/admission/exposure.ts';
import { generateAdmission, OPENSHIFT_CONDITIONS } from '../../src/generate/admission/admission.ts';
import { KNOWN_KINDS } from '../../src/model/known-kinds.ts';
import { describeNote } from '../../src/generate/resources/output.ts';
import { chartEntry } from '../../src/generate/values/entry.ts';
import { Catalog } from '../../src/model/catalog.ts';
import { defineKind } from '../../src/model/kind.ts';
import { setsOf, type Policy } from '../../src/policy/policy.ts';

function withStandIns(categories: readonly string[]): Catalog {
  const standIns = categories.flatMap((category) =>
    Object.entries({ Namespaced: true, Cluster: false }).map(([kind, namespaced]) => {
      const group = `category:${category}`;
      return defineKind({ group, version: 'v1', kind, plural: 'any', namespaced, categories: [category] });
    }),
  );
  return new Catalog([...KNOWN_KINDS.kinds, ...standIns]);
}

export function shippedEntry(policy: Policy): object {
  const categories = [...new Set(setsOf(policy).flatMap(({ spec }) => spec.categories ?? []))];
  const { entry, notes } = chartEntry(policy, withStandIns(categories));
  const { rules, admission, name, spec, gated } = entry;
  const lacking = notes.filter(({ incomplete }) => incomplete).map(describeNote);
  if (lacking.length > 0) throw new Error(`${lacking.join('\n')}\nAdd the kind to data/kinds.json.`);
  const conditions = Object.values(admission).flatMap(({ matchConditions }) => matchConditions);
  const unfillable = conditions.find(({ expression }) => expression?.includes("'category:"));
  if (unfillable) throw new Error(`The chart cannot fill a category into ${unfillable.expression}`);
  const { aggregationRule } = chartEntry(policy, KNOWN_KINDS).entry;
  return { name, spec, gated, categories, rules, aggregationRule, admission };
}

/** What the admission objects of all policies have in common. */
export function sharedAdmission(policies: readonly Policy[]): object {
  const [, binding] = generateAdmission(policies, KNOWN_KINDS, { apiVersion: 'v1' }).objects;
  return {
    conditions: { fixed: FIXED_CONDITIONS, readingLabels: LABEL_CONDITIONS, openshift: OPENSHIFT_CONDITIONS },
    binding: { ...(binding?.spec as object), policyName: undefined },
  };
}
