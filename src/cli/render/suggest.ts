/** A suggestion as YAML, with the evidence for each rule as a comment. */
import { isNode, isSeq, type Document } from 'yaml';
import { isData } from '../../inventory/kinds.ts';
import { nameOf, type CachedObject } from '../../model/cached-object.ts';
import { groupBy } from '../../model/group-by.ts';
import { counted, harmless } from '../../model/text.ts';
import { matcherType } from '../../suggest/draft.ts';
import type { InferredParent } from '../../suggest/inferred-parent.ts';
import type { SuggestedRule, Suggestion } from '../../suggest/suggest.ts';
import { yamlDocument } from './output.ts';

const EXAMPLES = 3;

function whyLink({ draft, evidence }: SuggestedRule): string {
  if (draft.link === 'Owner') return 'Owner draws them under the parent, and they are kept when it goes.';
  if (evidence.some(({ child }) => isData(child.kind) || child.kind.id === 'Secret'))
    return 'Tracking, because data must survive a restore.';
  return 'Tracking, because an Owner link is not possible here.';
}

function caveats({ draft, results }: SuggestedRule): string[] {
  const count = (reason: string, text: string): string[] => {
    const { length } = results.filter((result) => result.reason === reason);
    return length > 0 ? [`${counted(length, 'object')} ${text}`] : [];
  };
  return [
    ...count('LabelTracking', 'can be shown only once Argo CD tracks by annotation.'),
    ...count('ParentNotTracked', 'will be linked only once the parent is in an Application.'),
    ...count('NoParent', 'with a parent that does not exist will be protected if exposed, and not linked.'),
    ...(matcherType(draft.match[0]) === 'event' ? ['Events expire: Kinship must run when a child is made.'] : []),
  ];
}

function evidenceFor(rule: SuggestedRule, inferred: ReadonlyMap<CachedObject, InferredParent>): string[] {
  const { evidence } = rule;
  const parents = new Set(evidence.map(({ parent }) => parent));
  const allEvidence = evidence.flatMap(({ child }) => inferred.get(child)?.evidence ?? []);
  const further = [...groupBy(allEvidence, ({ description }) => description)]
    .filter(([description, { length }]) => length >= evidence.length && description !== evidence[0]?.description)
    .map(([description]) => description);
  const operators = new Set(evidence.flatMap(({ child }) => inferred.get(child)?.operator ?? []));
  return [
    `Evidence, on ${counted(evidence.length, 'child', 'children')} of ${counted(parents.size, 'parent')}: ${evidence[0]?.description}.`,
    ...evidence.slice(0, EXAMPLES).map(({ child, parent }) => `  ${nameOf(child)} -> ${nameOf(parent)}`),
    ...further.slice(0, EXAMPLES).map((description) => `Also, ${description}.`),
    ...(operators.size > 0 ? [`Written by ${[...operators].join(', ')}, which looks like the parent's operator.`] : []),
    whyLink(rule),
    ...caveats(rule),
  ];
}

export function documentWithEvidence(
  { document, rules }: Suggestion,
  inferred: ReadonlyMap<CachedObject, InferredParent>,
): Document {
  const yaml = yamlDocument(document);
  const list = yaml.getIn(['spec', 'rules']);
  rules.forEach((rule, i) => {
    const node = isSeq(list) ? list.items[i] : undefined;
    if (!isNode(node)) return;
    node.commentBefore = evidenceFor(rule, inferred)
      .map((line) => ` ${harmless(line)}`)
      .join('\n');
    node.spaceBefore = i > 0;
  });
  return yaml;
}
