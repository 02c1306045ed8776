import { Command } from 'commander';
import PQueue from 'p-queue';
import type { Client } from '../../kube/client.ts';
import { hasCode } from '../../kube/errors.ts';
import type { ClusterChoice } from '../../kube/kubeconfig.ts';
import type { LivePolicy } from '../../cache/policies.ts';
import { hasFinalizer } from '../../cluster/policy-writer.ts';
import { closest, didYouMean } from '../../input/spelling.ts';
import { isEmpty } from '../../link/patch.ts';
import { nameOf } from '../../model/cached-object.ts';
import { Failure, UsageError } from '../../model/errors.ts';
import { changesOf, diffLines, inOrder, referenceTo } from '../changes.ts';
import { instanceLabelsFlag, withClusterFlags } from '../options.ts';
import { namespaceFlag } from '../origin.ts';
import { colors, outputFlag, print, printData, warn, type Format } from '../render/output.ts';
import { counted, harmless, listed } from '../../model/text.ts';
import { clusterPolicies, withClient } from '../policy-source.ts';
import { withProgress } from '../render/progress.ts';
import { Unlinker } from '../unlink-cluster.ts';
import type { Withdrawal } from '../unlink-decide.ts';

interface Flags extends ClusterChoice {
  readonly all?: boolean;
  readonly dryRun?: boolean;
  readonly includeProtection?: boolean;
  readonly namespace?: string;
  readonly instanceLabels: readonly string[];
  readonly output: Format;
}

const WRITES_AT_ONCE = 8;

function preview(due: readonly Withdrawal[]): string[] {
  const exposed = due.filter(({ exposes }) => exposes);
  const heading = `This lets Argo CD prune or delete ${counted(exposed.length, 'object')}:`;
  return [
    ...due.flatMap(({ child, patch }) => [colors.bold(harmless(nameOf(child))), ...diffLines(changesOf(child, patch))]),
    ...(exposed.length > 0 ? ['', colors.red(heading)] : []),
    ...exposed.map(({ child }) => `  ${harmless(nameOf(child))}`),
    ...(due.length > 0 ? [''] : []),
  ];
}

function summary(all: readonly Withdrawal[], failed: number, dryRun: boolean): string[] {
  const done = all.filter(({ patch }) => patch).length - failed;
  const left = all.filter(({ desired }) => !isEmpty(desired));
  const restored = left.filter(({ child }) => child.managed?.copied).length;
  const exposed = counted(left.length - restored, 'exposed object keeps its', 'exposed objects keep their');
  return [
    `${dryRun ? 'Would unlink' : 'Unlinked'} ${counted(done, 'object')}${failed > 0 ? `; ${failed} failed` : ''}.`,
    left.length > restored && `${exposed} protection; --include-protection removes it.`,
    restored > 0 &&
      `The anchor stays on ${counted(restored, 'object')} whose link someone else wrote, as by a restore.`,
  ].filter((line) => line !== false);
}

function carryOutAll(unlinker: Unlinker, due: readonly Withdrawal[]): Promise<Map<Withdrawal, string>> {
  return withProgress(async (report) => {
    const failures = new Map<Withdrawal, string>();
    const queue = new PQueue({ concurrency: WRITES_AT_ONCE });
    const tasks = due.map((withdrawal, i) => async () => {
      report(`Unlinking ${i + 1} of ${due.length}`);
      const failure = await unlinker.carryOut(withdrawal);
      if (failure) failures.set(withdrawal, failure);
    });
    await queue.addAll(tasks).finally(() => queue.clear());
    return failures;
  });
}

/** A policy that holds no link needs no controller to be deleted. One that runs puts the finalizer back. */
async function releaseFinalizers(unlinker: Unlinker, policies: readonly LivePolicy[], dry: boolean): Promise<string[]> {
  const lines: string[] = [];
  for (const { object } of policies.filter((policy) => hasFinalizer(policy.object))) {
    const { name, deletionTimestamp } = object.metadata;
    try {
      if (!dry) await unlinker.releaseFinalizer(object);
      if (deletionTimestamp) lines.push(`${dry ? 'Would let' : 'Let'} the deletion of policy ${name} finish.`);
    } catch (error) {
      if (!hasCode(error, 403) || deletionTimestamp) throw error;
      warn(`policy ${name} keeps its finalizer: ${error.message}`);
    }
  }
  return lines;
}

function requireKnown(names: readonly string[], live: readonly LivePolicy[], all: readonly Withdrawal[]): void {
  const known = new Set([...live.map(({ object }) => object.metadata.name), ...all.flatMap((one) => one.policy ?? [])]);
  const unknown = names.find((name) => !known.has(name));
  if (unknown !== undefined)
    throw new Failure(
      `there is no policy ${unknown}, and no link of it was found${didYouMean(closest(unknown, known))}`,
    );
}

function rowOf(one: Withdrawal, error: string | undefined): object {
  const { child, patch, desired, exposes } = one;
  return { object: referenceTo(child), changes: changesOf(child, patch), protected: !isEmpty(desired), exposes, error };
}

async function unlink(client: Client, names: readonly string[], flags: Flags): Promise<void> {
  const { includeProtection = false, dryRun = false, namespace, instanceLabels, output } = flags;
  const live = await clusterPolicies(client);
  const search = { names: flags.all ? undefined : new Set(names), includeProtection, live, instanceLabels, namespace };
  const policies = live.filter(({ object }) => search.names?.has(object.metadata.name) ?? true);
  const unlinker = await withProgress((report) => Unlinker.open(client, search, report));
  const { blindSpots, strays } = unlinker;
  const all = unlinker.withdrawals().sort((a, b) => inOrder(a.child, b.child));
  const due = all.filter(({ patch }) => patch);
  blindSpots.forEach(warn);
  if (strays.length > 0) warn(`no policy is known for the link on ${listed(strays.map(nameOf))}; --all withdraws it`);
  requireKnown(names, live, all);

  if (output === 'text') print(preview(due));
  else for (const { child, exposes } of due) if (exposes) warn(`this lets Argo CD prune or delete ${nameOf(child)}`);
  const failures = dryRun ? new Map<Withdrawal, string>() : await carryOutAll(unlinker, due);
  for (const [{ child }, failure] of failures) warn(`${nameOf(child)} stays as it is: ${failure}`);
  const complete = failures.size + blindSpots.length === 0;
  process.exitCode = Number(!complete);
  const released = complete && !namespace ? await releaseFinalizers(unlinker, policies, dryRun) : [];
  const rows = (): object[] => all.map((one) => rowOf(one, failures.get(one)));
  if (output === 'text') print([...summary(all, failures.size, dryRun), ...released]);
  else printData(rows(), output);

  const enforcing = policies
    .filter(({ object, compiled }) => compiled.policy?.mode === 'Enforce' && !object.metadata.deletionTimestamp)
    .map(({ object }) => object.metadata.name);
  if (enforcing.length > 0)
    warn(`a running controller links these again for ${listed(enforcing)}: set mode: Audit, or delete the policy`);
}

export function command(): Command {
  return withClusterFlags(new Command('unlink'))
    .description("Withdraw a policy's links without the controller. Exposed children keep their protection.")
    .argument('[policy-name...]', 'names of policies, which may be invalid or gone')
    .option('--all', 'the links of every policy, on every kind')
    .option('--dry-run', 'show the changes, and write nothing')
    .option('--include-protection', 'also remove the anchor and the guards of exposed children, after listing those')
    .addOption(namespaceFlag('only the children in this namespace, and those of its parents (default: all)'))
    .addOption(instanceLabelsFlag())
    .addOption(outputFlag())
    .addHelpText('after', '\nExample:\n  kinship unlink zalando-postgres --dry-run')
    .action((given: string[], flags: Flags) => {
      if (given.length > 0 === Boolean(flags.all)) throw new UsageError('give either the name of a policy or --all');
      // As `kubectl get -o name` prints them.
      const names = given.map((name) => name.replace(/^(lp|linkagepolic(y|ies))(\.kinship\.dev)?\//i, ''));
      return withClient(flags, (client) => unlink(client, names, flags));
    });
}
