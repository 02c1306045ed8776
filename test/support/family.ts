/** A namespace with a parent, and policies that see no other, so that the tests of a file can share one controller. */
import {
  configMap,
  crd,
  eventually,
  obj,
  policy,
  readyCondition,
  type Cluster,
  type Fields,
  type Obj,
} from './index.ts';

export const DB = 'Db.example.com';
export const DB_CRD = crd('example.com', 'Db');
export const BY_LABEL = { label: { key: 'db' } };

export async function family(cluster: Cluster, name: string, parentMeta: Fields = {}) {
  await cluster.namespace(name);
  const db = (parent: string, meta?: Fields, fields?: Fields) =>
    obj('example.com/v1', 'Db', parent, name, meta, fields);
  const inNamespace = { namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': name } } };
  const scoped = (rules: Fields[]) =>
    rules.map((rule) => ({ ...rule, children: { ...rule.children, ...inNamespace } }));
  return {
    db,
    scoped,
    one: await cluster.create(db('one', parentMeta)),
    child: (child: string, meta: Fields = {}): Promise<Obj> =>
      cluster.create(configMap(child, name, { ...meta, labels: { db: 'one', ...meta.labels } })),
    /** Creates a policy, and waits until the controller has reported on it. */
    async policy(rules: Fields[], spec?: Fields, policyName = name): Promise<Obj> {
      const created = await cluster.create(policy(policyName, DB, scoped(rules), spec));
      await reported(cluster, created);
      return created;
    },
  };
}

/** Waits until the status is about this version of the policy. */
export async function reported(cluster: Cluster, { metadata }: Obj): Promise<void> {
  await eventually(
    async () => (await readyCondition(cluster, metadata.name))?.observedGeneration >= metadata.generation,
    `${metadata.name} has a status`,
  );
}
