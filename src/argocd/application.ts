/** Reads the fields of an Application that decide whether Argo CD shows, prunes or deletes an object. */
import { keyOf } from '../model/cached-object.ts';
import { defineKind, kindId, type Kind } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import { IN_CLUSTER, type Application } from './argocd.ts';
import { anyList, anyText, flag, everyItem, recordOf, filledText, type Read } from './readers.ts';

function argoKind(kind: string, plural: string): Kind {
  return defineKind({ group: 'argoproj.io', version: 'v1alpha1', kind, plural, namespaced: true });
}

export const APPLICATION = argoKind('Application', 'applications');
export const APPLICATION_SET = argoKind('ApplicationSet', 'applicationsets');
export const APP_PROJECT = argoKind('AppProject', 'appprojects');

export const RESOURCES_FINALIZER = 'resources-finalizer.argocd.argoproj.io';

/** Whether Argo CD deletes an Application's objects before the Application itself. */
export function hasResourcesFinalizer(finalizers: readonly string[] = []): boolean {
  return finalizers.some((finalizer) => finalizer.split('/')[0] === RESOURCES_FINALIZER);
}

const resource = recordOf({
  group: filledText,
  kind: filledText,
  namespace: filledText,
  name: filledText,
  status: filledText,
  hook: flag,
  requiresPruning: flag,
});
const operation = recordOf({
  initiatedBy: recordOf({ automated: flag }),
  sync: recordOf({ resources: anyList, syncOptions: everyItem(anyText) }),
});
export const ignoredDifference = recordOf({
  group: filledText,
  kind: filledText,
  namespace: filledText,
  name: filledText,
  jsonPointers: everyItem(anyText),
  jqPathExpressions: everyItem(anyText),
  managedFieldsManagers: everyItem(anyText),
});
const schema = recordOf({
  spec: recordOf({
    ignoreDifferences: everyItem(ignoredDifference),
    project: filledText,
    destination: recordOf({ server: filledText, name: filledText, namespace: filledText }),
    syncPolicy: recordOf({ automated: recordOf({ prune: flag, enabled: flag }), syncOptions: everyItem(anyText) }),
  }),
  status: recordOf({
    controllerNamespace: filledText,
    sync: recordOf({ status: filledText }),
    health: recordOf({ status: filledText }),
    resources: everyItem(resource),
    operationState: recordOf({ phase: filledText, operation }),
  }),
});

export interface ListedApplication extends Application {
  /** The namespace of the Argo CD that reconciles the Application. */
  readonly controllerNamespace?: string;
  /** By `keyOf`, the objects that it lists as hooks and does not want to prune. */
  readonly unprunedHooks: readonly string[];
  /** Argo CD could not compare it with Git, so its resources say nothing of what Git has. */
  readonly comparisonFailed: boolean;
}

type Resource = Read<typeof resource>;

export function clusterOf({ destination: { server, name } }: Application): string {
  return server?.replace(/(:443)?\/*$/, '') ?? `name ${name}`;
}

/** The name by which tracking labels and annotations refer to the Application. */
export function trackingNameOf({
  namespace,
  name,
  controllerNamespace = namespace,
}: Pick<ListedApplication, 'namespace' | 'name' | 'controllerNamespace'>): string {
  return namespace === controllerNamespace ? name : `${namespace}_${name}`;
}

function keyOfResource({ group = '', kind = '', namespace = '', name = '' }: Resource): string {
  return keyOf({ kindId: kindId(kind, group), namespace, name });
}

/** Skips resources with no sync status (a hook, or Git is unreachable): their `requiresPruning` means nothing. */
function comparedIn(resources: readonly Resource[] = []): Map<string, boolean> {
  const compared = resources.filter(({ status }) => status === 'Synced' || status === 'OutOfSync');
  return new Map(compared.map((one) => [keyOfResource(one), !one.requiresPruning]));
}

function unprunedHooksIn(resources: readonly Resource[] = []): string[] {
  return resources
    .filter(({ hook, status, requiresPruning }) => hook && !status && !requiresPruning)
    .map(keyOfResource);
}

function isStale({ operationState }: NonNullable<Read<typeof schema>['status']>): boolean {
  const { phase = '', operation: last } = operationState ?? {};
  // Self-healing syncs are selective too. Counting them would report every Application that syncs automatically.
  const selective = Boolean(last?.sync?.resources?.length) && !last?.initiatedBy?.automated;
  return selective && ['Succeeded', 'Failed', 'Error'].includes(phase);
}

/** The options that make a sync less destructive. */
const SPARING_OPTIONS = [
  'RespectIgnoreDifferences=true',
  'ServerSideApply=true',
  'Prune=false',
  'Prune=confirm',
  'PrunePropagationPolicy=orphan',
];

/**
 * A sync goes by the options in its own request. Argo CD copies the Application's there, but a script that writes
 * `operation` need not. So an option that would keep objects counts only if the last sync had it.
 */
function splitOptions(
  options: readonly string[] = [],
  last: Read<typeof operation> | undefined,
): Pick<Application, 'syncOptions' | 'bypassedOptions'> {
  const isBypassed = (option: string): boolean =>
    last?.sync !== undefined && SPARING_OPTIONS.includes(option) && !last.sync.syncOptions?.includes(option);
  return { syncOptions: options.filter((option) => !isBypassed(option)), bypassedOptions: options.filter(isBypassed) };
}

function prunesAutomatically(automated: { prune?: boolean; enabled?: boolean } | undefined): boolean {
  return automated?.prune === true && automated.enabled !== false;
}

export function readApplication(object: KubeObject): ListedApplication {
  const { spec: { project = 'default', destination = {}, syncPolicy, ignoreDifferences } = {}, status } =
    schema(object) ?? {};
  const { server, name, namespace }: Application['destination'] = destination;
  return {
    namespace: object.metadata.namespace ?? '',
    name: object.metadata.name,
    project,
    finalizers: object.metadata.finalizers ?? [],
    destination: { server: name === IN_CLUSTER.name ? IN_CLUSTER.server : server, name, namespace },
    prunesAutomatically: prunesAutomatically(syncPolicy?.automated),
    ...splitOptions(syncPolicy?.syncOptions, status?.operationState?.operation),
    ignoredDifferences: ignoreDifferences,
    inGit: comparedIn(status?.resources),
    staleOperation: status !== undefined && isStale(status),
    health: status?.health?.status,
    controllerNamespace: status?.controllerNamespace,
    unprunedHooks: unprunedHooksIn(status?.resources),
    comparisonFailed: status?.sync?.status === 'Unknown',
  };
}
