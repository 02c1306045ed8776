import { Command } from 'commander';
import { explainObject, type Explanation } from '../../commands/plan/explain.ts';
import { parseObjectArguments } from '../../read/find-object.ts';
import { childrenIn } from '../../commands/plan/plan.ts';
import { OBJECT_ARGUMENT, POLICY_ARGUMENT } from '../options.ts';
import { explanationData, explanationLines } from '../render/explain.ts';
import { outputFlag, print, printOneOrList, warn } from '../render/output.ts';
import { withArgoCdFlags, withSource, withSourceFlags, type SourceFlags } from '../source.ts';
import { outagesOf } from '../../commands/plan/unwritten.ts';

async function explain(first: string, rest: string[], flags: SourceFlags): Promise<void> {
  const subjects = parseObjectArguments(first, rest);
  const { explanations, scope } = await withSource(subjects[0].paths, flags, async (reader, scope) => {
    const [outages, explanations] = [await outagesOf(reader), [] as Explanation[]];
    for (const subject of subjects) explanations.push(await explainObject(subject, reader, scope, outages));
    return { explanations, scope };
  });
  if (flags.output === 'text') print(explanations.flatMap((one) => ['', ...explanationLines(one)]).slice(1));
  else printOneOrList(explanations.map(explanationData), flags.output);
  const notes = explanations.flatMap(({ all, planned, notes }) => [
    ...notes,
    ...scope.notesOn(childrenIn(all).filter(({ uid }) => uid === planned.decision.child.uid)),
  ]);
  new Set(notes).forEach((note) => warn(note));
}

export function explainCommand(): Command {
  const start = new Command('explain')
    .description('Say why an object is linked or not, and what Argo CD will do with it.')
    .argument('<object>', `${OBJECT_ARGUMENT}; or KIND NAMESPACE/NAME; or several`)
    .argument('[policy...]', POLICY_ARGUMENT);
  return withArgoCdFlags(withSourceFlags(start, "the object's namespace (default: the context's)"))
    .addOption(outputFlag())
    .addHelpText('after', '\nExample:\n  kinship explain pvc/pgdata-orders-0 -n shop')
    .action(explain);
}
