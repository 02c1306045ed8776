import { Command, Option } from 'commander';
import type { ChangeQuestion } from '../../commands/impact/change/change.ts';
import { assessImpact } from '../../commands/impact/impact.ts';
import { readManifests } from '../../commands/impact/manifests.ts';
import { readAround } from '../../read/whole-cluster.ts';
import { failsOn, type ImpactReport } from '../../commands/impact/report.ts';
import { objectOf } from '../../model/cached-object.ts';
import { UsageError } from '../../model/errors.ts';
import { parseObjectArguments } from '../../read/find-object.ts';
import { OBJECT_ARGUMENT, repeatable } from '../options.ts';
import { impactLines, impactMarkdown, impactMermaid } from '../render/impact.ts';
import { outputFlag, print, printData, warn, type Format } from '../render/output.ts';
import { withArgoCdFlags, withClusters, withSourceFlags, type SourceFlags } from '../source.ts';

interface Flags extends SourceFlags<Format | 'markdown' | 'mermaid'>, ChangeQuestion {
  readonly repo?: string;
  readonly syncTo?: readonly string[];
  readonly cascade?: boolean;
  readonly failOn?: 'data' | 'any';
}

const CHANGE_FLAGS = [
  new Option('--base <branch>', "with --repo, the branch that the change is for (default: the remote's)"),
  new Option(
    '--manifests <name=file>',
    'with --repo, what was rendered elsewhere for an Application; may be repeated',
  ).argParser(repeatable),
  new Option('--repo-url <url>', 'with --repo, another URL by which Argo CD reads it; may be repeated').argParser(
    repeatable,
  ),
  new Option(
    '--chart-repo <url>',
    'with --repo, a chart repository that the change may start to use; may be repeated',
  ).argParser(repeatable),
  new Option('--offline', 'with --repo, download no chart'),
  new Option('--kube-version <version>', "with --repo, the version to render charts for (default: the cluster's)"),
];

async function ofChange(folder: string, flags: Flags): Promise<ImpactReport> {
  const readers = [...(flags.from ?? []), ...(flags.manifests ?? [])].filter((one) => /^([^=]*=)?-$/.test(one));
  if (readers.length > 1) throw new UsageError('only one --from or --manifests can read standard input');
  const { assessChange } = await import('../../commands/impact/change/change.ts');
  return withClusters(flags, (clusters, report) => assessChange(folder, flags, clusters, report));
}

async function ofObject(first: string | undefined, name: string | undefined, flags: Flags): Promise<ImpactReport> {
  const stray = CHANGE_FLAGS.find((flag) => flag.attributeName() in flags);
  if (stray) throw new UsageError(`${stray.long} needs --repo`);
  if (first === undefined) throw new UsageError('name an object, such as application/shop, or a clone with --repo');
  const [subject, other] = parseObjectArguments(first, name === undefined ? [] : [name]);
  if (other || subject.paths.length > 0) throw new UsageError(`name one object at a time: "${name}" is one too many`);
  if (flags.from?.includes('-') && flags.syncTo?.includes('-'))
    throw new UsageError('only one of --from and --sync-to can read standard input');
  const read = await withClusters(flags, (clusters) => readAround(subject, flags, clusters));
  const manifests = flags.syncTo && (await readManifests(flags.syncTo, read.application ?? objectOf(read.entry)));
  const report = assessImpact(read, { manifests: manifests?.objects, cascade: flags.cascade, accept: flags.accept });
  return { ...report, notes: [...(manifests?.notes ?? []), ...read.notes, ...report.notes] };
}

async function impact(first: string | undefined, name: string | undefined, flags: Flags): Promise<void> {
  if (flags.repo !== undefined && first !== undefined)
    throw new UsageError(`--repo checks the whole change, so leave out "${first}"`);
  const report = await (flags.repo === undefined ? ofObject(first, name, flags) : ofChange(flags.repo, flags));
  const { notes } = report;
  if (flags.failOn && failsOn(flags.failOn, report.rows)) process.exitCode = 1;
  if (flags.output === 'text') print(impactLines(report));
  else if (flags.output === 'markdown') print(impactMarkdown(report, notes));
  else if (flags.output === 'mermaid') print(impactMermaid(report));
  else printData(report.rows, flags.output);
  notes.forEach(warn);
}

const EXAMPLES = `
Example:
  kinship impact --repo . --fail-on data -o markdown
  kinship impact application/shop -n argocd
  kinship impact application/shop -n argocd --sync-to rendered/ -o markdown --fail-on data
  kinship impact postgresql/orders -n shop`;

export function impactCommand(): Command {
  const start = new Command('impact')
    .description('Say what a deletion, a sync or a merge will destroy. It needs no policy, and writes nothing.')
    .argument('[object]', OBJECT_ARGUMENT)
    .argument('[name]', 'the name, if the first argument is only a kind')
    .addOption(
      new Option('--repo <folder>', 'render the change in this clone, and predict its merge').conflicts([
        'syncTo',
        'cascade',
      ]),
    )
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
  for (const flag of CHANGE_FLAGS) start.addOption(flag);
  return withArgoCdFlags(withSourceFlags(start, "the object's namespace (default: the context's)"))
    .addOption(outputFlag(['text', 'json', 'yaml', 'markdown', 'mermaid']))
    .addHelpText('after', EXAMPLES)
    .action(impact);
}
