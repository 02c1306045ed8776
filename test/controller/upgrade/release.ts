/** Has a released Kinship write every sort of link. */
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  Cluster,
  configMap,
  Controller,
  event,
  eventually,
  gone,
  INSTANCE,
  metadata,
  obj,
  ownedBy,
  parseObjects,
  pod,
  policy,
  pvc,
  readyCondition,
  rule,
  secret,
  settle,
  SYNC_OPTIONS,
  TRACKING_ID,
  type Fields,
  type Obj,
} from '../../support/index.ts';
import { BY_LABEL, db, DB } from '../../support/proxy-stage.ts';
import { CRDS } from './recording.ts';

const COPIED_ID = { [TRACKING_ID]: 'shop:example.com/Db:shop/one' };
const COPIED_LABEL = { [INSTANCE]: 'shop' };
const TAKEN = { [SYNC_OPTIONS]: 'Validate=false' };

/** A rule for the children whose label `rule` names it. */
function ruleFor(name: string, fields: Fields = {}, match: Fields = BY_LABEL): Fields {
  const kinds = ['ConfigMap', 'Secret', 'PersistentVolumeClaim', 'Pod', 'Bucket.example.com', DB];
  return rule({ kinds, selector: { matchLabels: { rule: name } } }, match, { name, ...fields });
}

function meta(ruleName: string, labels?: Fields, annotations?: Fields): Fields {
  return { labels: { rule: ruleName, db: 'one', ...labels }, annotations };
}

const child = (name: string, ...rest: Parameters<typeof meta>) => configMap(name, 'shop', meta(...rest));
const disk = (name: string, ...rest: Parameters<typeof meta>) => pvc(name, 'shop', meta(...rest));

const links = policy('links', DB, [
  ruleFor('retain'),
  ruleFor('delete', { onParentDelete: 'Delete' }),
  ruleFor('tracking', { link: 'Tracking' }),
  ruleFor('merge', { link: 'Tracking', onGuardTaken: 'Merge' }),
  ruleFor('anchor', { link: 'Tracking', onGuardTaken: 'Anchor' }),
  ruleFor('protect', { link: 'Protect' }),
  ruleFor('far', { crossNamespace: true }, { label: { key: 'db', namespaceKey: 'db-namespace' } }),
  ruleFor('event', {}, { event: { reason: 'Created', pattern: '^created (?P<name>.+)$' } }),
  ruleFor('gated', { requires: { kinds: [DB] } }),
  ruleFor('health', { link: 'None', health: { longRunning: true, ignore: true, rollUp: {} } }, { owner: {} }),
]);
const audited = policy('audited', DB, [ruleFor('audited')]);
const deleted = policy('deleted', DB, [ruleFor('deleted'), ruleFor('deleted-tracking', { link: 'Tracking' })]);

const wiped = [
  child('wiped-retain', 'retain'),
  child('wiped-delete', 'delete'),
  child('wiped-tracking', 'tracking'),
  child('wiped-merged', 'merge', {}, TAKEN),
];
const byEvent = child('by-expired-event', 'event');
const children = [
  child('retain', 'retain'),
  child('retain-exposed', 'retain', COPIED_LABEL),
  child('delete', 'delete'),
  child('tracking-borrowed-id', 'tracking'),
  child('tracking-borrowed-installation-id', 'tracking', { db: 'two' }),
  child('tracking-copied-id', 'tracking', {}, COPIED_ID),
  child('tracking-copied-label', 'tracking', COPIED_LABEL),
  child('guard-taken-kept', 'tracking', {}, { ...COPIED_ID, ...TAKEN }),
  child('guard-taken-anchored', 'tracking', COPIED_LABEL, TAKEN),
  child('guard-taken-borrowed-id', 'tracking', {}, TAKEN),
  child('guard-set-by-a-person', 'tracking', {}, { [SYNC_OPTIONS]: 'Prune=false,Delete=false' }),
  child('merged-borrowed-id', 'merge', {}, TAKEN),
  child('merged-copied-label', 'merge', COPIED_LABEL, TAKEN),
  child('anchor-asked-for', 'anchor', COPIED_LABEL, TAKEN),
  child('helm-hook', 'tracking', {}, { 'helm.sh/hook': 'post-delete' }),
  db('parent-itself', 'shop', meta('tracking')),
  disk('disk-borrowed-id', 'tracking'),
  disk('disk-fallback-anchor', 'tracking', COPIED_LABEL, TAKEN),
  disk('disk-protect', 'protect', COPIED_LABEL),
  disk('disk-retain', 'retain'),
  secret('secret-protect', 'shop', meta('protect', {}, COPIED_ID)),
  child('protect', 'protect', COPIED_LABEL),
  child('no-parent-anchored', 'retain', { ...COPIED_LABEL, db: 'absent' }),
  child('no-parent-guarded', 'tracking', { ...COPIED_LABEL, db: 'absent' }),
  child('gated', 'gated'),
  child('frozen-by-audit', 'audited'),
  child('anchor-outlives-policy', 'deleted', COPIED_LABEL),
  child('guards-outlive-policy', 'deleted-tracking', COPIED_LABEL),
  configMap('other-namespace', 'default', meta('far', { 'db-namespace': 'shop' })),
  obj('example.com/v1', 'Bucket', 'cluster-scoped', undefined, meta('far', { 'db-namespace': 'shop' })),
  pod('retained-pod', 'shop', meta('retain')),
  byEvent,
  ...wiped,
];

/** Starts a cluster that has the CRD of the release in this folder. */
export function clusterOf(release: string): Promise<Cluster> {
  const policyCrd = parseObjects(readFileSync(resolve(release, 'manifests/crd.yaml'), 'utf8'));
  return Cluster.start({ controllers: ['garbagecollector'], policyCrd: false, crds: [...policyCrd, ...CRDS] });
}

/** Runs the release that is built in this folder, stops it, and returns the objects as it left them. */
export async function runRelease(cluster: Cluster, release: string): Promise<Obj[]> {
  const namespaces = [await cluster.namespace('shop'), 'kube-system'].map((name) => obj('v1', 'Namespace', name));
  const installed = { [TRACKING_ID]: 'shop:example.com/Db:shop/two', 'argocd.argoproj.io/installation-id': 'east' };
  const [one, two] = await cluster.createAll(
    db('one', 'shop', { annotations: COPIED_ID }),
    db('two', 'shop', { annotations: installed }),
  );
  const created = await cluster.create(event('created', one, 'Created', `created ${byEvent.metadata.name}`));
  const all = [...children, pod('long-running', 'shop', { ...meta('health'), ...ownedBy(one) })];
  await cluster.createAll(links, audited, deleted, ...all);

  const controller = await Controller.start(cluster, { command: [process.execPath, resolve(release, 'dist/main.js')] });
  for (const object of [...all, one]) {
    const isWritten = async () =>
      (await metadata(cluster, object)).managedFields.some(({ manager }: Fields) => manager.startsWith('kinship'));
    await eventually(isWritten, `Kinship has written to ${object.metadata.name}`);
  }
  await cluster.delete(deleted);
  await gone(cluster, deleted);
  await cluster.patch(audited, { spec: { mode: 'Audit' } });
  await eventually(async () => (await readyCondition(cluster, 'audited'))?.observedGeneration === 2);
  await cluster.delete(created);
  for (const object of wiped) await cluster.patch(object, { metadata: { managedFields: [{}] } });
  // The counts in a policy's status follow the writes by a few seconds.
  await settle(10);
  await controller.stop();
  return Promise.all([...namespaces, links, audited, one, two, ...all].map(async (ref) => (await cluster.get(ref))!));
}
