/** Runs `suggest` on plain objects. Each object says who wrote it, as the API server would record. */
import { policiesIn } from '../../src/commands/suggest/document.ts';
import { suggestFor } from '../../src/commands/suggest/suggest.ts';
import type { Inventory, Operator } from '../../src/infer/inventory.ts';
import { policyStateFromFile } from '../../src/evaluator/snapshot.ts';
import { nameOf } from '../../src/model/cached-object.ts';
import { splitKindId } from '../../src/model/kind.ts';
import { clusterReader, readInventory } from '../../src/read/read-inventory.ts';
import { Reader } from '../../src/read/reader.ts';
import { SavedCluster } from '../../src/read/saved.ts';
import { configMap, INSTANCE, obj, workload, type Fields, type Obj } from '../support/objects.ts';

/** The label by which the Application `shop` tracks its objects. */
export const TRACKED = { [INSTANCE]: 'shop' };

/** @param name `namespace/name`, or `/name` at cluster scope. The default namespace is `shop`. */
export function written(manager: string, id: string, name: string, meta: Fields = {}, fields: Fields = {}): Obj {
  const { kind, group } = splitKindId(id);
  const [own, namespace = 'shop'] = name.split('/').reverse();
  const fieldsV1 = { 'f:metadata': { 'f:labels': { [`f:${INSTANCE}`]: {} } } };
  const metadata = {
    uid: `${id}-${name}`,
    creationTimestamp: '2026-01-01T00:00:00Z',
    managedFields: [{ manager, operation: 'Update', fieldsV1 }],
    ...meta,
  };
  return obj(group ? `${group}/v1` : 'v1', kind, own!, namespace || undefined, metadata, fields);
}

/** An object that Argo CD has applied. @param statusBy The field manager of its status. */
export function fromGit(id: string, name: string, fields: Fields = {}, statusBy?: string, meta: Fields = {}): Obj {
  const object = written('argocd-controller', id, name, { ...meta, labels: { ...TRACKED, ...meta.labels } }, fields);
  if (statusBy) object.metadata.managedFields.push({ manager: statusBy, operation: 'Update', subresource: 'status' });
  return object;
}

export interface Surroundings {
  /** Argo CD's release, such as `v3.3.0`. */
  release?: string;
  health?: string;
  shipped?: Obj[];
  operators?: Operator[];
}

/** An Argo CD that tracks by label, with the Application `shop`. */
export function argoCd({ release, health = 'Healthy' }: Surroundings = {}): Obj[] {
  const data = { 'application.resourceTrackingMethod': 'label', 'application.instanceLabelKey': INSTANCE };
  const spec = { project: 'default', destination: { server: 'https://kubernetes.default.svc', namespace: 'shop' } };
  const name = 'argocd-application-controller';
  const labels = { 'app.kubernetes.io/name': name, 'app.kubernetes.io/component': 'application-controller' };
  return [
    configMap('argocd-cm', 'argocd', {}, { data }),
    obj('argoproj.io/v1alpha1', 'Application', 'shop', 'argocd', {}, { spec, status: { health: { status: health } } }),
    ...(release ? [workload('StatefulSet', name, 'argocd', labels, { image: `argoproj/argocd:${release}` })] : []),
  ];
}

function clustersOf(objects: Obj[], surroundings?: Surroundings) {
  const cluster = new SavedCluster([...objects, ...argoCd(surroundings)]);
  return { cluster, hub: cluster };
}

/** The test's own operators take the place of the known ones, and its `shipped` policies are read as if installed. */
export async function inventoryOf(objects: Obj[], surroundings: Surroundings = {}) {
  const { shipped = [], operators = [] } = surroundings;
  const audited = shipped.map((one) => ({ ...one, spec: { ...one.spec, mode: 'Audit' } }));
  const clusters = clustersOf([...objects, ...audited], surroundings);
  const inspection = await readInventory({ instanceLabels: [INSTANCE] }, clusters, { skipped: [], remarks: [] });
  const { installed, resultsFor } = inspection.inventory;
  const inventory: Inventory = {
    ...inspection.inventory,
    operators,
    installed: new Set(),
    shipped: new Map([...installed].map((name) => [name, name])),
    resultsFor: (entry) => resultsFor(entry).filter(({ rule }) => installed.has(rule.policy)),
  };
  return { inventory, reader: clusterReader(inspection) };
}

export async function suggested(objects: Obj[], surroundings?: Surroundings) {
  const { inventory, reader } = await inventoryOf(objects, surroundings);
  const report = await suggestFor(inventory, reader);
  const policies = report.suggestions.map(({ document }) => document as Obj);
  /** What the enforced drafts would write, by child, once these later objects exist too. */
  const writes = async (...later: Obj[]): Promise<Record<string, string>> => {
    const planner = await Reader.open(clustersOf([...objects, ...later], surroundings));
    const policyStates = policiesIn(report.suggestions).map((policy) => policyStateFromFile(policy, 'Enforce'));
    const evaluations = await planner.evaluate(planner.snapshot({ policyStates, instanceLabels: [INSTANCE] }));
    return Object.fromEntries(
      evaluations
        .filter(({ decision }) => decision.patch)
        .map(({ decision: { child, results } }) => [
          nameOf(child),
          [results[0]?.link, ...(results[0]?.parent ? [nameOf(results[0].parent)] : [])].join(' '),
        ]),
    );
  };
  return {
    report,
    inventory,
    policies,
    rules: policies.flatMap(({ spec }) => spec.rules as Fields[]),
    writes,
    parents: Object.fromEntries(
      [...report.inferred].map(([child, { parents }]) => [nameOf(child), parents.map(nameOf).join(' or ')]),
    ),
    causes: Object.fromEntries(
      report.omissions.flatMap(({ objects, cause }) => objects.map((one) => [nameOf(one), cause])),
    ),
  };
}
