import { Command, InvalidArgumentError } from 'commander';
import wrapAnsi from 'wrap-ansi';
import { generateArgoCdCm, needsCatalog } from '../../../generate/argocd-cm/argocd-cm.ts';
import { readText } from '../../../read/files/files.ts';
import type { ClusterChoice } from '../../../kube/kubeconfig.ts';
import type { Catalog } from '../../../model/catalog.ts';
import { UsageError } from '../../../model/errors.ts';
import type { Policy } from '../../../policy/policy.ts';
import { loadPolicies } from '../../../read/policies.ts';
import { oneNamespace, POLICY_ARGUMENT, withClusterFlags } from '../../options.ts';
import { outputFlag, printData, printYaml, warn } from '../../render/output.ts';
import { clusterKinds } from './shared.ts';

interface Flags extends ClusterChoice {
  readonly namespace?: string;
  readonly ownCheck?: ReadonlyMap<string, string>;
  readonly output: 'yaml' | 'json';
}

/** The size limit of a ConfigMap. */
const MAX_CHECK_LENGTH = 1024 * 1024;

function kindAndFile(text: string, earlier: ReadonlyMap<string, string> = new Map()): Map<string, string> {
  const [, kind, file] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!kind || !file) throw new InvalidArgumentError('It must be KIND=FILE, such as Db.example.com=health.lua.');
  if (earlier.has(kind)) throw new InvalidArgumentError(`${kind} has one already.`);
  return new Map([...earlier, [kind, file]]);
}

async function readCheck(file: string): Promise<string> {
  const lua = await readText(file);
  if (lua.length > MAX_CHECK_LENGTH) throw new UsageError(`${file}: is too large for a ConfigMap`);
  if (!/\breturn\b/.test(lua)) throw new UsageError(`${file}: is not a Lua health check, as it has no return`);
  return lua;
}

async function catalogFor(policies: readonly Policy[], choice: ClusterChoice): Promise<Catalog | undefined> {
  const policy = policies.find(needsCatalog);
  if (!policy) return undefined;
  const catalog = await clusterKinds(choice);
  if (catalog) return catalog;
  throw new UsageError(`policy ${policy.name}: name each parent as Kind.group, or give a cluster to look them up in`);
}

async function generate(paths: string[], flags: Flags): Promise<void> {
  const policies = await loadPolicies(paths, flags);
  const ownChecks = new Map<string, string>();
  for (const [kind, file] of flags.ownCheck ?? []) ownChecks.set(kind, await readCheck(file));
  const catalog = await catalogFor(policies, flags);
  const { configMap, notes, warnings } = generateArgoCdCm(policies, { namespace: flags.namespace, catalog, ownChecks });
  if (flags.output === 'json') {
    printData(configMap, 'json');
    // JSON has no comments, so the notes go to standard error.
    notes.forEach(warn);
  } else {
    printYaml([configMap], [...notes, ...warnings].map((paragraph) => wrapAnsi(paragraph, 116)).join('\n\n'));
  }
  warnings.forEach(warn);
}

export function argoCdCmCommand(): Command {
  return withClusterFlags(new Command('argocd-cm'))
    .description(
      'Print the health checks that Argo CD needs for health.longRunning, health.rollUp and LinkagePolicy, as a ConfigMap to merge into its argocd-cm. They apply to every cluster that this Argo CD manages, and replace any bundled check for their kinds.',
    )
    .argument('[POLICY...]', POLICY_ARGUMENT)
    .option('-n, --namespace <name>', "Argo CD's namespace (default: the output names none)", oneNamespace)
    .option(
      '--own-check <kind=file>',
      "a parent kind's present Lua check, to keep beside the roll-up; repeatable",
      kindAndFile,
    )
    .addOption(outputFlag(['yaml', 'json']))
    .addHelpText(
      'after',
      '\nExample:\n  kinship generate argocd-cm olm > health.yaml\n  kubectl -n argocd patch configmap argocd-cm --patch-file health.yaml',
    )
    .action(generate);
}
