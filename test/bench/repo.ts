/** `impact --repo` on a repository of many Helm Applications. */
import { ARGOCD_CRDS, configureArgoCd } from '../support/argocd-servers.ts';
import { app, appSpec, Repository, useRenderers, type Files } from '../support/gitops.ts';
import { Cluster, MAIN, pvc, TRACKING_ID } from '../support/index.ts';
import { repeat, timed, type Figure, type Settings } from './measure.ts';
import { inParallel } from './stage.ts';

const values = (i: number, disk: string): Files => ({ [`apps/${i}/values.yaml`]: { disk } });

function chartOf(i: number): Files {
  return {
    [`apps/${i}/Chart.yaml`]: { apiVersion: 'v2', name: `app-${i}`, version: '1.0.0' },
    [`apps/${i}/templates/disk.yaml`]: pvc('{{ .Release.Name }}-{{ .Values.disk }}', 'shop'),
    ...values(i, 'data'),
  };
}

/** The seconds of each run, for a change to the first of `count` Applications, and then to all. */
async function measure(count: number, runs: number): Promise<{ one: number[]; all: number[] }> {
  const each = (files: (i: number) => Files): Files =>
    Object.assign({}, ...Array.from({ length: count }, (_, i) => files(i)));
  const repository = new Repository(each(chartOf));
  const cluster = await Cluster.start({ crds: ARGOCD_CRDS, controllers: false });
  try {
    await configureArgoCd(cluster, { 'application.resourceTrackingMethod': 'annotation' });
    await cluster.namespace('shop');
    await inParallel(count, async (i) => {
      const [name, disk] = [`app-${i}`, `app-${i}-data`];
      const resources = [{ kind: 'PersistentVolumeClaim', namespace: 'shop', name: disk, status: 'Synced' }];
      const annotations = { [TRACKING_ID]: `${name}:/PersistentVolumeClaim:shop/${disk}` };
      await cluster.create({ ...app(name, appSpec(repository.url, { path: `apps/${i}` })), status: { resources } });
      await cluster.create(pvc(disk, 'shop', { annotations }));
    });
    const ask = (change: Files, lost: number) => {
      repository.commit(change);
      return repeat(runs, async () => {
        const args = [MAIN, 'impact', '--repo', repository.clone, '-o', 'json', '--kubeconfig', cluster.kubeconfig];
        const { stdout, seconds } = await timed(process.execPath, args);
        if (stdout.match(/"outcome": "Deleted"/g)?.length !== lost) throw new Error(`not ${lost} deleted:\n${stdout}`);
        return seconds;
      });
    };
    const one = await ask(values(0, 'other'), 1);
    return {
      one,
      all:
        count > 1
          ? await ask(
              each((i) => values(i, 'other')),
              count,
            )
          : one,
    };
  } finally {
    await cluster.stop();
    repository.folder.remove();
  }
}

export async function repo({ runs, scale }: Settings): Promise<Figure[]> {
  await useRenderers();
  const count = Math.round(200 * scale);
  const [alone, many] = [await measure(1, runs), await measure(count, runs)];
  return [
    {
      what: `impact --repo on a change to one of ${count} Applications, against that one alone`,
      unit: 's',
      values: many.one,
      baselines: alone.one,
      target: { on: 'ratio', most: 2 },
    },
    { what: `A change to all ${count}, against one of them`, unit: 's', values: many.all, baselines: many.one },
  ];
}
