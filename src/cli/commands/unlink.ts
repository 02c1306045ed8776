import { Command } from 'commander';
import { isExposed } from '../../argocd/exposure.ts';
import { rightInstanceLabels } from '../../read/controllers.ts';
import { labelsForUnlinking } from '../../read/instance-labels.ts';
import type { ClusterChoice } from '../../kube/kubeconfig.ts';
import { isEmpty } from '../../link/patch.ts';
import { nameOf } from '../../model/cached-object.ts';
import { UsageError } from '../../model/errors.ts';
import { listed } from '../../model/text.ts';
import type { Cluster } from '../../read/cluster.ts';
import type { LiveCluster } from '../../read/live.ts';
import { Reader } from '../../read/reader.ts';
import { Unlinker } from '../../commands/unlink/unlinker.ts';
import { withArgoCdFlags, withHub, withLiveCluster, type ArgoCdChoice } from '../source.ts';
import { givenLabels, instanceLabelsFlag, namespaceFlag, withClusterFlags } from '../options.ts';
import { outputFlag, print, printData, warn, type Format } from '../render/output.ts';
import { withProgress } from '../render/progress.ts';
import { unlinkPreview, unlinkRow, unlinkSummary } from '../render/unlink.ts';
import { checkNamespace } from '../../read/find-object.ts';

interface Flags extends ClusterChoice, ArgoCdChoice {
  readonly all?: boolean;
  readonly dryRun?: boolean;
  readonly includeProtection?: boolean;
  readonly namespace?: string;
  readonly instanceLabels: readonly string[];
  readonly output: Format;
}

/** It prints between the steps, so that the user sees what will be exposed before anything is written. */
async function unlink(cluster: LiveCluster, hub: Cluster, names: readonly string[], flags: Flags): Promise<void> {
  const { includeProtection = false, dryRun = false, namespace, output } = flags;
  const reader = await Reader.open({ cluster, hub }, { ...flags, predictsNothing: true });
  const { live, settings, policiesRefusal } = reader;
  if (policiesRefusal) throw policiesRefusal;
  await checkNamespace(cluster, namespace);
  const labels = labelsForUnlinking(givenLabels(flags), reader);
  const { instanceLabels } = labels;
  const trackingLabels = settings && rightInstanceLabels(settings);
  const search = {
    names: flags.all ? undefined : new Set(names),
    includeProtection,
    live,
    instanceLabels,
    namespace,
    trackingLabels,
  };
  const unlinker = await withProgress((report) => Unlinker.open(cluster, search, report));
  const { unreadable, unattributed } = unlinker;
  unreadable.forEach(warn);
  if (unattributed.length > 0)
    warn(`no policy is known for the link on ${listed(unattributed.map(nameOf))}; --all withdraws it`);
  const all = unlinker.withdrawals();
  const kept = all.flatMap(({ child, desired }) => (isEmpty(desired) || isExposed(child, []) ? [] : child));
  [...reader.notesOnArgoCd, ...labels.notesOn(kept)].forEach(warn);
  const due = all.filter(({ patch }) => patch);

  if (output === 'text') print(unlinkPreview(due));
  else for (const { child, exposes } of due) if (exposes) warn(`this lets Argo CD prune or delete ${nameOf(child)}`);
  const failures = await withProgress((report) => unlinker.carryOutAll(dryRun ? [] : due, report));
  for (const [{ child }, failure] of failures) warn(`${nameOf(child)} stays as it is: ${failure}`);
  const complete = failures.size + unreadable.length === 0;
  process.exitCode = Number(!complete);
  const released = complete && !namespace ? await unlinker.releaseFinalizers(dryRun, warn) : [];
  const rows = (): object[] => all.map((one) => unlinkRow(one, failures.get(one)));
  if (output === 'text') print(unlinkSummary(all, failures.size, released, dryRun));
  else printData(rows(), output);

  const { enforcing } = unlinker;
  if (enforcing.length > 0)
    warn(`a running controller links these again for ${listed(enforcing)}: set mode: Audit, or delete the policy`);
}

export function unlinkCommand(): Command {
  return withArgoCdFlags(withClusterFlags(new Command('unlink')))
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
      // Also accept names as `kubectl get -o name` prints them.
      const names = given.map((name) => name.replace(/^(lp|linkagepolic(y|ies))(\.kinship\.dev)?\//i, ''));
      return withLiveCluster(flags, (cluster) =>
        withHub(cluster, flags, ({ hub }) => unlink(cluster, hub, names, flags)),
      );
    });
}
