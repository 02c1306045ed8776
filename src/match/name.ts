import type { CachedObject } from '../model/cached-object.ts';
import type { Kind } from '../model/kind.ts';
import type { MatcherOf } from '../policy/policy.ts';
import type { TemplateMatch } from '../policy/template.ts';
import { choose, chooseClaimant } from './membership.ts';
import type { MatchResult, MatchInput } from './result.ts';

/** The namespace in which to look for the parent: `*` for all, or undefined if the rule may not reach it. */
function namespaceFor(kind: Kind, { namespace }: TemplateMatch, { child, rule }: MatchInput): string | undefined {
  if (namespace === undefined) return kind.namespaced ? child.namespace || '*' : '';
  if (!kind.namespaced) return namespace === child.namespace ? '' : undefined;
  return namespace === child.namespace || !child.namespace || rule.spec.crossNamespace ? namespace : undefined;
}

/** Looks up each name that the child's could have been made from, so the cost does not grow with the number of parents. */
export function matchName({ templates }: MatcherOf<'name'>, input: MatchInput): MatchResult | undefined {
  const { child, parents, view } = input;
  const parses: TemplateMatch[] = [];
  for (const template of templates) {
    const more = template.read(child.name);
    if (!more)
      return { type: 'refused', reason: 'Ambiguous', message: `"${template.source}" fits the name in too many ways` };
    parses.push(...more);
  }
  if (parses.length === 0) return undefined;

  const { kinds, unknown: kindsUnknown } = view.kindsOf(parents);
  if (kindsUnknown) return { type: 'unknown', unknown: kindsUnknown };
  const candidates: CachedObject[] = [];
  const pointedAt = new Set<CachedObject>();
  for (const parse of parses) {
    for (const kind of kinds) {
      const namespace = namespaceFor(kind, parse, input);
      if (namespace === undefined) continue;
      const unknown = view.whyUnknown(kind.id, namespace === '*' ? undefined : namespace);
      // A name can be split in many ways, and most give namespaces that do not exist.
      if (unknown?.outOfScope) continue;
      if (unknown) return { type: 'unknown', unknown };
      const found =
        namespace === '*'
          ? view.named(kind.id, parse.parent)
          : [view.get(kind.id, namespace, parse.parent) ?? []].flat();
      candidates.push(...found.filter(({ uid }) => uid !== child.uid));
      if (parse.namespace !== undefined) found.forEach((parent) => pointedAt.add(parent));
    }
  }
  return candidates.some((parent) => pointedAt.has(parent))
    ? choose(candidates, input)
    : chooseClaimant(candidates, input);
}
