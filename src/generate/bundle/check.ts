/** Compares a committed bundle with a fresh one, ignoring comments, layout and the order of objects and keys. */
import { isDeepStrictEqual } from 'node:util';
import { isRecord, own, type KubeObject } from '../../model/object.ts';
import { describeProblem, type Problem } from '../../policy/policy.ts';

const EXCERPT_LENGTH = 100;

function nameOf({ kind, metadata: { name, namespace } }: KubeObject): string {
  return `${kind}/${name}${namespace ? ` in ${namespace}` : ''}`;
}

/** Shows both values around their first difference, because an expression can be thousands of characters long. */
function describeDifference(found: unknown, wanted: unknown): string {
  const [is = '', should = ''] = [found, wanted].map((value) => JSON.stringify(value));
  let firstDifference = 0;
  while (firstDifference < is.length && is[firstDifference] === should[firstDifference]) firstDifference++;
  const from = firstDifference < EXCERPT_LENGTH / 2 ? 0 : firstDifference - EXCERPT_LENGTH / 4;
  const excerpt = (text: string): string =>
    `${from > 0 ? '…' : ''}${text.slice(from, from + EXCERPT_LENGTH)}${text.length > from + EXCERPT_LENGTH ? '…' : ''}`;
  if (found === undefined) return `is missing, and should be ${excerpt(should)}`;
  return wanted === undefined ? 'should not be there' : `is ${excerpt(is)}, and should be ${excerpt(should)}`;
}

function compare(found: unknown, wanted: unknown, path: Problem['path']): Problem[] {
  if (isRecord(found) && isRecord(wanted)) {
    const keys = new Set([...Object.keys(wanted), ...Object.keys(found)]);
    return [...keys].flatMap((key) => compare(own(found, key), own(wanted, key), [...path, key]));
  }
  if (Array.isArray(found) && Array.isArray(wanted) && [found[0], wanted[0]].some(isRecord)) {
    const longer: unknown[] = found.length > wanted.length ? found : wanted;
    return longer.flatMap((_, i) => compare(found[i], wanted[i], [...path, i]));
  }
  return isDeepStrictEqual(found, wanted) ? [] : [{ path, message: describeDifference(found, wanted) }];
}

/** One line for each difference. */
export function differences(committed: readonly KubeObject[], fresh: readonly KubeObject[]): string[] {
  const wanted = new Map(fresh.map((object) => [nameOf(object), object]));
  const seen = new Set<string>();
  const lines = committed.flatMap((object) => {
    const name = nameOf(object);
    if (seen.has(name)) return `${name} is there twice`;
    seen.add(name);
    if (!wanted.has(name)) return `${name} should not be there`;
    return compare(object, wanted.get(name), []).map((problem) => `${name}: ${describeProblem(problem)}`);
  });
  return [...lines, ...[...wanted.keys()].filter((name) => !seen.has(name)).map((name) => `${name} is missing`)];
}
