/** Runs `suggest` on plain objects. Each object says who wrote it, as the API server would record. */
import { ClusterView } from '../../src/deletion/cluster-view.ts';
import { predictionPaths } from '../../src/deletion/fields.ts';
import { Predictor } from '../../src/deletion/predictor.ts';
import type { Application, ArgoCd } from '../../src/argocd/argocd.ts';
import { suggestFor } from '../../src/commands/suggest/suggest.ts';
import { policyStateFromFile, Snapshot } from '../../src/evaluator/snapshot.ts';
import type { Inventory, ObjectReader, Operator } from '../../src/infer/inventory.ts';
import { NO_TRACE, traceOf } from '../../src/infer/traces.ts';
import { BUILTIN_KINDS, likelyPlural } from '../../src/model/builtin-kinds.ts';
import { nameOf } from '../../src/model/cached-object.ts';
import { Catalog } from '../../src/model/catalog.ts';
import { defineKind, kindIdOf, splitKindId } from '../../src/model/kind.ts';
import { policiesIn } from '../../src/commands/suggest/document.ts';
import { INSTANCE, obj, type Fields, type Obj } from '../support/objects.ts';
import { evaluateObjects, policyState } from '../support/decisions.ts';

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
  argocd?: Partial<ArgoCd>;
  health?: string;
  shipped?: Obj[];
  operators?: Operator[];
}

function catalogOf(objects: Obj[]): Catalog {
  const kinds = new Map(BUILTIN_KINDS.kinds.map((kind) => [kind.id, kind]));
  for (const object of objects.filter((one) => !kinds.has(kindIdOf(one)))) {
    const { kind, group } = splitKindId(kindIdOf(object));
    const namespaced = Boolean(object.metadata.namespace);
    kinds.set(kindIdOf(object), defineKind({ group, version: 'v1', kind, plural: likelyPlural(kind), namespaced }));
  }
  return new Catalog([...kinds.values()]);
}

export function inventoryOf(
  objects: Obj[],
  { argocd, health = 'Healthy', shipped = [], operators = [] }: Surroundings = {},
) {
  const options = { catalog: catalogOf(objects), instanceLabels: [INSTANCE] };
  const extra = options.catalog.kinds.map((kind) => ({ kind, paths: predictionPaths(kind.id) }));
  const snapshot = new Snapshot({
    ...options,
    extra,
    policyStates: shipped.map((one) => policyState(one, { mode: 'Audit' })),
  });
  const traces = new Map();
  snapshot.store.changes.subscribe(({ next, object }) => traces.set(next, traceOf(next!, object!)));
  const results = new Map(
    evaluateObjects(snapshot, objects).map(({ decision }) => [decision.child.uid, decision.results]),
  );
  const application: Application = {
    ...{ namespace: 'argocd', name: 'shop', project: 'default', destination: { namespace: 'shop' }, health },
    ...{ prunesAutomatically: false, syncOptions: [], inGit: new Map(), staleOperation: false },
  };
  const settings: ArgoCd = {
    method: 'label',
    labelKeys: [INSTANCE],
    applications: new Map([['shop', application]]),
    ...argocd,
  };
  const inventory: Inventory = {
    snapshot,
    predictor: new Predictor(
      new ClusterView({ argocd: settings, store: snapshot.store, catalog: snapshot.cache.catalog, saved: false }),
    ),
    operators,
    installed: new Set(),
    shipped: new Map(shipped.map(({ metadata }) => [metadata.name, metadata.name])),
    traceOf: (entry) => traces.get(entry) ?? NO_TRACE,
    resultsFor: ({ uid }) => results.get(uid) ?? [],
  };
  const planned = (policies, all: Obj[], more?) => {
    const policyStates = policies.map((policy) => policyStateFromFile(policy, 'Enforce'));
    const loaded = new Snapshot({ ...options, policyStates, extra: more });
    return { loaded, evaluations: evaluateObjects(loaded, all) };
  };
  const reader: ObjectReader = {
    each: async ({ kind }, _, visit) => objects.filter((one) => kindIdOf(one) === kind.id).forEach((one) => visit(one)),
    load: async (policies, more) => planned(policies, objects, more).loaded,
  };
  return { inventory, reader, planned };
}

export async function suggested(objects: Obj[], surroundings?: Surroundings) {
  const { inventory, reader, planned } = inventoryOf(objects, surroundings);
  const report = await suggestFor(inventory, reader);
  const policies = report.suggestions.map(({ document }) => document as Obj);
  /** What the enforced drafts would write, by child, once these later objects exist too. */
  const writes = (...later: Obj[]): Record<string, string> =>
    Object.fromEntries(
      planned(policiesIn(report.suggestions), [...objects, ...later])
        .evaluations.filter(({ decision }) => decision.patch)
        .map(({ decision: { child, results } }) => [
          nameOf(child),
          [results[0]?.link, ...(results[0]?.parent ? [nameOf(results[0].parent)] : [])].join(' '),
        ]),
    );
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
