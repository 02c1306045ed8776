import { Command, Option } from 'commander';
import { assessImpact } from '../../commands/impact/impact.ts';
import { readManifests } from '../../commands/impact/manifests.ts';
import { readAround } from '../../read/whole-cluster.ts';
import { failsOn } from '../../commands/impact/report.ts';
import { objectOf } from '../../model/cached-object.ts';
import { UsageError } from '../../model/errors.ts';
import { parseObjectArgument } from '../../read/find-object.ts';
import { OBJECT_ARGUMENT, repeatable } from '../options.ts';
import { impactLines, impactMarkdown, impactMermaid } from '../render/impact.ts';
import { outputFlag, print, printData, warn, type Format } from '../render/output.ts';
import { withArgoCdFlags, withClusters, withSourceFlags, type SourceFlags } from '../source.ts';

interface Flags extends SourceFlags<Format | 'markdown' | 'mermaid'> {
  readonly syncTo?: readonly string[];
  readonly cascade?: boolean;
  readonly accept?: readonly string[];
  readonly failOn?: 'data' | 'any';
}

async function impact(first: string, name: string | undefined, flags: Flags): Promise<void> {
  const subject = parseObjectArgument(first, name === undefined ? [] : [name]);
  if (subject.paths.length > 0) throw new UsageError(`name one object at a time: "${name}" is one too many`);
  if (flags.from?.includes('-') && flags.syncTo?.includes('-'))
    throw new UsageError('only one of --from and --sync-to can read standard input');
  const read = await withClusters(flags, (clusters) => readAround(subject, flags, clusters));
  const manifests = flags.syncTo && (await readManifests(flags.syncTo, read.application ?? objectOf(read.entry)));
  const report = assessImpact(read, { manifests: manifests?.objects, cascade: flags.cascade, accept: flags.accept });
  const notes = [...(manifests?.notes ?? []), ...read.notes, ...report.notes];

  if (flags.failOn && failsOn(flags.failOn, report.rows)) process.exitCode = 1;
  if (flags.output === 'text') print(impactLines(report));
  else if (flags.output === 'markdown') print(impactMarkdown(report, notes));
  else if (flags.output === 'mermaid') print(impactMermaid(report));
  else printData(report.rows, flags.output);
  notes.forEach(warn);
}

const EXAMPLES = `
Example:
  kinship impact application/shop -n argocd
  kinship impact application/shop -n argocd --sync-to rendered/ -o markdown --fail-on data
  kinship impact postgresql/orders -n shop`;

export function impactCommand(): Command {
  const start = new Command('impact')
    .description('Say what a deletion, or a sync with pruning, will destroy. It needs no policy, and writes nothing.')
    .argument('<object>', OBJECT_ARGUMENT)
    .argument('[name]', 'the name, if the first argument is only a kind')
    .option(
      '--sync-to <file>',
      'sync the Application to these manifests: a file, a folder or -; may be repeated',
      repeatable,
    )
    .addOption(
      new Option('--cascade', "add the Application's finalizer first, as argocd app delete does").conflicts('syncTo'),
    )
    .option(
      '--accept <object>',
      'let this deletion, and all that it takes along, pass --fail-on: KIND/NAME or KIND/NAMESPACE/NAME; may be repeated',
      repeatable,
    )
    .addOption(
      new Option('--fail-on <what>', 'exit 1 if this is deleted, or if an outcome is unknown').choices(['data', 'any']),
    );
  return withArgoCdFlags(withSourceFlags(start, "the object's namespace (default: the context's)"))
    .addOption(outputFlag(['text', 'json', 'yaml', 'markdown', 'mermaid']))
    .addHelpText('after', EXAMPLES)
    .action(impact);
}
