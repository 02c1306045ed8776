import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { kinship, parseObjects, projectPath, tempFolder } from '../support/index.ts';
import { yamlNames } from '../support/operator-fixtures.ts';

const folder = tempFolder();
afterAll(() => folder.remove());

/** Runs outside the repository, where no folder policies/ is in reach. */
const run = (...args: string[]) => kinship(args, { cwd: folder.path });
const shipped = (name: string) => readFileSync(projectPath(`policies/${name}.yaml`), 'utf8');
const namesIn = (yaml: string) =>
  parseObjects(yaml).flatMap(({ kind, metadata }) => (kind === 'LinkagePolicy' ? metadata.name : []));

test('it lists every shipped policy', async () => {
  const [text, json] = await Promise.all([run('policies'), run('policies', '-o', 'json')]);
  expect(text.stdout).toMatch(/^velero +Velero [\d.]+\d$/m);
  const rows = JSON.parse(json.stdout);
  expect(rows.map(({ name }: { name: string }) => name)).toEqual(yamlNames('policies'));
  expect(rows).toContainEqual({
    name: 'clickhouse',
    policies: ['clickhouse', 'clickhouse-keeper'],
    symptom: expect.stringMatching(/^PVCs get .* Argo CD prunes it, .*\.$/),
    policy: expect.stringMatching(/^guards them/),
    read: expect.stringMatching(/^Altinity/),
  });
});

test('it prints the named policies with their comments, each once', async () => {
  const [yaml, json] = await Promise.all([
    run('policies', 'velero', 'olm', 'velero'),
    run('policies', 'clickhouse', '-o', 'json'),
  ]);
  expect(yaml.stdout).toBe(`${shipped('velero')}---\n${shipped('olm')}`);
  expect(JSON.parse(json.stdout).items).toEqual(parseObjects(shipped('clickhouse')));
});

test('a name that is not shipped is bad usage, and the error offers the closest', async () => {
  const results = await Promise.all([run('policies', 'olm', 'valero'), run('plan', 'zalando'), run('validate', 'xyz')]);
  expect(results.map(({ code, stdout, stderr }) => [code, stdout, stderr])).toEqual([
    [2, '', 'kinship: valero: no such shipped policy; did you mean velero?\n'],
    [2, '', 'kinship: zalando: no such file, folder or shipped policy; did you mean zalando-postgres?\n'],
    [2, '', 'kinship: xyz: no such file, folder or shipped policy; `kinship policies` lists them\n'],
  ]);
});

test("a command takes a shipped policy's name, unless a file or folder of that name holds a policy", async () => {
  for (const name of ['velero', 'olm']) mkdirSync(join(folder.path, name));
  writeFileSync(join(folder.path, 'velero/values.yaml'), 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n');
  writeFileSync(join(folder.path, 'olm/own.yaml'), shipped('olm').replace('  name: olm', '  name: own'));
  const { stdout } = await run('generate', 'bundle', 'eck', 'velero', 'olm', '--offline', '--no-admission');
  expect(namesIn(stdout).sort()).toEqual(['eck', 'own', 'velero']);
});
