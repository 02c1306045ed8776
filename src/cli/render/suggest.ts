/** A suggestion as YAML, with the evidence for each rule as a comment. */
import { isByTracking } from '../../deletion/predictor.ts';
import { isNode, isSeq, type Document } from 'yaml';
import { policiesIn, matcherType, type SuggestedRule, type Suggestion } from '../../commands/suggest/document.ts';
import type { SuggestReport } from '../../commands/suggest/suggest.ts';
import { selectionFor } from '../../generate/admission/rule.ts';
import type { Inventory } from '../../infer/inventory.ts';
import { nameOf } from '../../model/cached-object.ts';
import { groupBy } from '../../model/group-by.ts';
import { counted, harmless, listed } from '../../model/text.ts';
import type { Policy } from '../../policy/policy.ts';
import { yamlDocument } from './output.ts';

const EXAMPLES = 3;
const MOST_UNCERTAIN = 20;
const YIELDS = ' Of two policies that match a child the first by name wins, so this name lets the others go first.';
const PINNED = 'No matcher can follow that evidence, so the rule names the objects, and will find no later child.';
const NO_ADMISSION =
  'They have no label or annotation by which an admission policy could know them, so an automatic sync can prune a new one before Kinship protects it.';

function caveats({ draft, results, evidence }: SuggestedRule): string[] {
  const count = (reason: string, text: string): string[] => {
    const { length } = results.filter((result) => result.reason === reason);
    return length > 0 ? [`${counted(length, 'object')} ${text}`] : [];
  };
  return [
    ...count('LabelTracking', 'can be shown only once Argo CD tracks by annotation.'),
    ...count('ParentNotTracked', 'will be linked only once the parent is in an Application.'),
    ...count('NoParent', 'with a parent that does not exist will be protected if exposed, and not linked.'),
    ...(evidence.some(({ pinned }) => pinned) ? [PINNED] : []),
    ...(matcherType(draft.match?.[0]) === 'event' ? ['Events expire: Kinship must run when a child is made.'] : []),
  ];
}

function evidenceFor({ draft, evidence, children }: SuggestedRule, { inferred }: SuggestReport): string[] {
  const [first] = evidence;
  if (!first && draft.link !== 'Protect') return [];
  if (!first) {
    const heading = `Argo CD would prune or delete ${counted(children.length, 'object')} that no rule can link to a parent.`;
    return [heading, ...children.slice(0, EXAMPLES).map((child) => `  ${nameOf(child)}`)];
  }
  const parents = new Set(evidence.map(({ parent }) => parent));
  const allEvidence = evidence.flatMap(({ child }) => inferred.get(child)?.evidence ?? []);
  const further = [...groupBy(allEvidence, ({ description }) => description)]
    .filter(([description, { length }]) => length >= evidence.length && description !== first.description)
    .map(([description]) => description);
  const operators = new Set(evidence.flatMap(({ child }) => inferred.get(child)?.operator ?? []));
  return [
    `Evidence, on ${counted(evidence.length, 'child', 'children')} of ${counted(parents.size, 'parent')}: ${first.description}.`,
    ...evidence.slice(0, EXAMPLES).map(({ child, parent }) => `  ${nameOf(child)} -> ${nameOf(parent)}`),
    ...further.slice(0, EXAMPLES).map((description) => `Also, ${description}.`),
    ...(operators.size > 0 ? [`Written by ${listed(operators)}, which looks like the parent's operator.`] : []),
  ];
}

function uncertainties({ evidence }: SuggestedRule, { doubts }: SuggestReport): string[] {
  const uncertain = evidence.filter(({ child }) => doubts.has(child));
  return [...groupBy(uncertain, ({ child }) => doubts.get(child))].flatMap(([doubt, links]) => [
    `Uncertain, because ${doubt}. Check ${counted(links.length, 'link')}:`,
    ...links.slice(0, MOST_UNCERTAIN).map(({ child, parent }) => `  ${nameOf(child)} -> ${nameOf(parent)}?`),
    ...(links.length > MOST_UNCERTAIN ? ['  …'] : []),
  ]);
}

/** The uncertain links of every drafted rule, under its policy's name. */
export function doubtLines(report: SuggestReport): string[] {
  return report.suggestions.flatMap(({ name, rules }) =>
    rules.flatMap((rule) => {
      const lines = uncertainties(rule, report);
      return lines.length > 0 ? [`Policy ${name}:`, ...lines.map((line) => `  ${line}`)] : [];
    }),
  );
}

function missedByShipped({ children, draft }: SuggestedRule, { missedBy }: SuggestReport): string[] {
  const names = new Set(children.flatMap((child) => (draft.link !== 'None' && missedBy.get(child)) || []));
  return [...names].map(
    (name) =>
      `The shipped policy ${name} leaves these out, perhaps on purpose: read \`kinship policies ${name}\` first.`,
  );
}

/** Whether a sync prunes the rule's children, and `generate admission` would skip the rule. */
function lacksAdmission(
  { children }: SuggestedRule,
  policy: Policy | undefined,
  index: number,
  { predictor, snapshot }: Inventory,
): boolean {
  const rule = policy?.rules[index];
  if (!rule || !children.some((child) => isByTracking(predictor.of(child).onSync))) return false;
  const { instanceLabels } = snapshot.cache;
  return selectionFor(rule, { policy, instanceLabels, resourcesOf: () => [] }).conditions === undefined;
}

export function documentWithEvidence(suggestion: Suggestion, report: SuggestReport, inventory: Inventory): Document {
  const yaml = yamlDocument(suggestion.document);
  const [name, list] = [yaml.getIn(['metadata', 'name'], true), yaml.getIn(['spec', 'rules'])];
  if (isNode(name) && suggestion.yields) name.comment = YIELDS;
  const [policy] = policiesIn([suggestion]);
  suggestion.rules.forEach((rule, i) => {
    const node = isSeq(list) ? list.items[i] : undefined;
    if (!isNode(node)) return;
    const lines = [
      ...evidenceFor(rule, report),
      ...uncertainties(rule, report),
      ...rule.remarks,
      ...caveats(rule),
      ...missedByShipped(rule, report),
      ...(lacksAdmission(rule, policy, i, inventory) ? [NO_ADMISSION] : []),
    ];
    node.commentBefore = lines.map((line) => ` ${harmless(line)}`).join('\n');
    node.spaceBefore = i > 0;
  });
  return yaml;
}
