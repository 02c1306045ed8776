import { Command } from 'commander';
import { readApplicationTree } from '../../commands/plan/application-tree.ts';
import { readFamily } from '../../commands/plan/family.ts';
import { namesApplication, parseObjectArgument } from '../../read/find-object.ts';
import { childrenIn } from '../../commands/plan/plan.ts';
import { OBJECT_ARGUMENT, POLICY_ARGUMENT } from '../options.ts';
import { outputFlag, print, printData, warn, type Format } from '../render/output.ts';
import { mermaidLines, treeData, treeLines } from '../render/tree.ts';
import { withArgoCdFlags, withSource, withSourceFlags, type SourceFlags } from '../source.ts';

async function tree(first: string, rest: string[], flags: SourceFlags<Format | 'mermaid'>): Promise<void> {
  const subject = parseObjectArgument(first, rest);
  const { family, notes } = await withSource(subject.paths, flags, async (reader, scope) => {
    const read = namesApplication(subject, reader.catalog) ? readApplicationTree : readFamily;
    const report = await read(subject, reader, scope);
    return { ...report, notes: [...report.notes, ...scope.notesOn(childrenIn(report.plan))] };
  });
  if (flags.output === 'text') print(treeLines(family));
  else if (flags.output === 'mermaid') print(mermaidLines(family));
  else printData(treeData(family), flags.output);
  notes.forEach(warn);
}

export function treeCommand(): Command {
  const start = new Command('tree')
    .description("Draw a parent's family or an Application's objects, with each link and reason.")
    .argument('<object>', OBJECT_ARGUMENT)
    .argument('[policy...]', POLICY_ARGUMENT);
  return withArgoCdFlags(withSourceFlags(start, "the parent's namespace (default: the context's)"))
    .addOption(outputFlag(['text', 'mermaid', 'json', 'yaml']))
    .addHelpText(
      'after',
      '\nExamples:\n  kinship tree postgresql/orders -n shop -o mermaid\n  kinship tree application/shop',
    )
    .action(tree);
}
