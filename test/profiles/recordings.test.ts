/**
 * Replays what real operators did through `kinship impact --from`, which must name exactly the objects that went.
 *
 * Each operator was built from its release and run against a real API server, garbage collector, StatefulSet controller
 * and Argo CD. The kubelet and the databases' own APIs were played, and no Crossplane provider ran. The objects were
 * listed before a deletion or a sync, and again once the operator was done.
 *
 * A recording's first line says what was done. Each further line is `["went" or "stayed", the object as it was before]`,
 * without a Secret's values and without fields that have no bearing on deletion, such as a Pod's spec.
 */
import { afterAll, expect, test } from '@jest/globals';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { kinship, projectPath, tempFolder, type Fields, type Obj } from '../support/index.ts';

const FOLDER = projectPath('test/fixtures/recordings');
const RECORDINGS = readdirSync(FOLDER).map((file) => {
  const lines = readFileSync(join(FOLDER, file), 'utf8').trim().split('\n');
  const [action, ...fates] = lines.map((line) => JSON.parse(line));
  const objects: Obj[] = fates.map(([, object]) => object);
  const went: Obj[] = fates.flatMap(([fate, object]) => (fate === 'went' ? [object] : []));
  return { name: file.replace('.jsonl', ''), action, objects, went };
});
/** No profile can tell which composed resources an edit drops, so it warns of their composites. */
const COMPOSITION_EDIT = 'crossplane-composition-edit';
/** The garbage collector and the operator, which orphans, race for the StatefulSet. Here the operator won. */
const RACED = { 'zalando-2-owner-references': ['ControllerRevision owned/orders-766f4897b5'] };
/** It goes with the namespace's last Cluster, and a profile cannot tell whether the other Cluster goes too. */
const UNKNOWN = { 'cloudnative-pg-delete': ['ConfigMap pg-two/cnpg-default-monitoring'] };

const scratch = tempFolder();
afterAll(() => scratch.remove());

function save(name: string, items: Obj[]): string {
  const path = join(scratch.path, name);
  writeFileSync(path, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  return path;
}

function questionOf({ delete: gone, application, manifests }: Fields): string[] {
  if (!gone) return [`application/${application}`, '-n', 'argocd', '--sync-to', save('manifests.json', manifests)];
  const { name, namespace } = gone.metadata;
  return [`${gone.kind}.${gone.apiVersion.split('/')[0]}/${name}`, ...(namespace ? ['-n', namespace] : [])];
}

const nameOf = ({ kind, metadata, name = metadata.name, namespace = metadata?.namespace }: Fields) =>
  `${kind} ${namespace ?? ''}/${name}`;

async function replay({ action, objects }: (typeof RECORDINGS)[number]) {
  const flags = ['--from', save('saved.json', objects), '--fail-on=data', '-o=json'];
  const { code, stdout, stderr } = await kinship(['impact', ...questionOf(action), ...flags]);
  if (!stdout) throw new Error(stderr);
  const rows: Fields[] = JSON.parse(stdout);
  const having = (outcome) => rows.flatMap((row) => (row.outcome === outcome ? nameOf(row.object) : [])).sort();
  return { deleted: having('Deleted'), unknown: having('Unknown'), code };
}

test.each(RECORDINGS.filter(({ name }) => name !== COMPOSITION_EDIT))('$name', async (recording) => {
  const { went } = recording;
  const losesData = went.some(({ kind }) => ['PersistentVolumeClaim', 'Secret', 'CloudBucket'].includes(kind));
  const deleted = [...went.map(nameOf), ...(RACED[recording.name] ?? [])].sort();
  const unknown = UNKNOWN[recording.name] ?? [];
  expect(await replay(recording)).toEqual({ deleted, unknown, code: losesData ? 1 : 0 });
});

test(`${COMPOSITION_EDIT} is stopped, for exactly the composites that lost a resource`, async () => {
  const recording = RECORDINGS.find(({ name }) => name === COMPOSITION_EDIT)!;
  const composites = recording.went.map(({ metadata }) => nameOf(metadata.ownerReferences[0])).sort();
  expect(await replay(recording)).toEqual({ deleted: [], unknown: composites, code: 1 });
});

test('no recording has the value of a Secret', () => {
  const secrets = RECORDINGS.flatMap(({ objects }) => objects).filter(({ kind }) => kind === 'Secret');
  expect(new Set(secrets.flatMap(Object.keys))).toEqual(new Set(['apiVersion', 'kind', 'metadata', 'type']));
});
