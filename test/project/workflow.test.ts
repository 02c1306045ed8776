import { expect, test } from '@jest/globals';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { parse } from 'yaml';
import { program, projectPath, run } from '../support/index.ts';

const actionlint = await program('actionlint');
const text = readFileSync(projectPath('.github/workflows/ci.yaml'), 'utf8');

test('actionlint finds nothing in any workflow', async () => {
  const files = readdirSync(projectPath('.github/workflows')).map((file) => projectPath('.github/workflows', file));
  expect(await run(actionlint, files)).toEqual({ code: 0, stdout: '', stderr: '' });
});

test('actionlint would find a mistake', async () => {
  const { code, stdout } = await run(actionlint, ['-'], { stdin: text.replace('matrix.node', 'matrix.nod') });
  expect([code, stdout]).toEqual([1, expect.stringContaining('"nod" is not defined')]);
});

test('the workflow runs every check, also on the oldest Node.js that the package allows, and builds the image', () => {
  const { jobs } = parse(text);
  const { engines } = JSON.parse(readFileSync(projectPath('package.json'), 'utf8'));
  expect(jobs.test.steps).toContainEqual({ run: '.ci/run' });
  expect(statSync(projectPath('.ci/run')).mode & 0o100).toBeTruthy();
  expect(jobs.test.strategy.matrix.node).toContain(engines.node.replace('>=', ''));
  expect(jobs.image.steps).toContainEqual({ run: expect.stringMatching(/^docker build /) });
});

test('a release waits for every check, and only then builds, signs and publishes', () => {
  const { jobs } = parse(readFileSync(projectPath('.github/workflows/release.yaml'), 'utf8'));
  expect([jobs.check.uses, jobs.publish.needs]).toEqual(['./.github/workflows/ci.yaml', 'check']);
  expect(JSON.stringify(jobs.publish.steps)).toMatch(
    /npm run release.*linux\/amd64,linux\/arm64.*cosign sign .*helm push.*gh release create/,
  );
});
