/** Follows an Application's family. The number of requests has a bound, whatever its size. */
import React from 'react';
import type { KubeObject } from '../../model/object.ts';
import { isOutdated } from '../family/comparison.ts';
import { familyOfApplication, type ApplicationFamily } from '../family/family.ts';
import type { ApplicationObject, ResourceTree, ServerSettings } from '../family/given.ts';
import { get, LOGGED_OUT, readAgain, shareAnswer, useAnswer, type Answer } from './answers.ts';
import { inflateProfiles } from './embedded.ts';
import { MOST_READS, outdatedIn, readSingly, unlistedIn, versionOf, type SingleObjects } from './objects.ts';

interface ManagedResources {
  readonly items?: readonly { readonly liveState?: string; readonly targetState?: string }[];
}

/** The props that Argo CD's page gives to an extension's components. */
export interface PageProps {
  readonly application: ApplicationObject;
  /** The status panel's item is not given the tree. */
  readonly tree?: ResourceTree;
  /** The live object whose panel is open. */
  readonly resource?: KubeObject;
}

export interface FamilyReading {
  /** Undefined without the tree, and until every request has ended once, so that no mark is shown and taken back. */
  readonly family?: ApplicationFamily;
  /** Sentences about what could not be read, or cannot be relied on. With any of them, no count is green. */
  readonly problems: readonly string[];
  /** Says so if there are more objects than the page reads. */
  readonly limit?: string;
  /** The viewer's login has ended. There is no family then, because what was read before may no longer hold. */
  readonly loggedOut?: boolean;
}

/** The Application does not change when a nested child does, so a tree that the page does not give is polled. */
const TREE_POLL_MS = 30_000;
/** Argo CD announces a new tree before it stores the new objects. While they are older, they are read at these times. */
const CATCH_UP_MS = [2000, 10_000, 40_000];
const CLOCK_MS = 20_000;
const UNREAD = 'objects that need a request of their own are read. The Family tab of each reads it.';

function pathOf({ metadata }: ApplicationObject, what: string, query?: Record<string, string>): string {
  const parameters = new URLSearchParams({ appNamespace: metadata.namespace ?? '', ...query });
  return `api/v1/applications/${encodeURIComponent(metadata.name)}/${what}?${parameters.toString()}`;
}

/** Has Argo CD compare the Application with the newest commit. It takes no more than the right to get the Application. */
export function refresh({ metadata: { name, namespace = '' } }: ApplicationObject): Promise<Answer<unknown>> {
  const parameters = new URLSearchParams({ appNamespace: namespace, refresh: 'normal' });
  return get(`api/v1/applications/${encodeURIComponent(name)}?${parameters.toString()}`);
}

/** The time. The component is drawn again as it passes. */
export function useNow(): number {
  const [, tick] = React.useReducer((count: number) => count + 1, 0);
  React.useEffect(() => {
    const timer = setInterval(tick, CLOCK_MS);
    return () => clearInterval(timer);
  }, []);
  return Date.now();
}

/** Until it has the tree, or if it cannot get it, the page makes one up that has no children and only empty UIDs. */
function isReal(tree: ResourceTree | undefined): tree is ResourceTree {
  return tree !== undefined && tree.nodes?.[0]?.uid !== '';
}

/** The page's own tree if it has one, and otherwise the one from the API. */
function useTree({ application, tree }: PageProps): Answer<ResourceTree> {
  const [path, given] = [pathOf(application, 'resource-tree'), isReal(tree) ? tree : undefined];
  const [polls, poll] = React.useReducer((count: number) => count + 1, 0);
  React.useEffect(() => {
    if (given) return shareAnswer(path, given);
    const timer = setInterval(() => document.hidden || poll(), TREE_POLL_MS);
    return () => clearInterval(timer);
  }, [path, given]);
  const read = useAnswer<ResourceTree>(given ? undefined : path, `${application.metadata.resourceVersion} ${polls}`);
  return given ? { value: given } : read;
}

/** Changes when an object at the top of Argo CD's tree does. A Pod that restarts causes no request. */
function revisionOf({ status }: ApplicationObject, { nodes = [] }: ResourceTree = {}): string {
  const top = nodes.filter(({ parentRefs }) => !parentRefs?.length).map(({ resourceVersion }) => resourceVersion);
  return [status?.reconciledAt, JSON.stringify(status?.sync), ...top.sort()].join();
}

function parseManaged({ items = [] }: ManagedResources = {}): {
  listed: KubeObject[];
  targets: Map<string | undefined, KubeObject>;
} {
  const parse = (state?: string): KubeObject | null => JSON.parse(state || 'null') as KubeObject | null;
  const [listed, targets] = [new Array<KubeObject>(), new Map<string | undefined, KubeObject>()];
  for (const { liveState, targetState } of items) {
    const [live, target] = [parse(liveState), parse(targetState)];
    if (live) listed.push(live);
    if (live && target) targets.set(live.metadata.uid, target);
  }
  return { listed, targets };
}

let latest: { readonly inputs: readonly unknown[]; readonly family: ApplicationFamily } | undefined;

/** The view and the status panel ask for the same family one after the other, and it is worked out only once. */
function shared(inputs: readonly unknown[], build: () => ApplicationFamily): ApplicationFamily {
  if (!latest?.inputs.every((input, at) => input === inputs[at])) latest = { inputs, family: build() };
  return latest.family;
}

function problemOf({ failure }: Answer<unknown>, what: string): string[] {
  return failure ? [`Argo CD did not give ${what} (${failure}).`] : [];
}

export function useFamily(props: PageProps): FamilyReading {
  const { application, resource } = props;
  const treeAnswer = useTree(props);
  const tree = treeAnswer.value;
  const managedPath = pathOf(application, 'managed-resources', { fields: 'items.liveState,items.targetState' });
  const revision = revisionOf(application, tree);
  const managed = useAnswer<ManagedResources>(tree && managedPath, revision);
  const { listed, targets } = React.useMemo(() => parseManaged(managed.value), [managed]);
  const wanted = React.useMemo(() => unlistedIn(application, tree), [application, tree]);
  const resourcePath = pathOf(application, 'resource');
  const toRead = [...wanted.slice(0, MOST_READS), ...outdatedIn(listed, tree)];
  const singles = useAnswer<SingleObjects>(tree && resourcePath, toRead.map(versionOf).join(), (earlier) =>
    readSingly(resourcePath, toRead, earlier),
  );
  const loggedOut = [treeAnswer, managed, singles].some(({ failure }) => failure === LOGGED_OUT);
  // Without a login Argo CD gives only some of its settings, so they are read again after the next one.
  const settings = useAnswer<ServerSettings>(loggedOut ? undefined : 'api/v1/settings');
  const version = useAnswer<{ Version?: string }>('api/version');
  const profiles = useAnswer('the shipped profiles', undefined, inflateProfiles);
  const outdated = isOutdated(application, useNow());

  const answers = [managed, singles, settings, version, profiles];
  const inputs = [application, tree, resource, outdated, ...answers];
  const family = React.useMemo(() => {
    if (!tree || answers.some(({ value, failure }) => !value && !failure)) return undefined;
    const objects = [...listed, ...(singles.value?.values() ?? []), ...(resource ? [resource] : [])];
    const read = { settings: settings.value, version: version.value?.Version, profiles: profiles.value };
    return shared(inputs, () => familyOfApplication({ application, tree, objects, targets, outdated, ...read }));
  }, inputs);

  const isBehind = family?.isBehind === true && !managed.failure;
  React.useEffect(() => {
    const timers = isBehind ? CATCH_UP_MS.map((ms) => setTimeout(() => readAgain(managedPath), ms)) : [];
    return () => timers.forEach(clearTimeout);
  }, [isBehind, managedPath, revision]);

  if (loggedOut) return { loggedOut, problems: ['Your login has expired, so Kinship cannot tell what is safe.'] };
  const problems = [
    ...(family?.doubt ? [family.doubt] : []),
    ...problemOf(treeAnswer, "the Application's tree"),
    ...problemOf(managed, 'the managed resources'),
    ...problemOf(singles, 'every object that the page asked for'),
    ...problemOf(settings, 'its settings'),
    ...problemOf(version, 'its version'),
    ...(profiles.failure ? [`This browser could not unpack the shipped profiles (${profiles.failure}).`] : []),
  ];
  const limit = wanted.length > MOST_READS ? `Only ${MOST_READS} of the ${wanted.length} ${UNREAD}` : undefined;
  return { family, problems, limit };
}
