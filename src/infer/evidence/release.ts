/** Finds the objects of a Helm release under the custom resource that installs it. */
import type { CachedObject } from '../../model/cached-object.ts';
import { groupBy } from '../../model/group-by.ts';
import { own, type KubeObject } from '../../model/object.ts';
import { quote } from '../../policy/cel/write.ts';
import { fixedParent, isWrittenBy, metadataText } from '../expressions.ts';
import type { Inventory } from '../inventory.ts';
import { operatorManager } from '../writers.ts';
import { hasWord, WEIGHT, type Evidence } from './evidence.ts';
import { fieldsOf } from './references.ts';
import { RELEASE_NAME, RELEASE_NAMESPACE } from '../../model/keys.ts';

/** Groups objects by the `namespace/name` of their release. */
export function byRelease(children: readonly CachedObject[], { traceOf }: Inventory): Map<string, CachedObject[]> {
  const releaseOf = (child: CachedObject): string =>
    [RELEASE_NAMESPACE, RELEASE_NAME].map((key) => own(traceOf(child).annotations, key) ?? '').join('/');
  return groupBy(
    children.filter((child) => own(traceOf(child).annotations, RELEASE_NAME)),
    releaseOf,
  );
}

/** The namespaces and names that the resource's release may have. There are none unless it names a chart or a release. */
function releasesOf(parent: CachedObject, object: KubeObject): (readonly [string, string])[] {
  const fields = fieldsOf(object).filter(({ path }) => !hasWord(path, ['values', 'depends']));
  const valuesFor = (pattern: RegExp): string[] =>
    fields.filter(({ path }) => pattern.test(path)).map(({ pointer }) => pointer.name);
  const stated = valuesFor(/release(\.?name)?$/i);
  const installs = fields.some(({ path }) => hasWord(path, ['chart', 'helm']));
  if (!installs && !fields.some(({ path }) => /^status\..*release/i.test(path))) return [];
  const [target] = valuesFor(/^spec\.(?!.*(ref|storage|chart)).*namespace$/i);
  const namespace = target ?? parent.namespace;
  return [...new Set(stated.length > 0 ? stated : [parent.name])].map((name) => [namespace, name]);
}

export function releaseEvidence(
  parent: CachedObject,
  object: KubeObject,
  releases: ReadonlyMap<string, readonly CachedObject[]>,
  inventory: Inventory,
): Evidence[] {
  if (releases.size === 0) return [];
  return releasesOf(parent, object).flatMap(([namespace, name]) =>
    (releases.get(`${namespace}/${name}`) ?? []).map((child): Evidence => {
      const operator = operatorManager(child, parent, inventory);
      const description = `Helm's annotations name the release that the ${parent.kind.kind} installs`;
      const common = { child, parent, weight: WEIGHT.reported, place: 'release', description } as const;
      // Anyone can install a release of any name, so the rule asks for the operator's writes, or for this one release.
      if (operator && operator !== 'helm' && name === parent.name && [namespace, ''].includes(parent.namespace)) {
        const annotation = { key: RELEASE_NAME, ...(parent.namespace && { namespaceKey: RELEASE_NAMESPACE }) };
        return { ...common, matcher: { annotation }, narrowing: { where: isWrittenBy(operator) } };
      }
      const is = (key: string, value: string): string => `${metadataText('annotation', key)} == ${quote(value)}`;
      const where = `${is(RELEASE_NAME, name)} && ${is(RELEASE_NAMESPACE, namespace)}`;
      return { ...common, matcher: fixedParent(parent), narrowing: { where } };
    }),
  );
}
