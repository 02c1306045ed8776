/** Reads the cluster and its Argo CD for `doctor` and `suggest`. */
import { isAlwaysExcluded } from '../argocd/exposure.ts';
import { ClusterView } from '../deletion/cluster-view.ts';
import { predictionPaths } from '../deletion/fields.ts';
import { Predictor } from '../deletion/predictor.ts';
import { settingsIn } from '../argocd/settings.ts';
import { Snapshot } from '../evaluator/snapshot.ts';
import { packagePath } from './files/shipped.ts';
import type { Client } from '../kube/client.ts';
import { discover } from '../kube/discovery.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { Failure, UsageError } from '../model/errors.ts';
import { NAMESPACE, resourceName } from '../model/kind.ts';
import { counted } from '../model/text.ts';
import { evaluateCluster } from './live.ts';
import type { ReportProgress } from './source.ts';
import type { Inspection } from './inference.ts';
import { isCustom } from '../infer/kinds.ts';
import { locate, serversOf } from './locate.ts';
import { readOperators } from './operators.ts';
import { installedPolicyStates, shippedPolicyStates } from './policy-states.ts';
import { isAboutFailedRead, readArgoCd } from './read-argocd.ts';
import { isAppliedByArgoCd, NO_TRACE, traceOf, type Trace } from '../infer/traces.ts';

export interface InventoryOptions {
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
  readonly argocdContext?: string;
  readonly argocdNamespace?: string;
  readonly instanceLabels: readonly string[];
}

/** The warnings of one run, which are collected while it reads. */
export interface InventoryNotes {
  /** What could not be read. */
  readonly skipped: string[];
  /** What was left out although the read was complete, so that no permission or flag would change it. */
  readonly remarks: string[];
}

function notesOnUnknowns({ store, cache }: Snapshot): string[] {
  const [forbidden, failed] = [new Set<string>(), [] as string[]];
  for (const { unknown, projection } of store.watchSources) {
    if (unknown?.reason === 'Forbidden') forbidden.add(resourceName(projection.kind));
    else if (unknown) failed.push(`skipped a kind: ${unknown.message}`);
  }
  const names = [...forbidden].sort().join(', ');
  return [
    ...(names ? [`skipped ${counted(forbidden.size, 'kind')} that you may not list: ${names}`] : []),
    ...failed,
    ...[...cache.catalog.doubtful].map((group) => `skipped the API group ${group}: it does not answer`),
  ];
}

class OutOfReach extends Failure {}

/** Throws if nothing could be read, because a report of no findings would then be misleading. */
function checkReach({ store }: Snapshot, namespace: string | undefined): void {
  if (!store.watchSources.some(({ projection, unknown }) => projection.kind.namespaced && !unknown)) {
    const where = namespace ? `namespace ${namespace}` : 'all namespaces at once: choose one with -n';
    throw new OutOfReach(`you may list nothing in ${where}`);
  }
  if (namespace && !store.whyUnknown(NAMESPACE.id) && !store.get(NAMESPACE.id, '', namespace))
    throw new UsageError(`there is no namespace ${namespace}`);
}

async function readScope(
  options: InventoryOptions,
  [client, argoCdClient]: readonly [Client, Client],
  { skipped, remarks }: InventoryNotes,
  report: ReportProgress,
): Promise<Inspection> {
  const { namespace } = options;
  report('Reading Argo CD');
  const [catalog, installation] = await Promise.all([
    discover(client),
    readArgoCd(argoCdClient, options.argocdNamespace),
  ]);
  for (const note of installation.notes) (isAboutFailedRead(note) ? skipped : remarks).push(note);
  const instanceLabels = installation.settings
    ? settingsIn(installation.settings, undefined).labelKeys
    : options.instanceLabels;
  const live = await installedPolicyStates(client, catalog, skipped);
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
  if (argoCdClient === client) snapshot.cache.manifests = installation.manifests;
  const traces = new Map<CachedObject, Trace>();
  snapshot.store.changes.subscribe(({ next, object }) => {
    if (next && object && (next.owners.length === 0 || isCustom(next.kind))) traces.set(next, traceOf(next, object));
  });
  const evaluations = await evaluateCluster(snapshot, client, report);
  checkReach(snapshot, namespace);
  skipped.push(...notesOnUnknowns(snapshot));

  const { argocd, foreignApplications } = locate(installation, {
    store: snapshot.store,
    applied: [...traces].flatMap(([entry, trace]) => (isAppliedByArgoCd(entry, trace) ? entry : [])),
    servers: serversOf(client.transport.server, argoCdClient.transport.server),
    instanceLabels,
  });
  if (foreignApplications.length > 0) {
    const names = `${foreignApplications.slice(0, 5).join(', ')}${foreignApplications.length > 5 ? ', …' : ''}`;
    // If this Argo CD does deploy here, they are of a deleted Application, or of an Argo CD that has a run of its own.
    (argocd.applications?.size ? remarks : skipped).push(
      `skipped what ${counted(foreignApplications.length, 'Application')} left here that the Argo CD in ${installation.namespace} does not deploy here (${names}): for another Argo CD, use --argocd-context or --argocd-namespace`,
    );
  }
  const results = new Map(evaluations.map(({ decision }) => [decision.child.uid, decision.results]));
  report('Looking for parents');
  return {
    inventory: {
      snapshot,
      predictor: new Predictor(new ClusterView({ store: snapshot.store, catalog, argocd, saved: false })),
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
    onSkip: (note) => skipped.push(note),
  };
}

/** A user who may not list across namespaces gets the context's namespace. What is skipped is added to `notes`. */
export function readInventory(
  options: InventoryOptions,
  clients: readonly [Client, Client],
  notes: InventoryNotes,
  report: ReportProgress,
): Promise<Inspection> {
  const [{ namespace }] = clients;
  return readScope(options, clients, notes, report).catch((error: unknown) => {
    if (!(error instanceof OutOfReach) || !namespace || options.namespace || options.allNamespaces) throw error;
    notes.skipped.push(`skipped all namespaces but your context's, ${namespace}: you may not list across them`);
    return readScope({ ...options, namespace }, clients, notes, report);
  });
}
