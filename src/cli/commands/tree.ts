import { Command } from 'commander';
import { readApplicationTree } from '../../commands/plan/application-tree.ts';
import { readFamily, type FamilyMember } from '../../commands/plan/family.ts';
import { namesApplication, parseObjectArguments } from '../../read/find-object.ts';
import { childrenIn } from '../../commands/plan/plan.ts';
import { OBJECT_ARGUMENT, POLICY_ARGUMENT } from '../options.ts';
import { outputFlag, print, printOneOrList, warn, type Format } from '../render/output.ts';
import { mermaidLines, treeData, treeLines } from '../render/tree.ts';
import { withArgoCdFlags, withSource, withSourceFlags, type SourceFlags } from '../source.ts';

async function tree(first: string, rest: string[], flags: SourceFlags<Format | 'mermaid'>): Promise<void> {
  const subjects = parseObjectArguments(first, rest);
  const [families, notes] = [[] as FamilyMember[], new Set<string>()];
  await withSource(subjects[0].paths, flags, async (reader, scope) => {
    for (const subject of subjects) {
      const read = namesApplication(subject, reader.catalog) ? readApplicationTree : readFamily;
      const report = await read(subject, reader, scope);
      families.push(report.family);
      for (const note of [...report.notes, ...scope.notesOn(childrenIn(report.plan))]) notes.add(note);
    }
  });
  const { output } = flags;
  if (output === 'json' || output === 'yaml') printOneOrList(families.map(treeData), output);
  else print(families.flatMap((one) => ['', ...(output === 'text' ? treeLines : mermaidLines)(one)]).slice(1));
  notes.forEach((note) => warn(note));
}

export function treeCommand(): Command {
  const start = new Command('tree')
    .description("Draw a parent's family or an Application's objects, with each link and reason.")
    .argument('<object>', `${OBJECT_ARGUMENT}; or KIND NAMESPACE/NAME; or several`)
    .argument('[policy...]', POLICY_ARGUMENT);
  return withArgoCdFlags(withSourceFlags(start, "the parent's namespace (default: the context's)"))
    .addOption(outputFlag(['text', 'mermaid', 'json', 'yaml']))
    .addHelpText(
      'after',
      '\nExamples:\n  kinship tree postgresql/orders -n shop -o mermaid\n  kinship tree application/shop',
    )
    .action(tree);
}
