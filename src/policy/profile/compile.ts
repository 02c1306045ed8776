/** Checks what the schema of a DeletionProfile cannot, and works out what the profile reads. */
import { NAMESPACE } from '../../model/kind.ts';
import type { FieldPath } from '../../model/object.ts';
import { compileFormula, type Formula } from '../cel/cel.ts';
import { childReads, compileMatcher, compileSet, parentReads, PolicyField } from '../compile.ts';
import type { Problem } from '../policy.ts';
import type { Profile, ProfileRule } from './profile.ts';
import type { ProfileDocument, ProfileRuleSpec } from './schema.ts';

function readsOf(formulas: readonly (Formula | undefined)[], variable: string): FieldPath[] {
  return formulas.flatMap((formula) => formula?.readsOf(variable) ?? []);
}

/** Refuses a formula that reads a lookup other than these. */
function formulaAt(
  place: PolicyField,
  lookups: readonly string[],
  ...[source, result, variables]: [string | undefined, Parameters<typeof compileFormula>[1], string[]]
): Formula | undefined {
  const formula = place.attempt(source, (text) => compileFormula(text, result, variables));
  const unknown = readsOf([formula], 'lookups').find(([name]) => name === undefined || !lookups.includes(name));
  if (unknown)
    place.refuse(
      unknown[0]
        ? `reads lookups.${unknown[0]}, and no earlier lookup has that name`
        : 'must name each lookup, as in lookups.NAME',
    );
  return formula;
}

function compileRule(spec: ProfileRuleSpec, lookups: readonly string[], place: PolicyField): ProfileRule {
  const variables = ['parent', 'namespaceObject', 'lookups'];
  if (spec.outside === undefined) variables.push('child');
  if (spec.trigger === 'Edit') variables.push('oldParent');
  const when = formulaAt(place.at('when'), lookups, spec.when, 'condition', variables);
  const matchers = (spec.match ?? []).flatMap((matcher, i) => compileMatcher(matcher, place.at('match', i)) ?? []);
  const reads = [...matchers.flatMap(childReads), ...readsOf([when], 'child')];
  if (spec.everyInstanceOf && readsOf([when], 'child').length > 0)
    place.at('when').refuse('reads child, which needs children');
  if (spec.children && when && !spec.match?.length && readsOf([when], 'child').length === 0)
    place.at('when').refuse('must read child, because the rule has no match');
  return {
    name: spec.name,
    spec,
    children: spec.children && compileSet(spec.children, place.at('children'), reads),
    matchers,
    everyInstanceOf: formulaAt(place.at('everyInstanceOf'), [], spec.everyInstanceOf, 'references', ['parent']),
    when,
    requires: spec.requires && compileSet(spec.requires, place.at('requires')),
    unless: spec.unless && compileSet(spec.unless, place.at('unless')),
  };
}

export function compileProfile(document: ProfileDocument): { profile?: Profile; problems: Problem[] } {
  const problems: Problem[] = [];
  const place = new PolicyField(problems, ['spec']);
  const { metadata, spec } = document;
  const { lookups: specs = [] } = spec;
  const names = specs.map(({ name }) => name);
  const rules = spec.rules.map((rule, i) => compileRule(rule, names, place.at('rules', i)));
  const references = specs.map(({ reference }, i) =>
    formulaAt(place.at('lookups', i, 'reference'), names.slice(0, i), reference, 'reference', ['parent', 'lookups']),
  );
  place.at('rules').refuseRepeatedNames(rules, 'rule');
  place.at('lookups').refuseRepeatedNames(specs, 'lookup');

  const formulas = [...references, ...rules.flatMap(({ when, everyInstanceOf }) => [when, everyInstanceOf])];
  const lookups = specs.map(({ name, from }, i) => {
    const reads = readsOf(formulas, 'lookups').flatMap(([first, ...path]) => (first === name ? [path] : []));
    return { name, from: compileSet(from, place.at('lookups', i, 'from'), reads), reference: references[i] };
  });
  const parent = compileSet(spec.parent, place.at('parent'), [
    ...readsOf(formulas, 'parent'),
    ...readsOf(formulas, 'oldParent'),
    ...rules.flatMap(({ matchers }) => matchers.flatMap(parentReads)),
  ]);
  const ofNamespace = readsOf(formulas, 'namespaceObject');
  const readsNamespace =
    ofNamespace.length > 0 ||
    [parent, ...rules.map(({ children }) => children)].some((set) => set?.namespaceSelector.length);
  const namespace = readsNamespace ? compileSet({ kinds: [NAMESPACE.id] }, place, ofNamespace) : undefined;
  const profile = { name: metadata.name, document, parent, lookups, rules, namespace };
  return { profile: problems.length > 0 ? undefined : profile, problems };
}
