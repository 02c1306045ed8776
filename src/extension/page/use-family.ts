/** Follows an Application's family. The number of requests does not depend on its size. */
import React from 'react';
import type { KubeObject } from '../../model/object.ts';
import { familyOfApplication, type ApplicationFamily } from '../family/family.ts';
import type { ApplicationObject, ResourceTree, ServerSettings } from '../family/given.ts';
import { shareAnswer, useAnswer, type Answer } from './answers.ts';

interface ManagedResources {
  readonly items?: readonly { readonly liveState?: string }[];
}

export interface FamilyReading {
  /** Undefined until every request has ended once, so that no mark is shown and then taken back. */
  readonly family?: ApplicationFamily;
  /** Sentences about what could not be read. */
  readonly problems: readonly string[];
}

/** The status panel is not given the tree, and the Application does not change when a nested child does. */
const TREE_POLL_MS = 30_000;

function pathOf({ metadata }: ApplicationObject, what: string, query?: Record<string, string>): string {
  const parameters = new URLSearchParams({ appNamespace: metadata.namespace ?? '', ...query });
  return `api/v1/applications/${encodeURIComponent(metadata.name)}/${what}?${parameters.toString()}`;
}

function liveObjectsIn({ items = [] }: ManagedResources = {}): KubeObject[] {
  return items.flatMap(({ liveState }) => (JSON.parse(liveState || 'null') as KubeObject | null) ?? []);
}

/** Changes when an object at the top of Argo CD's tree does. A Pod that restarts causes no request. */
function revisionOf({ status }: ApplicationObject, { nodes = [] }: ResourceTree = {}): string {
  const top = nodes.filter(({ parentRefs }) => !parentRefs?.length).map(({ resourceVersion }) => resourceVersion);
  return [status?.reconciledAt, ...top.sort()].join();
}

let latest: { readonly inputs: readonly unknown[]; readonly family: ApplicationFamily } | undefined;

/** The view and the status panel ask for the same family one after the other, and it is worked out only once. */
function shared(inputs: readonly unknown[], build: () => ApplicationFamily): ApplicationFamily {
  if (!latest?.inputs.every((input, at) => input === inputs[at])) latest = { inputs, family: build() };
  return latest.family;
}

/** @param opened A live object that the page has read already. */
export function useFamily(application: ApplicationObject, tree?: ResourceTree, opened?: KubeObject): FamilyReading {
  const managed = useAnswer<ManagedResources>(
    pathOf(application, 'managed-resources', { fields: 'items.liveState' }),
    revisionOf(application, tree),
  );
  const settings = useAnswer<ServerSettings>('api/v1/settings');
  const version = useAnswer<{ Version?: string }>('api/version');
  const treePath = pathOf(application, 'resource-tree');
  React.useEffect(() => {
    if (tree) shareAnswer(treePath, tree);
  }, [treePath, tree]);

  const answers: [Answer<unknown>, string][] = [
    [managed, "the objects' annotations, so Tracking links are not drawn and some marks are unknown"],
    [settings, 'its settings, so some marks may be unknown'],
    [version, 'its version, so some marks may be unknown'],
  ];
  const problems = answers.flatMap(([{ failure }, what]) =>
    failure ? `Argo CD did not give ${what} (${failure}).` : [],
  );
  const isPending = answers.some(([{ value, failure }]) => !value && !failure);
  const inputs = [application, tree, opened, managed, settings, version];
  const family = React.useMemo(() => {
    if (!tree || isPending) return undefined;
    return shared(inputs, () => {
      const objects = [...liveObjectsIn(managed.value), ...(opened ? [opened] : [])];
      return familyOfApplication({
        application,
        tree,
        objects,
        settings: settings.value,
        version: version.value?.Version,
      });
    });
  }, inputs);
  return { family, problems };
}

export function useResourceTree(application: ApplicationObject): Answer<ResourceTree> {
  const [polls, poll] = React.useReducer((count: number) => count + 1, 0);
  React.useEffect(() => {
    const timer = setInterval(() => document.hidden || poll(), TREE_POLL_MS);
    return () => clearInterval(timer);
  }, []);
  return useAnswer(pathOf(application, 'resource-tree'), `${application.metadata.resourceVersion} ${polls}`);
}
