/** Turns what data/operators.yaml says of an operator's settings into advice for one child. */
import { isAtRisk } from '../../infer/infer-parents.ts';
import type { IgnoreSetting } from '../../infer/inventory.ts';
import { hasKind, selects } from '../../match/membership.ts';
import { nameOf, objectOf, type CachedObject } from '../../model/cached-object.ts';
import { TRACKING_ID } from '../../model/keys.ts';
import { own, valuesAt } from '../../model/object.ts';
import type { Subject } from './subject.ts';

function whatToAdd({ setting, fields, keys }: IgnoreSetting, configuration: CachedObject): string[] {
  const values = fields.flatMap((field) => valuesAt(objectOf(configuration), field.split('.')));
  const present = values.flatMap((value) => String(value).split(',')).filter(Boolean);
  const missing = keys.filter((key) => !present.includes(key));
  if (missing.length === 0) return [];
  const where = `\`${setting}\` in ${nameOf(configuration)}`;
  return [present.length > 0 ? `Add \`${missing.join()}\` to ${where}.` : `Set ${where} to \`${keys.join()}\`.`];
}

/** How to switch on the rule that would link the child once the operator ignores Kinship's annotations. */
export function adviceToIgnore({ entry, operator, operatorRules, inventory }: Subject): string | undefined {
  const { cache } = inventory.snapshot;
  const ignoring = operator?.ignoring;
  const rule = operatorRules.find(({ name }) => name === ignoring?.rule);
  if (!ignoring || !rule?.unless || cache.conditionsMet(rule) === true) return undefined;
  const { children, unless } = rule;
  if (!hasKind(children, entry.kind.id, cache) || selects(children, entry, cache) !== true) return undefined;
  const steps = cache
    .objectsOf(unless)
    .filter((one) => selects(unless, one, cache) === true)
    .flatMap((one) => whatToAdd(ignoring, one));
  const unseen = `Have \`${ignoring.keys.join()}\` in the operator's \`${ignoring.setting}\`.`;
  return [
    "Kinship can link it once the operator ignores Kinship's annotations.",
    ...(steps.length > 0 ? steps.sort() : [unseen]),
    ignoring.afterwards,
  ].join(' ');
}

/** Names the operator's setting that has copied Argo CD's tracking key from the parent to the child. */
export function adviceOnInheriting({ entry, parent, operator, prediction, inventory }: Subject): string | undefined {
  const { claim, inGit } = prediction;
  if (!operator?.inheriting || !claim || inGit || !isAtRisk(entry, inventory)) return undefined;
  if (claim.label && parent && own(parent.labels, claim.label) !== own(entry.labels, claim.label)) return undefined;
  const [key, setting] = claim.label
    ? [claim.label, operator.inheriting.labels]
    : [TRACKING_ID, operator.inheriting.annotations];
  return `The operator copies ${key} from the parent if \`${setting}\` has that key: take it out there, and then off this object.`;
}
