/** Follows an Application's family. The number of requests has a bound, whatever its size. */
import React from 'react';
import type { KubeObject } from '../../model/object.ts';
import { familyOfApplication, type ApplicationFamily } from '../family/family.ts';
import type { ApplicationObject, ResourceTree, ServerSettings } from '../family/given.ts';
import { LOGGED_OUT, readAgain, shareAnswer, useAnswer, type Answer } from './answers.ts';
import { hooksIn, MOST_HOOKS, readHooks, versionOf, type HookObjects } from './hooks.ts';

interface ManagedResources {
  readonly items?: readonly { readonly liveState?: string }[];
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
  /** Sentences about what could not be read. */
  readonly problems: readonly string[];
  /** The viewer's login has ended. There is no family then, because what was read before may no longer hold. */
  readonly loggedOut?: boolean;
}

/** The Application does not change when a nested child does, so a tree that the page does not give is polled. */
const TREE_POLL_MS = 30_000;
/** Argo CD announces a new tree before it stores the new objects. While they are older, they are read at these times. */
const CATCH_UP_MS = [2000, 10_000, 40_000];
const UNREAD_HOOKS = 'hooks and children with a Tracking link are read. The Family tab of each reads it.';

function pathOf({ metadata }: ApplicationObject, what: string, query?: Record<string, string>): string {
  const parameters = new URLSearchParams({ appNamespace: metadata.namespace ?? '', ...query });
  return `api/v1/applications/${encodeURIComponent(metadata.name)}/${what}?${parameters.toString()}`;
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
  return [status?.reconciledAt, ...top.sort()].join();
}

function liveObjectsIn({ items = [] }: ManagedResources = {}): KubeObject[] {
  return items.flatMap(({ liveState }) => (JSON.parse(liveState || 'null') as KubeObject | null) ?? []);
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
  const managedPath = pathOf(application, 'managed-resources', { fields: 'items.liveState' });
  const revision = revisionOf(application, tree);
  const managed = useAnswer<ManagedResources>(tree && managedPath, revision);
  const allHooks = React.useMemo(() => hooksIn(application, tree), [application, tree]);
  const [resourcePath, toRead] = [pathOf(application, 'resource'), allHooks.slice(0, MOST_HOOKS)];
  const hooks = useAnswer<HookObjects>(tree && resourcePath, toRead.map(versionOf).join(), (earlier) =>
    readHooks(resourcePath, toRead, earlier),
  );
  const loggedOut = [treeAnswer, managed, hooks].some(({ failure }) => failure === LOGGED_OUT);
  // Without a login Argo CD gives only some of its settings, so they are read again after the next one.
  const settings = useAnswer<ServerSettings>(loggedOut ? undefined : 'api/v1/settings');
  const version = useAnswer<{ Version?: string }>('api/version');

  const listed = React.useMemo(() => liveObjectsIn(managed.value), [managed]);
  const inputs = [application, tree, resource, managed, hooks, settings, version];
  const family = React.useMemo(() => {
    if (!tree || [managed, hooks, settings, version].some(({ value, failure }) => !value && !failure)) return undefined;
    const objects = [...listed, ...(hooks.value?.values() ?? []), ...(resource ? [resource] : [])];
    return shared(inputs, () =>
      familyOfApplication({ application, tree, objects, settings: settings.value, version: version.value?.Version }),
    );
  }, inputs);

  const isBehind = family?.isBehind === true && !managed.failure;
  React.useEffect(() => {
    const timers = isBehind ? CATCH_UP_MS.map((ms) => setTimeout(() => readAgain(managedPath), ms)) : [];
    return () => timers.forEach(clearTimeout);
  }, [isBehind, managedPath, revision]);

  if (loggedOut) return { loggedOut, problems: ['Your login has expired, so Kinship cannot tell what is safe.'] };
  const problems = [
    ...problemOf(treeAnswer, "the Application's tree"),
    ...problemOf(managed, "the objects' annotations, so some marks are unknown"),
    ...problemOf(hooks, 'every object that it lists as a hook, so some Tracking links and marks are unknown'),
    ...(allHooks.length > MOST_HOOKS ? [`Only ${MOST_HOOKS} of the ${allHooks.length} ${UNREAD_HOOKS}`] : []),
    ...problemOf(settings, 'its settings, so some marks may be unknown'),
    ...problemOf(version, 'its version, so some marks may be unknown'),
  ];
  return { family, problems };
}
