/** How a committed bundle differs from a fresh one. Comments, layout and the order of objects and keys do not count. */
import { isDeepStrictEqual } from 'node:util';
import { isRecord, own, type KubeObject } from '../../model/object.ts';
import { describeProblem, type Problem } from '../../policy/policy.ts';

const SHOWN = 100;

function nameOf({ kind, metadata: { name, namespace } }: KubeObject): string {
  return `${kind}/${name}${namespace ? ` in ${namespace}` : ''}`;
}

/** Both values, cut down to where they part: an expression can run to thousands of characters. */
function contrast(found: unknown, wanted: unknown): string {
  const [is = '', should = ''] = [found, wanted].map((value) => JSON.stringify(value));
  let parting = 0;
  while (parting < is.length && is[parting] === should[parting]) parting++;
  const from = parting < SHOWN / 2 ? 0 : parting - SHOWN / 4;
  const excerpt = (text: string): string =>
    `${from > 0 ? '…' : ''}${text.slice(from, from + SHOWN)}${text.length > from + SHOWN ? '…' : ''}`;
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
  return isDeepStrictEqual(found, wanted) ? [] : [{ path, message: contrast(found, wanted) }];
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
