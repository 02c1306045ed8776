/**
 * Has a released Kinship write every sort of link, and prints the objects for the upgrade test:
 *
 *   npx tsx test/cluster/upgrade/record.ts BUILT_CHECKOUT_OF_THE_RELEASE > test/fixtures/upgrade/VERSION.yaml
 */
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { stringify } from 'yaml';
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
  readyCondition,
  rule,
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
  const kinds = ['ConfigMap', 'Pod', 'Bucket.example.com'];
  return rule({ kinds, selector: { matchLabels: { rule: name } } }, match, { name, ...fields });
}

function meta(ruleName: string, labels?: Fields, annotations?: Fields): Fields {
  return { labels: { rule: ruleName, db: 'one', ...labels }, annotations };
}

const child = (name: string, ...rest: Parameters<typeof meta>) => configMap(name, 'shop', meta(...rest));

const links = policy('links', DB, [
  ruleFor('retain'),
  ruleFor('delete', { onParentDelete: 'Delete' }),
  ruleFor('tracking', { link: 'Tracking' }),
  ruleFor('protect', { link: 'Protect' }),
  ruleFor('far', { crossNamespace: true }, { label: { key: 'db', namespaceKey: 'db-namespace' } }),
  ruleFor('event', {}, { event: { reason: 'Created', pattern: '^created (?P<name>.+)$' } }),
  ruleFor('gated', { requires: { kinds: [DB] } }),
  ruleFor('health', { link: 'None', health: { longRunning: true, ignore: true, rollUp: {} } }, { owner: {} }),
]);
const audited = policy('audited', DB, [ruleFor('audited')]);
const deleted = policy('deleted', DB, [ruleFor('deleted'), ruleFor('deleted-tracking', { link: 'Tracking' })]);

const wiped = [child('wiped-retain', 'retain'), child('wiped-delete', 'delete'), child('wiped-tracking', 'tracking')];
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

async function record(cluster: Cluster, release: string): Promise<Obj[]> {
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

const [release] = process.argv.slice(2);
if (!release) throw new Error('Name the folder of a built checkout of the release.');
const policyCrd = parseObjects(readFileSync(resolve(release, 'manifests/crd.yaml'), 'utf8'));
const cluster = await Cluster.start({ controllers: false, policyCrd: false, crds: [...policyCrd, ...CRDS] });
try {
  const documents = (await record(cluster, release)).map((object) => stringify(object, { version: '1.1' }));
  console.log(`# Recorded by test/cluster/upgrade/record.ts. Do not edit it.\n${documents.join('---\n').trimEnd()}`);
} finally {
  await cluster.stop();
}
