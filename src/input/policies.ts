/** Policies from files, with every problem at its place. */
import { isNode, LineCounter, parseAllDocuments } from 'yaml';
import { UsageError } from '../model/errors.ts';
import { POLICY } from '../model/kind.ts';
import { isRecord } from '../model/object.ts';
import { compilePolicy } from '../policy/compile.ts';
import { describeProblem, type Policy } from '../policy/policy.ts';
import { fileName, filesIn, textOf } from './files.ts';

/** Reads files, folders and `-`. Throws a UsageError that lists every problem, or says that there is no policy. */
export async function readPolicies(paths: readonly string[]): Promise<Policy[]> {
  const policies: Policy[] = [];
  const errors: string[] = [];
  for (const path of filesIn(paths)) {
    let text = '';
    for await (const piece of textOf(path)) text += piece;
    const lineCounter = new LineCounter();
    const report = (offset: number, message: string): void => {
      const { line, col } = lineCounter.linePos(offset);
      errors.push(`${fileName(path)}:${line}:${col}: ${message}`);
    };
    for (const document of parseAllDocuments(text, { lineCounter, merge: true, prettyErrors: false })) {
      document.errors.forEach(({ pos, message }) => report(pos[0], message));
      const value: unknown = document.errors.length === 0 && document.toJS();
      if (!isRecord(value) || value.kind !== POLICY.kind) continue;
      const { policy, problems = [] } = compilePolicy(value);
      if (policy) policies.push(policy);
      for (const problem of problems) {
        const node = document.getIn(problem.path, true);
        report((isNode(node) ? node : document.contents)?.range?.[0] ?? 0, describeProblem(problem));
      }
    }
  }
  if (errors.length > 0) throw new UsageError(errors.join('\n'));
  if (policies.length === 0) throw new UsageError(`no LinkagePolicy in ${paths.map(fileName).join(', ')}`);
  return policies;
}
