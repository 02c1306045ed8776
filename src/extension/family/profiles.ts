/**
 * The shipped DeletionProfiles as the script carries them. The build compiles them, and leaves out their CEL, for whose
 * library the script has no room. An expression then fails when it is evaluated, which the model takes as unknown.
 */
import { isRecord, valuesAt } from '../../model/object.ts';
import type { Expression, Formula } from '../../policy/cel/cel.ts';
import type { Profile } from '../../policy/profile/profile.ts';
import { compileTemplate } from '../../policy/template.ts';

/** All that is left of an expression. A condition on annotations alone is false for an object with none of `needs`. */
interface PackedExpression {
  readonly needs: readonly string[] | null;
}

/** Some profiles are about the few Secrets or ConfigMaps with an operator's annotation. This rules the others out. */
function packExpression(expression: Partial<Expression>): PackedExpression {
  const { reads = [[]] } = expression;
  const needs = reads.flatMap(
    ([first, second, key]) => (first === 'metadata' && second === 'annotations' && key) || [],
  );
  try {
    const isRuledOut =
      needs.length === reads.length && expression.evaluate?.({ metadata: { annotations: {} } }) === false;
    return { needs: isRuledOut ? needs : null };
  } catch {
    return { needs: null };
  }
}

function unpackExpression({ needs }: PackedExpression): Expression & Formula {
  return {
    source: '',
    reads: [],
    readsOf: () => [],
    evaluate(object: object) {
      if (needs?.every((key) => valuesAt(object, ['metadata', 'annotations', key]).length === 0)) return false;
      throw new Error('the page cannot evaluate it');
    },
  };
}

/** Only expressions, and the planning of reads, use these. */
const UNUSED = ['lookups', 'reads'];
/** In a rule's `spec`, these are the sources of what was compiled. */
const SOURCES = ['children', 'match', 'when', 'everyInstanceOf', 'requires', 'unless'];

export function packProfiles(profiles: readonly Profile[]): string {
  const trimmed = profiles.map(({ name, parent, rules }) => ({
    name,
    parent,
    lookups: [],
    rules: rules.map((rule) => ({
      ...rule,
      spec: Object.fromEntries(Object.entries(rule.spec).filter(([field]) => !SOURCES.includes(field))),
    })),
  }));
  return JSON.stringify(trimmed, (field, value: unknown) => {
    if (Array.isArray(value) && UNUSED.includes(field)) return [];
    if (field === 'where' && typeof value === 'string') return '?';
    if (!isRecord(value)) return value;
    if ('evaluate' in value) return packExpression(value);
    return 'read' in value ? { template: value.source } : value;
  });
}

export function unpackProfiles(packed: string): Profile[] {
  return JSON.parse(packed, (_, value: unknown) => {
    if (!isRecord(value)) return value;
    if ('needs' in value) return unpackExpression(value as unknown as PackedExpression);
    return typeof value.template === 'string' ? compileTemplate(value.template) : value;
  }) as Profile[];
}
