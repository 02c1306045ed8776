/** The access that the controller needs for one policy: what its watch plan reads, plus the kinds of their owners. */
import type { Catalog } from '../../model/catalog.ts';
import { EVENT, NAMESPACE } from '../../model/kind.ts';
import { isRecord, own } from '../../model/object.ts';
import { accessToChild, setsOf, type Access, type Policy } from '../../policy/policy.ts';
import type { ObjectSetSpec } from '../../policy/schema/sets.ts';
import { resourceOf, resourcesOf, type Resource, type ResourceOptions } from '../resources/resources.ts';

export interface Permission extends Resource {
  readonly access: Access;
}

/** The kinds that own a built-in workload kind, directly or through other owners. */
const WORKLOAD_OWNERS: Readonly<Record<string, readonly string[]>> = {
  Pod: [
    ...['ReplicaSet.apps', 'Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps'],
    ...['Job.batch', 'CronJob.batch', 'ReplicationController'],
  ],
  'ReplicaSet.apps': ['Deployment.apps'],
  'Job.batch': ['CronJob.batch'],
};

function writtenKinds({ document: { status } }: Policy): string[] {
  const kinds: unknown[] = isRecord(status) && Array.isArray(status.writtenKinds) ? status.writtenKinds : [];
  return kinds.filter((id): id is string => typeof id === 'string' && !id.startsWith('*'));
}

export function needsOf(
  policy: Policy,
  catalog: Catalog,
  options: ResourceOptions,
): { needs: Permission[]; unknown: string[]; leftOver: string[] } {
  const needs: Permission[] = [];
  const unknown = new Set<string>();
  const resolve = (set: Pick<ObjectSetSpec, 'kinds' | 'categories'> = {}): readonly Resource[] => {
    const found = resourcesOf(set, catalog, options);
    found.unknown.forEach((message) => unknown.add(message));
    return found.resources;
  };
  const need = (access: Access, resources: readonly Resource[]): void =>
    resources.forEach((resource) => needs.push({ ...resource, access }));
  const ownersOf = (resources: readonly Resource[]): readonly Resource[] =>
    resolve({ kinds: resources.flatMap(({ kind }) => own(WORKLOAD_OWNERS, kind?.id ?? '') ?? []) });

  const sets = setsOf(policy);
  const parents = resolve(policy.parent?.spec);
  for (const { spec } of sets) need('read', resolve(spec));
  need('read', resolve({ kinds: policy.document.spec.ancestorKinds }));
  if (sets.some(({ namespaceSelector }) => namespaceSelector.length > 0)) need('read', [resourceOf(NAMESPACE)]);

  for (const rule of policy.rules) {
    const children = resolve(rule.children.spec);
    if (rule.matchers.some(({ type }) => type === 'event')) need('read', [resourceOf(EVENT)]);
    if (rule.matchers.some(({ type }) => type === 'owner')) need('read', ownersOf(children));
    // An Owner link reads the parent's owners to rule out a cycle, and a Tracking link to find a tracking-id.
    if (rule.link === 'Owner' || rule.link === 'Tracking') need('read', ownersOf(parents));
    if (policy.mode === 'Audit') continue;
    for (const child of children) need(accessToChild(rule, child.kind?.id), [child]);
    if (rule.rollUp) need('annotate', parents);
  }

  // Links made by an earlier version of the policy must still be withdrawn, unless their kind no longer exists.
  const leftOver = resourcesOf({ kinds: writtenKinds(policy) }, catalog).resources.filter(
    (written) => !needs.some(({ kind, access }) => kind?.id === written.kind?.id && access !== 'read'),
  );
  need('own', leftOver);
  return { needs, unknown: [...unknown], leftOver: leftOver.flatMap(({ kind }) => kind?.id ?? []) };
}
