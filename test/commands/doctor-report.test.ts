/** The parts of `doctor` that need no cluster: the baseline, the exit code and Markdown. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { findingsAsMarkdown } from '../../src/cli/render/doctor-markdown.ts';
import { toJson, toYaml } from '../../src/cli/render/output.ts';
import { Baseline, placeOfEntry } from '../../src/commands/doctor/baseline.ts';
import type { Finding } from '../../src/commands/doctor/finding.ts';
import { failsRun, type ClusterReport } from '../../src/commands/doctor/report.ts';
import { tempFolder } from '../support/index.ts';

const folder = tempFolder();
afterAll(() => folder.remove());

let files = 0;
function baselineOf(content: string | Buffer) {
  const path = join(folder.path, `${files++}.yaml`);
  writeFileSync(path, content);
  return Baseline.read([path]);
}

const finding = (name: string, more: Partial<Finding> = {}): Finding => ({
  object: { apiVersion: 'velero.io/v1', kind: 'Backup', namespace: 'shop', name },
  risk: 'Prune',
  message: 'It is pruned.',
  family: 'Velero',
  remedy: 'Run `kinship suggest`.',
  ...more,
});
const report = (more: Partial<ClusterReport>): ClusterReport => ({
  context: 'eu',
  findings: [],
  accepted: 0,
  objects: 3,
  skipped: [],
  ...more,
});

test.each([
  ['JSON', toJson([finding('007')])],
  ['YAML', toYaml([[finding('007')]])],
  ['what PowerShell saves', Buffer.from(`\ufeff${toYaml([[finding('007')]]).replaceAll('\n', '\r\n')}`, 'utf16le')],
])('a baseline in %s accepts that risk on that object, and nothing else', async (_format, content) => {
  const baseline = await baselineOf(content);
  const as = (change: object) => finding('007', { object: { ...finding('007').object, ...change } });
  expect(baseline.accept({ ...as({ apiVersion: 'velero.io/v2' }), message: 'Reworded.' }, 'eu')).toBe(true);
  const others = [{ name: '7' }, { namespace: 'web' }, { apiVersion: 'other.io/v1' }, { kind: 'Restore' }].map(as);
  expect([...others, finding('007', { risk: 'Delete' })].filter((one) => baseline.accept(one, 'eu'))).toEqual([]);
});

test('an entry can have wildcards, a context and a detail, and one that accepts nothing is found', async () => {
  const baseline = await baselineOf(`
- { risk: Prune, object: { kind: Backup, namespace: '*', name: nightly-* }, context: eu, why: They expire. }
- { risk: Prune, object: { kind: Backup, namespace: shop, name: one }, detail: as agreed }
- { risk: Prune, object: { kind: Backup, namespace: shop, name: gone } }
- { risk: Prune, object: { kind: Backup, namespace: shop, name: gone }, context: asia }
`);
  expect(['eu', 'us'].map((context) => baseline.accept(finding('nightly-1'), context))).toEqual([true, false]);
  const details = ['as agreed', 'worse'];
  expect(details.map((detail) => baseline.accept(finding('one', { detail }), 'eu'))).toEqual([true, false]);
  expect(baseline.unused(['eu', 'us']).map(placeOfEntry)).toEqual([expect.stringMatching(/\.yaml:4:/)]);
});

test.each(['', '[]\n', '# Nothing yet.\n'])('the baseline %j accepts nothing', async (content) => {
  expect((await baselineOf(content)).accept(finding('one'), 'eu')).toBe(false);
});

test.each([
  ['- risk: Prunes\n  object: { kind: Pod, name: a }', /:1:9: .*risk: must be one of Prune/],
  ['- risk: Prune\n  object: { kind: Pod }', /:2:3: .*object.name: is required/],
  ['- risk: Prune\n  object: { kind: Pod, name: a, namepsace: b }', /:2:3: .*object: must be a mapping of kind/],
  ['No findings among 3 objects.', /:1:1: .*not a finding/],
  ['[{"risk": "Prune"', /\.yaml:1:/],
])('the baseline %j is refused with its place', async (content, message) => {
  await expect(baselineOf(content)).rejects.toThrow(message);
});

test('a run fails on the chosen risks, on a partial read if it is strict, and on a cluster that was not checked', () => {
  const [found, partial] = [report({ findings: [finding('one')] }), report({ skipped: ['skipped secrets'] })];
  expect([failsRun(found, {}), failsRun(found, { failOn: ['Prune'] })]).toEqual([true, true]);
  const advice = report({ findings: [finding('one', { risk: 'HelmConflict' })] });
  expect([failsRun(advice, {}), failsRun(advice, { failOn: ['HelmConflict'] })]).toEqual([false, true]);
  expect(failsRun(found, { failOn: ['Delete'], strict: true })).toBe(false);
  expect([failsRun(partial, {}), failsRun(partial, { failOn: [], strict: true })]).toEqual([false, true]);
  expect(failsRun(report({ failure: 'no answer' }), { failOn: [] })).toBe(true);
});

test("in Markdown, users' text is never markup, a link or a mention", () => {
  const hostile = finding('a`b\n# <img>', { detail: 'owned by @team [x](y) *z* https://example.com', family: '_F_' });
  expect(findingsAsMarkdown([report({ findings: [hostile], skipped: ['skipped <b>'] })])).toEqual([
    '## kinship doctor',
    '',
    '**1 Prune among 3 objects.** Not everything could be read, so there may be more.',
    '',
    '- skipped `<b>`',
    '',
    '### `_F_`',
    '',
    '**Prune:** It is pruned.',
    '',
    '- `` Backup shop/a`b\\n# <img> `` owned by `@team` `[x](y)` `*z*` `https://example.com`',
    '',
    '> **Remedy:** Run `kinship suggest`.',
  ]);
});
