import { Command } from 'commander';
import { explainObject } from '../../commands/plan/explain.ts';
import { parseObjectArgument } from '../../read/find-object.ts';
import { childrenIn } from '../../commands/plan/plan.ts';
import { OBJECT_ARGUMENT, POLICY_ARGUMENT } from '../options.ts';
import { explanationData, explanationLines } from '../render/explain.ts';
import { outputFlag, print, printData, warn } from '../render/output.ts';
import { withArgoCdFlags, withSource, withSourceFlags, type SourceFlags } from '../source.ts';

async function explain(first: string, rest: string[], flags: SourceFlags): Promise<void> {
  const subject = parseObjectArgument(first, rest);
  const { explanation, scope } = await withSource(subject.paths, flags, async (reader, scope) => ({
    explanation: await explainObject(subject, reader, scope),
    scope,
  }));
  if (flags.output === 'text') print(explanationLines(explanation));
  else printData(explanationData(explanation), flags.output);
  const { uid } = explanation.planned.decision.child;
  const decided = childrenIn(explanation.all).filter((child) => child.uid === uid);
  [...explanation.all.notes, ...scope.notesOn(decided)].forEach(warn);
}

export function explainCommand(): Command {
  const start = new Command('explain')
    .description('Say why one object is linked or not, and what Argo CD will do with it.')
    .argument('<object>', OBJECT_ARGUMENT)
    .argument('[policy...]', POLICY_ARGUMENT);
  return withArgoCdFlags(withSourceFlags(start, "the object's namespace (default: the context's)"))
    .addOption(outputFlag())
    .addHelpText('after', '\nExample:\n  kinship explain pvc/pgdata-orders-0 -n shop')
    .action(explain);
}
