/** Checks what the schema cannot (CEL, patterns, templates, paths), and works out what a policy reads. */
import { messageOf } from '../model/errors.ts';
import { LAST_APPLIED, TRACKING_ID } from '../model/keys.ts';
import type { FieldPath } from '../model/object.ts';
import { compileExpression, type Expression } from './cel/cel.ts';
import { parsePath } from './path.ts';
import { compileEventPattern } from './pattern.ts';
import type { Matcher, ObjectSet, Policy, Problem, Rule } from './policy.ts';
import type { MatcherSpec } from './schema/matchers.ts';
import type { ObjectSetSpec } from './schema/sets.ts';
import { policySchema, type PolicyDocument, type RuleSpec } from './schema/schema.ts';
import { requirementsOf } from './selector.ts';
import { compileTemplate } from './template.ts';

export type Compiled =
  | { readonly policy: Policy; readonly problems?: undefined }
  | { readonly policy?: undefined; readonly problems: Problem[] };

/** A field of the policy. Its problems are collected instead of thrown, so that one run reports them all. */
export class PolicyField {
  constructor(
    private readonly problems: Problem[],
    private readonly path: Problem['path'],
  ) {}

  at(...steps: Problem['path']): PolicyField {
    return new PolicyField(this.problems, [...this.path, ...steps]);
  }

  refuse(message: string): undefined {
    this.problems.push({ path: this.path, message });
  }

  attempt<T>(source: string | undefined, compile: (source: string) => T): T | undefined {
    try {
      return source === undefined ? undefined : compile(source);
    } catch (error) {
      return this.refuse(messageOf(error));
    }
  }

  refuseRepeatedNames(items: readonly { readonly name: string }[], what: string): void {
    items.forEach(({ name }, i) => {
      if (items.findIndex((item) => item.name === name) < i)
        this.at(i, 'name').refuse(`"${name}" is the name of an earlier ${what}`);
    });
  }

  condition(source: string | undefined): Expression | undefined {
    return this.attempt(source, (text) => compileExpression(text, 'condition'));
  }
}

export function compileMatcher(spec: MatcherSpec, place: PolicyField): Matcher | undefined {
  if (spec.label) return { type: 'label', ...spec.label };
  if (spec.annotation) return { type: 'annotation', ...spec.annotation };
  if (spec.trackingId) return { type: 'trackingId' };
  if (spec.owner) return { type: 'owner' };
  if (spec.name) {
    const templates = spec.name.templates.flatMap(
      (text, i) => place.at('name', 'templates', i).attempt(text, compileTemplate) ?? [],
    );
    return { type: 'name', templates };
  }
  if (spec.claimRef) {
    const path = place.at('claimRef', 'path').attempt(spec.claimRef.path ?? 'spec.claimRef', parsePath);
    return path && { type: 'claimRef', path };
  }
  if (spec.parentField) {
    const { path, expression } = spec.parentField;
    const field =
      place.at('parentField', 'path').attempt(path, parsePath) ??
      place.at('parentField', 'expression').attempt(expression, (text) => compileExpression(text, 'references'));
    return field && { type: 'parentField', field };
  }
  if (spec.event) {
    const pattern = place.at('event', 'pattern').attempt(spec.event.pattern, compileEventPattern);
    return pattern && { type: 'event', reason: spec.event.reason, pattern };
  }
  const expression = place.at('expression').attempt(spec.expression, (text) => compileExpression(text, 'reference'));
  return expression && { type: 'expression', expression };
}

export function childReads(matcher: Matcher): readonly FieldPath[] {
  switch (matcher.type) {
    case 'annotation':
      return [matcher.key, matcher.namespaceKey, matcher.kindKey].flatMap((key) =>
        key ? [['metadata', 'annotations', key]] : [],
      );
    case 'trackingId':
      return [['metadata', 'annotations', TRACKING_ID]];
    case 'claimRef':
      return [matcher.path];
    case 'expression':
      return matcher.expression.reads;
    default:
      return [];
  }
}

export function parentReads(matcher: Matcher): readonly FieldPath[] {
  if (matcher.type !== 'parentField') return [];
  return 'reads' in matcher.field ? matcher.field.reads : [matcher.field];
}

export function compileSet(spec: ObjectSetSpec, place: PolicyField, otherReads: readonly FieldPath[] = []): ObjectSet {
  const where = place.at('where').condition(spec.where);
  const reads = [...(where?.reads ?? []), ...otherReads];
  const hasSecrets = spec.kinds?.some((kind) => /^Secret(\.v1)?$/.test(kind));
  if (hasSecrets && reads.some(([field]) => field === 'data' || field === 'stringData'))
    place.refuse("reads a Secret's data, which Kinship never keeps");
  if (reads.some((path) => path[2] === LAST_APPLIED))
    place.refuse(`reads ${LAST_APPLIED}, which can hold a Secret's data and is never kept`);
  const selector = requirementsOf(spec.selector);
  return { spec, selector, namespaceSelector: requirementsOf(spec.namespaceSelector), where, reads };
}

function compileRule(spec: RuleSpec, policy: string, place: PolicyField): Rule {
  const matchers = (spec.match ?? []).flatMap((matcher, i) => compileMatcher(matcher, place.at('match', i)) ?? []);
  const rollUp = spec.health?.rollUp && {
    minChildren: spec.health.rollUp.minChildren ?? 1,
    healthy: place.at('health', 'rollUp', 'healthy').condition(spec.health.rollUp.healthy),
    degraded: place.at('health', 'rollUp', 'degraded').condition(spec.health.rollUp.degraded),
  };
  const reads = [
    ...matchers.flatMap(childReads),
    ...[rollUp?.healthy, rollUp?.degraded].flatMap((test) => test?.reads ?? []),
  ];
  return {
    name: spec.name,
    policy,
    spec,
    link: spec.link,
    deletes: spec.onParentDelete === 'Delete',
    children: compileSet(spec.children, place.at('children'), reads),
    requires: spec.requires && compileSet(spec.requires, place.at('requires')),
    unless: spec.unless && compileSet(spec.unless, place.at('unless')),
    matchers,
    rollUp,
  };
}

export function compileDocument(document: PolicyDocument): Compiled {
  const problems: Problem[] = [];
  const place = new PolicyField(problems, ['spec']);
  const { metadata, spec } = document;
  const rules = spec.rules.map((rule, i) => compileRule(rule, metadata.name, place.at('rules', i)));
  place.at('rules').refuseRepeatedNames(rules, 'rule');
  const reads = rules.flatMap((rule) => rule.matchers.flatMap(parentReads));
  const parent = spec.parent && compileSet(spec.parent, place.at('parent'), reads);
  return problems.length > 0
    ? { problems }
    : { policy: { name: metadata.name, mode: spec.mode, document, parent, rules } };
}

/** Validates and compiles a value that should be a LinkagePolicy. */
export function compilePolicy(input: unknown): Compiled {
  const parsed = policySchema.safeParse(input);
  if (parsed.success) return compileDocument(parsed.data);
  return { problems: parsed.error.issues.map((issue) => ({ path: issuePath(issue), message: issue.message })) };
}

export function issuePath({ path }: { readonly path: readonly PropertyKey[] }): Problem['path'] {
  return path.filter((step) => typeof step !== 'symbol');
}
