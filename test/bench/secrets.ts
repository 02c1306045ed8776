/** Tracking links, with no Node.js flag. The baseline is client-node's `makeInformer` on the same Secrets. */
import { randomBytes } from 'node:crypto';
import { secret, TRACKING_ID } from '../support/index.ts';
import { repeat, timed, type Figure, type Settings } from './measure.ts';
import { BY_LABEL, linking, Stage } from './stage.ts';

export function secrets({ runs, scale }: Settings): Promise<Figure[]> {
  const count = 10_000 * scale;
  return Stage.with(async (stage) => {
    await stage.families(
      count,
      (name, meta) => secret(name, 'bench', meta, { data: { key: randomBytes(8192).toString('base64') } }),
      (i) => ({ annotations: { [TRACKING_ID]: `app:example.com/Db:bench/db-${i}` } }),
    );
    const results = await repeat(runs, async () => {
      const stock = await timed(process.execPath, stage.bare('makeInformer', { kubeconfig: stage.cluster.kubeconfig }));
      const { controller, peakMiB } = await stage.drain(linking(BY_LABEL, 'Secret', 'Tracking'), count);
      await stage.rewind(controller);
      return { stock: stock.peakMiB, peakMiB };
    });
    const [values, baselines] = [results.map(({ peakMiB }) => peakMiB), results.map(({ stock }) => stock)];
    return [
      {
        what: `Peak RSS, ${count} Secrets of 8 KB`,
        unit: 'MiB',
        values,
        baselines,
        target: { on: 'value', most: 128 },
      },
    ];
  });
}
