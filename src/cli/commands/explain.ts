import { Command } from 'commander';
import { explainObject } from '../../plan/explain.ts';
import { parseObjectArgument } from '../../plan/find-object.ts';
import { OBJECT_ARGUMENT, POLICY_ARGUMENT } from '../options.ts';
import { explanationData, explanationLines } from '../render/explain.ts';
import { outputFlag, print, printData, warn } from '../render/output.ts';
import { withSource, withSourceFlags, type SourceFlags } from '../source.ts';

async function explain(first: string, rest: string[], flags: SourceFlags): Promise<void> {
  const subject = parseObjectArgument(first, rest);
  const explanation = await withSource(subject.paths, flags, (source) => explainObject(subject, source, flags));
  if (flags.output === 'text') print(explanationLines(explanation));
  else printData(explanationData(explanation), flags.output);
  explanation.all.notes.forEach(warn);
}

export function explainCommand(): Command {
  const start = new Command('explain')
    .description('Walk through the rules and matchers for one object, and say what Argo CD will do with it.')
    .argument('<object>', OBJECT_ARGUMENT)
    .argument('[policy...]', POLICY_ARGUMENT);
  return withSourceFlags(start, "the object's namespace (default: the context's)")
    .addOption(outputFlag())
    .addHelpText('after', '\nExample:\n  kinship explain pvc/pgdata-orders-0 -n shop')
    .action(explain);
}
