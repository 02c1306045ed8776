/** A repository of Applications, with the objects that a cluster would have after syncing it, saved for `--from`. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { app, appSpec, type Files } from '../support/gitops.ts';
import { configMap, INSTANCE, kinship, pvc, type Fields, type Obj } from '../support/index.ts';
import { repository } from './support.ts';

export const AUTOMATED = { syncPolicy: { automated: { prune: true } } };
export const MANUAL = { syncPolicy: {} };

export interface Member {
  disks?: string[];
  /** Disks that it tracks, and that have left Git already. */
  stale?: string[];
  spec?: Fields;
  source?: Fields;
  meta?: Fields;
  /** The Application in whose folder its manifest is. */
  parent?: string;
  /** Further manifests in its folder. */
  objects?: Obj[];
}

type Members = Record<string, Member>;

/** Each Application reads the folder of its name. */
export function platform(given: Members | ((url: string) => Members), extra: Obj[] = [], files: Files = {}) {
  const made = repository();
  const members = typeof given === 'function' ? given(made.url) : given;
  const manifest = (name: string, changes: Member = {}) => {
    const { spec = AUTOMATED, source, meta } = { ...members[name], ...changes };
    const finalizers = ['resources-finalizer.argocd.argoproj.io'];
    return app(name, appSpec(made.url, { path: name, ...source }, spec), { finalizers, ...meta });
  };
  const settings = { data: { 'application.resourceTrackingMethod': 'label' } };
  const saved = new Map<string, Obj>();
  const save = (object: Obj, fields: Fields = {}, labels?: Fields) => {
    const key = `${object.kind}-${object.metadata.name}`;
    const known = { ...object, ...saved.get(key), ...fields };
    saved.set(key, { ...known, metadata: { ...known.metadata, uid: key, ...(labels && { labels }) } });
  };
  for (const object of [configMap('argocd-cm', 'argocd', {}, settings), ...extra]) save(object);
  for (const [name, { disks = [], stale = [], objects = [], source }] of Object.entries(members)) {
    const children = Object.keys(members).filter((one) => members[one]!.parent === name);
    const inGit = [...disks.map((disk) => pvc(disk, 'shop')), ...children.map((one) => manifest(one)), ...objects];
    const all = [...inGit, ...stale.map((disk) => pvc(disk, 'shop'))];
    made.write(Object.fromEntries(inGit.map((one) => [`${source?.path ?? name}/${one.metadata.name}.json`, one])));
    for (const object of all) save(object, {}, { [INSTANCE]: name });
    const resources = all.map((object) => ({
      group: object.apiVersion.split('/').at(-2),
      kind: object.kind,
      namespace: object.metadata.namespace,
      name: object.metadata.name,
      status: inGit.includes(object) ? 'Synced' : 'OutOfSync',
      requiresPruning: !inGit.includes(object),
    }));
    save(manifest(name), { status: { resources } });
  }
  made.commit(files);
  made.merge();
  const from = join(made.folder.path, 'saved.json');
  writeFileSync(from, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [...saved.values()] }));

  const run = (...flags: string[]) => kinship(['impact', '--repo', made.clone, '--from', from, ...flags]);
  /** The exit code, and for each object its outcome with its marks. */
  const ask = async (change: Files, ...flags: string[]) => {
    made.write(change);
    const { code, stdout, stderr } = await run('--fail-on', 'data', '-o', 'json', ...flags);
    if (!stdout) throw new Error(stderr);
    const rows: Fields[] = JSON.parse(stdout);
    const marks = (row: Fields) =>
      ['waitsForSync', 'alreadyPending', 'recreated', 'accepted'].filter((one) => row[one]);
    const outcomes = rows.map((row) => [row.object.name, [row.outcome, ...marks(row)].join(' ')]);
    return { code, ...Object.fromEntries(outcomes) };
  };
  return { repository: made, from, manifest, run, ask };
}
