/** Judges, child by child, whether a policy already deals with it, or leaves it alone on purpose. */
import type { PolicyResult } from '../link/context.ts';
import { hasKind, meetsWhere } from '../match/membership.ts';
import { satisfies } from '../policy/selector.ts';
import { isAtRisk } from './infer-parents.ts';
import type { InspectedObject } from './inspected-object.ts';
import { isHandMade, type Trace } from './traces.ts';

/** The result of the installed or shipped policy that links the child and keeps it safe, or that protects it. */
export function coveringResult({ entry, inventory }: InspectedObject): PolicyResult | undefined {
  const wasAtRisk = isAtRisk(entry, inventory);
  return inventory
    .resultsFor(entry)
    .find(({ link, parent, desired }) =>
      wasAtRisk ? !isAtRisk(entry, inventory, desired) : link !== 'None' && parent !== undefined,
    );
}

/** A rule of the operator's policy that is about such objects, and still passes this one by, knows of a danger. */
export function whyWithheld({ entry, operatorRules, inventory }: InspectedObject): string | undefined {
  const { cache } = inventory.snapshot;
  const about = operatorRules.filter(
    ({ link, children }) =>
      link !== 'None' && hasKind(children, entry.kind.id, cache) && satisfies(entry.labels, children.selector),
  );
  const off = about.find((rule) => cache.holds(rule) !== true && meetsWhere(rule.children, entry) === true);
  if (off) return `rule ${off.name} of policy ${off.policy} is off for this version or configuration of the operator`;
  // Without a selector, `where` is how a rule finds its children rather than how it makes an exception.
  const excepting = about.find(({ children }) => children.selector.length > 0 && meetsWhere(children, entry) === false);
  return excepting && `rule ${excepting.name} of policy ${excepting.policy} makes an exception for such objects`;
}

/** Controllers run Helm too, so what Helm has written may be an operator's child. */
export function isMadeByPerson(trace: Trace): boolean {
  return isHandMade(trace) && !trace.writers.includes('helm');
}

/** The result of the installed or shipped policy that rolls the child's health up. */
export function rollingResult({
  entry,
  inventory,
}: Pick<InspectedObject, 'entry' | 'inventory'>): PolicyResult | undefined {
  return inventory.resultsFor(entry).find(({ rule, parent }) => rule.rollUp && parent);
}

/** Names a shipped policy together with the command that prints it. */
export function shippedPolicy(name: string): string {
  return `the shipped policy ${name} (\`kinship policies ${name}\`)`;
}
