/** `plan` against `kyverno apply` with a mutate-existing policy, on the same YAML files. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { configMap, MAIN, obj, program, tempFolder, type Obj } from '../support/index.ts';
import { repeat, timed, type Figure, type Settings } from './measure.ts';
import { db, linking } from './stage.ts';

const KYVERNO = obj(
  'kyverno.io/v1',
  'ClusterPolicy',
  'link',
  undefined,
  {},
  {
    spec: {
      rules: [
        {
          name: 'link',
          match: { any: [{ resources: { kinds: ['example.com/v1/Db'] } }] },
          mutate: {
            targets: [
              {
                apiVersion: 'v1',
                kind: 'ConfigMap',
                namespace: '{{request.object.metadata.namespace}}',
                name: '{{request.object.metadata.name}}-config',
              },
            ],
            patchStrategicMerge: {
              metadata: {
                ownerReferences: [
                  {
                    apiVersion: 'example.com/v1',
                    kind: 'Db',
                    name: '{{request.object.metadata.name}}',
                    uid: '{{request.object.metadata.uid}}',
                  },
                ],
              },
            },
          },
        },
      ],
    },
  },
);

function check(who: string, stdout: string, link: RegExp, pairs: number): void {
  const links = stdout.match(link)?.length ?? 0;
  if (links !== pairs) throw new Error(`${who} showed ${links} links, not ${pairs}:\n${stdout.slice(-1500)}`);
}

export async function plan({ runs, scale }: Settings): Promise<Figure[]> {
  const [pairs, folder] = [10_000 * scale, tempFolder()];
  const save = (name: string, objects: Obj[]) => {
    writeFileSync(join(folder.path, name), objects.map((object) => stringify(object)).join('---\n'));
    return join(folder.path, name);
  };
  const each = (make: (i: number) => Obj) => Array.from({ length: pairs }, (_, i) => make(i));
  const parents = save(
    'parents.yaml',
    each((i) => db(i, 'bench', { uid: `db-uid-${i}` }, { spec: { size: 3 } })),
  );
  const children = save(
    'children.yaml',
    each((i) => configMap(`db-${i}-config`, 'bench', { uid: `uid-${i}` }, { data: { a: 'b' } })),
  );
  const ours = [
    MAIN,
    'plan',
    save('ours.yaml', [linking({ name: { templates: ['{parent}-config'] } })]),
    '--from',
    parents,
    '--from',
    children,
  ];
  const theirs = ['apply', save('theirs.yaml', [KYVERNO]), '--resource', parents, '--target-resource', children];
  try {
    const results = await repeat(runs, async () => {
      const [kyverno, kinship] = [await timed(await program('kyverno'), theirs), await timed(process.execPath, ours)];
      check('Kyverno', kyverno.stdout, /ownerReferences:/g, pairs);
      check('Kinship', kinship.stdout, /\+.*Db.*db-\d+/g, pairs);
      return { kyverno, kinship };
    });
    const of = (field: 'seconds' | 'peakMiB') => ({
      values: results.map(({ kinship }) => kinship[field]),
      baselines: results.map(({ kyverno }) => kyverno[field]),
    });
    return [
      { what: `plan, ${pairs} pairs from files`, unit: 's', ...of('seconds'), target: { on: 'ratio', most: 0.1 } },
      { what: 'Peak RSS of that plan', unit: 'MiB', ...of('peakMiB'), target: { on: 'ratio', most: 0.5 } },
    ];
  } finally {
    folder.remove();
  }
}
