/** A parent's health, from that of its children. */
import { nameOf, objectOf, type Entry } from '../model/entry.ts';
import type { Expression } from '../policy/cel.ts';
import type { Rule } from '../policy/policy.ts';
import { healthOf, type Health } from './builtin.ts';

/** One child's part in its parent's health. */
export interface Share extends Health {
  readonly rule: Rule;
  readonly child: Entry;
}

const HEALTHY: Health = { status: 'Healthy', message: '' };

/** An expression about a status that is not there yet throws. That is no sign of health, nor of failure. */
function isTrue(expression: Expression | undefined, child: Entry): boolean {
  try {
    return expression?.evaluate(objectOf(child)) === true;
  } catch {
    return false;
  }
}

function childHealth(child: Entry, { rollUp, spec }: Rule): Health {
  if (isTrue(rollUp?.degraded, child)) return { status: 'Degraded', message: '' };
  if (child.deleting) return { status: 'Progressing', message: 'it is being deleted' };
  if (rollUp?.healthy) return isTrue(rollUp.healthy, child) ? HEALTHY : { status: 'Progressing', message: '' };
  return healthOf(child.kind.id, objectOf(child), spec.health?.longRunning === true);
}

export function shareOf(child: Entry, rule: Rule): Share {
  return { ...childHealth(child, rule), rule, child };
}

/** Always the same child for the same faults, and no count: a new message costs a write of the parent. */
function blame(shares: readonly Share[], status: Health['status']): Health | undefined {
  const atFault = shares.filter((share) => share.status === status);
  if (atFault.length === 0) return undefined;
  const { child, message } = atFault.reduce((first, share) =>
    nameOf(share.child) < nameOf(first.child) ? share : first,
  );
  return { status, message: `${nameOf(child)} is ${status}${message && `: ${message}`}`.slice(0, 512) };
}

export function rollUp(rules: readonly Rule[], shares: readonly Share[]): Health {
  const counted = shares.filter(({ rule }) => rules.includes(rule));
  const short = rules.find(
    (rule) => counted.filter((share) => share.rule === rule).length < (rule.rollUp?.minChildren ?? 0),
  );
  const kinds = (short?.children.spec.kinds ?? short?.children.spec.categories)?.join(', ');
  const tooFew: Health | undefined = short && {
    status: 'Progressing',
    message: `Waiting for at least ${short.rollUp?.minChildren} of ${kinds}`,
  };
  return blame(counted, 'Degraded') ?? tooFew ?? blame(counted, 'Progressing') ?? HEALTHY;
}
