/** `impact` on one object with many owners, all of which go. The time must grow in proportion. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { configMap, MAIN, tempFolder } from '../support/index.ts';
import { repeat, timed, type Figure, type Settings } from './measure.ts';

const referenceTo = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', name, uid: name });

function saved(count: number): string {
  const names = Array.from({ length: count }, (_, i) => `owner-${i}`);
  const owned = (name: string, by: string[]) =>
    configMap(name, 'bench', { uid: name, ownerReferences: by.map(referenceTo) });
  const items = [owned('root', []), ...names.map((name) => owned(name, ['root'])), owned('child', names)];
  return JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
}

export async function owners({ runs, scale }: Settings): Promise<Figure[]> {
  const folder = tempFolder();
  const secondsFor = async (count: number): Promise<number[]> => {
    const file = join(folder.path, `${count}.json`);
    writeFileSync(file, saved(count));
    return repeat(runs, async () => {
      const { stdout, seconds } = await timed(process.execPath, [
        MAIN,
        'impact',
        'cm/root',
        '--from',
        file,
        '-o',
        'json',
      ]);
      if (stdout.match(/"Deleted"/g)?.length !== count + 2)
        throw new Error(`not all were deleted:\n${stdout.slice(0, 500)}`);
      return seconds;
    });
  };
  const [few, many] = [Math.ceil(2000 * scale), Math.ceil(8000 * scale)];
  const [baselines, values] = [await secondsFor(few), await secondsFor(many)];
  folder.remove();
  const what = `impact on a child of ${many} owners, against one of ${few}`;
  return [{ what, unit: 's', values, baselines, target: { on: 'ratio', most: 4 } }];
}
