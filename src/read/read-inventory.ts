/** Reads the cluster and its Argo CD for `doctor` and `suggest`. */
import PQueue from 'p-queue';
import { ApiError } from '../kube/errors.ts';
import { collect } from './cluster.ts';
import { policyStateFromFile, type Snapshot } from '../evaluator/snapshot.ts';
import { packagePath } from './files/shipped.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { Failure, UsageError } from '../model/errors.ts';
import { NAMESPACE, resourceName } from '../model/kind.ts';
import { counted } from '../model/text.ts';
import type { Inventory, ObjectReader } from '../infer/inventory.ts';
import { isCustom } from '../model/builtin-kinds.ts';
import { readOperators } from './operators.ts';
import { installedPolicyStates, shippedPolicyStates } from './policy-states.ts';
import { isAboutFailedRead } from './read-argocd.ts';
import { Reader, type Clusters } from './reader.ts';
import { NO_MANAGED_FIELDS, noteOnSavedOnly, SavedCluster } from './saved.ts';
import type { KubeObject } from '../model/object.ts';
import { isAppliedByArgoCd, NO_TRACE, traceOf, type Trace } from '../infer/traces.ts';

export interface InventoryOptions {
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
  readonly argocdContext?: string;
  readonly argocdNamespace?: string;
  readonly instanceLabels: readonly string[];
}

export interface Inspection {
  readonly inventory: Inventory;
  readonly reader: Reader;
  /** The objects that have Kinship's metadata, and that Helm applies on the server. */
  readonly appliedByHelm: ReadonlySet<CachedObject>;
  readonly onSkip: (note: string) => void;
}

/** The warnings of one run, which are collected while it reads. */
export interface InventoryNotes {
  /** What could not be read. */
  readonly skipped: string[];
  /** What was left out although the read was complete, so that no permission or flag would change it. */
  readonly remarks: string[];
}

function notesOnUnknowns({ store, cache, objectErrors }: Snapshot): string[] {
  const [forbidden, failed] = [new Set<string>(), [] as string[]];
  for (const { unknown, projection } of store.watchSources) {
    if (unknown?.reason === 'Forbidden') forbidden.add(resourceName(projection.kind));
    else if (unknown) failed.push(`skipped a kind: ${unknown.message}`);
  }
  const names = [...forbidden].sort().join(', ');
  return [
    ...(names ? [`skipped ${counted(forbidden.size, 'kind')} that you may not list: ${names}`] : []),
    ...failed,
    ...objectErrors,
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

function isAppliedByHelm({ metadata: { managedFields = [] } }: KubeObject): boolean {
  return managedFields.some(({ manager, operation }) => manager === 'helm' && operation === 'Apply');
}

async function readScope(
  options: InventoryOptions,
  reader: Reader,
  { skipped, remarks }: InventoryNotes,
): Promise<Inspection> {
  const [{ namespace }, { cluster, catalog, installation }] = [options, reader];
  const instanceLabels = reader.trackingLabels(options.instanceLabels);
  const live = installedPolicyStates(reader, skipped);
  const installed = new Set(live.map(({ name }) => name));
  const shipped = await shippedPolicyStates(catalog, installed);
  const snapshot = reader.snapshot({
    policyStates: [...live, ...shipped.keys()],
    instanceLabels,
    namespaces: namespace === undefined ? undefined : [namespace],
    kinds: 'drawn',
    predicts: 'objects',
  });
  const [traces, appliedByHelm] = [new Map<CachedObject, Trace>(), new Set<CachedObject>()];
  snapshot.store.changes.subscribe(({ next, object }) => {
    if (!next || !object || (next.owners.length > 0 && !isCustom(next.kind))) return;
    traces.set(next, traceOf(next, object));
    if (next.managed && isAppliedByHelm(object)) appliedByHelm.add(next);
  });
  const evaluations = await reader.evaluate(snapshot);
  if (!cluster.saved) checkReach(snapshot, namespace);
  else if (namespace && ![...snapshot.store.entries()].some((entry) => entry.namespace === namespace))
    throw new UsageError(`none of the saved objects is in namespace ${namespace}`);
  skipped.push(...notesOnUnknowns(snapshot));

  // Objects that were saved without managedFields have no writers, so any other sign of Git must do.
  const isApplied = (entry: CachedObject, trace: Trace): boolean =>
    cluster.saved && trace.writers.length === 0 ? entry.gitOrigin !== 'No' : isAppliedByArgoCd(entry, trace);
  const applied = [...traces].flatMap(([entry, trace]) => (isApplied(entry, trace) ? entry : []));
  const { predictor, foreignApplications } = await reader.predictorFor(snapshot.store, { instanceLabels, applied });
  if (foreignApplications.length > 0) {
    const names = `${foreignApplications.slice(0, 5).join(', ')}${foreignApplications.length > 5 ? ', …' : ''}`;
    // If this Argo CD does deploy here, they are of a deleted Application, or of an Argo CD that has a run of its own.
    (predictor.argocd.applications?.size ? remarks : skipped).push(
      `skipped what ${counted(foreignApplications.length, 'Application')} left here that the Argo CD in ${installation.namespace} does not deploy here (${names}): for another Argo CD, use --argocd-context or --argocd-namespace`,
    );
  }
  const results = new Map(evaluations.map(({ decision }) => [decision.child.uid, decision.results]));
  return {
    inventory: {
      snapshot,
      predictor,
      namespace,
      operators: readOperators(packagePath('data/operators.yaml')),
      installed,
      shipped: new Map([...shipped].map(([{ name }, file]) => [name, file])),
      traceOf: (entry) => traces.get(entry) ?? NO_TRACE,
      resultsFor: ({ uid }) => results.get(uid) ?? [],
    },
    reader,
    appliedByHelm,
    onSkip: (note) => skipped.push(note),
  };
}

/** A user who may not list across namespaces gets the context's namespace. What is skipped is added to `notes`. */
export async function readInventory(
  options: InventoryOptions,
  clusters: Clusters,
  notes: InventoryNotes,
): Promise<Inspection> {
  const reader = await Reader.open(clusters, { ...options, readsAll: true });
  const { cluster } = clusters;
  const { namespace } = cluster;
  for (const note of reader.installation.notes) (isAboutFailedRead(note) ? notes.skipped : notes.remarks).push(note);
  notes.remarks.push(...noteOnSavedOnly(cluster), ...reader.notesOnProfiles);
  if (cluster instanceof SavedCluster && cluster.lacksManagedFields) notes.skipped.push(NO_MANAGED_FIELDS);
  return readScope(options, reader, notes).catch((error: unknown) => {
    if (!(error instanceof OutOfReach) || !namespace || options.namespace || options.allNamespaces) throw error;
    notes.skipped.push(`skipped all namespaces but your context's, ${namespace}: you may not list across them`);
    return readScope({ ...options, namespace }, reader, notes);
  });
}

const CONCURRENT_LISTS = 4;

/** Makes the reads that inference and drafting ask for beyond the inventory. */
export function clusterReader({ inventory, reader, onSkip }: Inspection): ObjectReader {
  const { store } = inventory.snapshot;
  const queue = new PQueue({ concurrency: CONCURRENT_LISTS });
  return {
    async each(collection, purpose, visit) {
      const result = await queue.add(() => collect(reader.cluster, collection, visit));
      if (result instanceof ApiError) onSkip(`skipped ${purpose} ${resourceName(collection.kind)}: ${result.message}`);
    },
    async load(policies, extra) {
      const policyStates = policies.map((policy) => policyStateFromFile(policy));
      const snapshot = reader.snapshot({ ...store.options, policyStates, extra });
      await reader.evaluate(snapshot);
      return snapshot;
    },
  };
}
