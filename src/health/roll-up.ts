/** Computes a parent's health from the health of its children. */
import { nameOf, objectOf, type CachedObject } from '../model/cached-object.ts';
import { messageOf } from '../model/errors.ts';
import type { Expression } from '../policy/cel/cel.ts';
import type { Rule } from '../policy/policy.ts';
import { HEALTHY, progressing } from './builtin/reader.ts';
import { healthOf, type Health } from './builtin/builtin.ts';
import { worstOf, type ChildCount } from './parts.ts';

/** The health of one child, and the rule under which it counts for its parent. */
export interface ChildHealth extends Health {
  readonly rule: Rule;
  readonly child: CachedObject;
  /** The `degraded` expression failed, so the child may be worse than it looks. */
  readonly unsure?: boolean;
}

/** Undefined if the expression throws. A field that is not there, such as a status not yet written, gives false. */
function isTrue(expression: Expression | undefined, child: CachedObject): boolean | undefined {
  try {
    return expression?.evaluate(objectOf(child)) === true;
  } catch (error) {
    return messageOf(error).includes('No such key') ? false : undefined;
  }
}

function assess(child: CachedObject, { rollUp, spec }: Rule): Omit<ChildHealth, 'rule' | 'child'> {
  if (child.unreadable !== undefined) return { ...progressing(child.unreadable), unsure: true };
  const degraded = isTrue(rollUp?.degraded, child);
  if (degraded) return { status: 'Degraded', message: '' };
  if (degraded === undefined) return { ...progressing('the degraded expression fails on it'), unsure: true };
  if (child.deleting) return progressing('it is being deleted');
  if (rollUp?.healthy) return isTrue(rollUp.healthy, child) ? HEALTHY : progressing('');
  return healthOf(child.kind.id, objectOf(child), spec.health?.longRunning === true);
}

export function childHealthOf(child: CachedObject, rule: Rule): ChildHealth {
  return { ...assess(child, rule), rule, child };
}

/** Names the first of the worst children by name, and gives no count, because each new message costs a write. */
export function worstChild(children: readonly ChildHealth[]): Health {
  const { status } = worstOf(children);
  if (status === 'Healthy') return HEALTHY;
  const worst = children.filter((one) => one.status === status);
  const { child, message } = worst.reduce((first, one) => (nameOf(one.child) < nameOf(first.child) ? one : first));
  return { status, message: `${nameOf(child)} is ${status}${message && `: ${message}`}`.slice(0, 512) };
}

/** Progressing if a rule has fewer children than its `minChildren`. */
export function shortage(rules: readonly Rule[], children: readonly ChildHealth[]): Health | undefined {
  const short = rules.find(
    (rule) => children.filter((one) => one.rule === rule).length < (rule.rollUp?.minChildren ?? 0),
  );
  const kinds = (short?.children.spec.kinds ?? short?.children.spec.categories)?.join(', ');
  return short && progressing(`Waiting for at least ${short.rollUp?.minChildren} of ${kinds}`);
}

/** Counting stops at `minChildren`, so that further children cost no write of the parent. */
export function countChildren(rule: Rule, children: readonly ChildHealth[]): ChildCount {
  const needed = rule.rollUp?.minChildren ?? 0;
  const own = children.filter((one) => one.rule === rule);
  const namespaced = own.filter(({ child }) => child.namespace).length;
  const clusterScoped = Math.min(own.length - namespaced, needed);
  return { rule: rule.name, needed, namespaced: Math.min(namespaced, needed), clusterScoped };
}
