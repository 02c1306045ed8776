/** Reads the cluster and its Argo CD for `doctor` and `suggest`. */
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InvalidArgumentError, type Command } from 'commander';
import type { Client } from '../kube/client.ts';
import { discover } from '../kube/discovery.ts';
import { ApiError } from '../kube/errors.ts';
import type { ClusterChoice } from '../kube/kubeconfig.ts';
import { policyStateOf } from '../cache/policies.ts';
import { evaluateCluster } from '../source/cluster-snapshot.ts';
import { isAlwaysExcluded } from '../argocd/exposure.ts';
import type { Inspection } from '../doctor/diagnose.ts';
import { predictionPaths, Predictor } from '../argocd/prediction.ts';
import { isCustom } from '../inventory/kinds.ts';
import { locate, serversOf } from '../inventory/locate.ts';
import { readOperators } from '../inventory/operators.ts';
import { readArgoCd } from '../inventory/read-argocd.ts';
import { orRefusal } from '../inventory/reading.ts';
import { settingsIn } from '../argocd/settings.ts';
import { isAppliedByArgoCd, NO_TRACE, traceOf, type Trace } from '../inventory/traces.ts';
import { readPolicies } from '../input/policies.ts';
import type { PolicyState } from '../link/context.ts';
import type { Catalog } from '../model/catalog.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { Failure, UsageError } from '../model/errors.ts';
import { NAMESPACE, resourceName } from '../model/kind.ts';
import { resolveKinds } from '../policy/kinds.ts';
import { WatchPlan } from '../cache/watch-plan.ts';
import { policyStateFromFile, Snapshot } from '../evaluator/snapshot.ts';
import { instanceLabelsFlag, namespaceList, setting, withClusterFlags } from './options.ts';
import { warn } from './render/output.ts';
import { counted } from '../model/text.ts';
import { clusterPolicies, withClient } from './policy-source.ts';
import { withProgress } from './render/progress.ts';

export interface SurveyFlags extends ClusterChoice {
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
  readonly argocdContext?: string;
  readonly argocdNamespace?: string;
  readonly instanceLabels: readonly string[];
}

function oneNamespace(text: string): string {
  const [name, ...more] = namespaceList(text);
  if (name === undefined || more.length > 0) throw new InvalidArgumentError('It must be one namespace.');
  return name;
}

export function withSurveyFlags(command: Command): Command {
  return withClusterFlags(command)
    .option('-n, --namespace <name>', 'look only at this namespace (default: all)', oneNamespace)
    .option('-A, --all-namespaces', "never fall back on the context's namespace")
    .addOption(setting('--argocd-context <name>', "the kubeconfig's context for Argo CD, if it is in another cluster"))
    .addOption(
      setting('--argocd-namespace <name>', "Argo CD's namespace (default: found from its Applications)").argParser(
        oneNamespace,
      ),
    )
    .addOption(instanceLabelsFlag());
}

function packagePath(name: string): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, 'package.json')) && folder !== dirname(folder)) folder = dirname(folder);
  return join(folder, name);
}

function readsSecrets(policyState: PolicyState, catalog: Catalog): boolean {
  return new WatchPlan([policyState], catalog).projections.get('Secret')?.metadataOnly === false;
}

/** Only those whose parents the cluster can have: the others would have bodies read for nothing. */
async function shippedPolicyStates(
  catalog: Catalog,
  installed: ReadonlySet<string>,
): Promise<Map<PolicyState, string>> {
  const policyStates = new Map<PolicyState, string>();
  const folder = packagePath('policies');
  for (const file of readdirSync(folder).filter((name) => name.endsWith('.yaml'))) {
    for (const policy of await readPolicies([join(folder, file)])) {
      const applies = !policy.parent || resolveKinds(policy.parent.spec, catalog).kinds.length > 0;
      const policyState = policyStateFromFile(policy, 'Audit');
      if (applies && !installed.has(policy.name) && !readsSecrets(policyState, catalog))
        policyStates.set(policyState, basename(file, '.yaml'));
    }
  }
  return policyStates;
}

async function installedPolicyStates(client: Client, catalog: Catalog, notes: string[]): Promise<PolicyState[]> {
  const live = await orRefusal(clusterPolicies(client));
  // A refusal is named with the other kinds that are skipped.
  return (live instanceof ApiError ? [] : live).map((one): PolicyState => {
    const policyState = policyStateOf(one, {});
    if (!readsSecrets(policyState, catalog)) return policyState;
    notes.push(`skipped policy ${policyState.name}: it reads more of a Secret than its metadata`);
    return { ...policyState, role: 'opaque', policy: undefined };
  });
}

function notesOnUnknowns({ store, cache }: Snapshot): string[] {
  const failed = store.watchSources.filter(({ unknown }) => unknown);
  const forbidden = failed.filter(({ unknown }) => unknown?.reason === 'Forbidden');
  const names = [...new Set(forbidden.map(({ projection }) => resourceName(projection.kind)))].sort();
  return [
    ...(names.length > 0
      ? [`skipped ${counted(names.length, 'kind')} that you may not list: ${names.join(', ')}`]
      : []),
    ...failed.flatMap((watchSource) =>
      forbidden.includes(watchSource) ? [] : `skipped a kind: ${watchSource.unknown?.message}`,
    ),
    ...[...cache.catalog.doubtful].map((group) => `skipped the API group ${group}: it does not answer`),
  ];
}

class OutOfReach extends Failure {}

/** A clean bill of health for a cluster that was not read would be a lie. */
function checkReach({ store }: Snapshot, namespace: string | undefined): void {
  if (!store.watchSources.some(({ projection, unknown }) => projection.kind.namespaced && !unknown)) {
    const where = namespace ? `namespace ${namespace}` : 'all namespaces at once: choose one with -n';
    throw new OutOfReach(`you may list nothing in ${where}`);
  }
  if (namespace && !store.whyUnknown(NAMESPACE.id) && !store.get(NAMESPACE.id, '', namespace))
    throw new UsageError(`there is no namespace ${namespace}`);
}

async function inspection(
  flags: SurveyFlags,
  [client, argoCdClient]: readonly [Client, Client],
  notes: string[],
  report: (text: string) => void,
): Promise<Inspection> {
  const { namespace } = flags;
  report('reading Argo CD');
  const [catalog, installation] = await Promise.all([
    discover(client),
    readArgoCd(argoCdClient, flags.argocdNamespace),
  ]);
  notes.push(...installation.notes);
  const instanceLabels = installation.settings
    ? settingsIn(installation.settings, undefined).labelKeys
    : flags.instanceLabels;
  const live = await installedPolicyStates(client, catalog, notes);
  const installed = new Set(live.map(({ name }) => name));
  const shipped = await shippedPolicyStates(catalog, installed);
  const kinds = catalog.watchable().filter((kind) => !isAlwaysExcluded(kind.id));
  const snapshot = new Snapshot({
    policyStates: [...live, ...shipped.keys()],
    catalog,
    instanceLabels,
    namespaces: namespace === undefined ? undefined : [namespace],
    extra: kinds.map((kind) => ({ kind, paths: predictionPaths(kind.id) })),
  });
  const traces = new Map<CachedObject, Trace>();
  snapshot.store.onChange = ({ next, object }) => {
    if (next && object && (next.owners.length === 0 || isCustom(next.kind))) traces.set(next, traceOf(next, object));
  };
  const evaluations = await evaluateCluster(snapshot, client, ({ listsDone, lists, objects }) =>
    report(`read ${listsDone} of ${counted(lists, 'kind')}, ${counted(objects, 'object')}`),
  );
  checkReach(snapshot, namespace);
  notes.push(...notesOnUnknowns(snapshot));

  const { argocd, foreignApplications } = locate(installation, {
    store: snapshot.store,
    applied: [...traces].flatMap(([entry, trace]) => (isAppliedByArgoCd(entry, trace) ? entry : [])),
    servers: serversOf(client.transport.server, argoCdClient.transport.server),
    instanceLabels,
  });
  if (foreignApplications.length > 0) {
    const names = `${foreignApplications.slice(0, 5).join(', ')}${foreignApplications.length > 5 ? ', …' : ''}`;
    notes.push(
      `skipped what ${counted(foreignApplications.length, 'Application')} left here that the Argo CD in ${installation.namespace} does not deploy here (${names}): for another Argo CD, use --argocd-context or --argocd-namespace`,
    );
  }
  const results = new Map(evaluations.map(({ decision }) => [decision.child.uid, decision.results]));
  report('looking for parents');
  return {
    inventory: {
      snapshot,
      predictor: new Predictor(argocd, snapshot.store),
      namespace,
      operators: readOperators(packagePath('data/operators.yaml')),
      installed,
      shipped: new Map([...shipped].map(([{ name }, file]) => [name, file])),
      traceOf: (entry) => traces.get(entry) ?? NO_TRACE,
      resultsFor: ({ uid }) => results.get(uid) ?? [],
    },
    client,
    argoCdClient,
    argoCdNamespace: installation.namespace,
    onSkip: (note) => notes.push(note),
  };
}

/** Runs `work` on a survey, and then says on standard error what had to be skipped. */
export async function withSurvey<T>(flags: SurveyFlags, work: (inspection: Inspection) => Promise<T>): Promise<T> {
  const notes: string[] = [];
  const run = (client: Client, argoCdClient: Client): Promise<T> =>
    withProgress(async (report) => {
      const look = (namespace?: string): Promise<Inspection> =>
        inspection({ ...flags, namespace }, [client, argoCdClient], notes, report);
      const orOwnNamespace = (error: unknown): Promise<Inspection> => {
        if (!(error instanceof OutOfReach) || !client.namespace || flags.namespace || flags.allNamespaces) throw error;
        notes.push(`skipped all namespaces but your context's, ${client.namespace}: you may not list across them`);
        return look(client.namespace);
      };
      return work(await look(flags.namespace).catch(orOwnNamespace));
    });
  const result = await withClient(flags, (client) =>
    flags.argocdContext === undefined
      ? run(client, client)
      : withClient({ ...flags, context: flags.argocdContext }, (other) => run(client, other)),
  );
  new Set(notes).forEach(warn);
  return result;
}
