/** A drafted DeletionProfile as YAML, with what to check about each rule as a comment. */
import { isNode, type Document } from 'yaml';
import type { DraftedRule, ProfileDraft } from '../../commands/suggest/draft-profiles.ts';
import { nameOf } from '../../model/cached-object.ts';
import { counted, harmless, listed } from '../../model/text.ts';
import { yamlDocument } from './output.ts';

const EXAMPLES = 3;
const MOST_UNMATCHED = 20;

function commentOn({ spec, ties, finalizers }: DraftedRule): string[] {
  if (finalizers)
    return [
      `Check what the operator does for ${listed(finalizers)}.`,
      'Name here what it destroys outside the cluster. If that is nothing, remove the rule.',
    ];
  const shown = spec.match ? EXAMPLES : MOST_UNMATCHED;
  const examples = [
    ...ties.slice(0, shown).map(({ child, parent }) => `  ${nameOf(child)} -> ${nameOf(parent)}`),
    ...(ties.length > shown ? ['  …'] : []),
  ];
  const objects = counted(ties.length, 'object');
  return spec.match
    ? [
        `Evidence, on ${objects}: ${ties[0]?.description}.`,
        ...examples,
        'Check whether the operator deletes these. If it never does, remove the rule. If a setting decides, add `when`.',
      ]
    : [
        `No rule above finds ${objects} that may go with a parent:`,
        ...examples,
        'Write a rule for those that the operator deletes, and then remove this one.',
      ];
}

export function profileWithChecks({ document, rules }: ProfileDraft): Document {
  const yaml = yamlDocument(document);
  rules.forEach((rule, i) => {
    const node = yaml.getIn(['spec', 'rules', i], true);
    if (!isNode(node)) return;
    node.commentBefore = commentOn(rule)
      .map((line) => ` ${harmless(line)}`)
      .join('\n');
    node.spaceBefore = i > 0;
  });
  return yaml;
}
