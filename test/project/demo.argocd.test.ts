import { afterAll, expect, test } from '@jest/globals';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { eventually, output, program, projectPath, run, spawnOwned, tempFolder, waitFor } from '../support/index.ts';

const DEMO = ['--import=tsx', 'demo/main.ts'];
const scratch = tempFolder();
afterAll(() => scratch.remove());

/** The processes that `pid` has started. */
async function childrenOf(pid) {
  const rows = (await output('ps', ['-Ao', 'pid=,ppid='])).split('\n').map((row) => row.trim().split(/\s+/));
  return rows.filter(([, parent]) => Number(parent) === pid).map(([child]) => child);
}

test("the demo shows Argo CD's tree before and after Kinship, stays up on request, and leaves nothing", async () => {
  const kubeconfig = join(scratch.path, 'users-kubeconfig');
  writeFileSync(kubeconfig, 'not to be read or written');
  const env = { KUBECONFIG: kubeconfig, TMPDIR: scratch.path, NO_COLOR: '1' };
  const demo = spawnOwned(process.execPath, [...DEMO, '--keep'], { cwd: projectPath(), env });
  const ended = once(demo, 'close');
  let text = '';
  for (const stream of [demo.stdout, demo.stderr]) stream.setEncoding('utf8').on('data', (chunk) => (text += chunk));
  try {
    await waitFor(() => text.includes('/metrics') || demo.exitCode !== null, 'the demo ends its story', 170);
    expect(text).toContain('The cluster stays up');
    const [, , deploy, before, doctor, , after, sync, guard] = text.split(/^\d\. /m);

    expect(deploy).toMatch(/stand-in for Zalando's postgres-operator[^]*stand-in for Crossplane/);
    expect(before).toContain('Application/shop  OutOfSync');
    expect(before).toContain('XBucket/invoices-x7k2p  the next sync prunes this');
    expect(before).toMatch(/orphans[^]* StatefulSet\/orders/);
    const [[, syncBefore, deletionBefore], [, syncAfter, deletionAfter]] = [before, after].map((step) =>
      step.split('$ kinship impact'),
    );
    expect(syncBefore).toMatch(/deletes 1 object, 1 with data[^]*XBucket invoices-x7k2p {2}Deleted \(data\)/);
    expect(syncAfter).toContain('Syncing Application argocd/shop deletes nothing.');
    for (const deletion of [deletionBefore, deletionAfter]) {
      expect(deletion).toMatch(/XBucket invoices-x7k2p {2}Deleted \(data\)/);
      expect(deletion).toMatch(/PersistentVolumeClaim \S*pgdata-orders-1 {2}Deleted \(data\)/);
      expect(deletion).not.toContain('Unknown');
    }
    expect(doctor).toMatch(/Prune[^]*invoices-x7k2p/);
    expect(after).toContain('Application/shop  Synced  Healthy');
    expect(after).toMatch(/^ {2}├─ XBucket\/invoices-x7k2p {2}kept by Prune=false$/m);
    expect(after).toMatch(
      /^ {2}└─ postgresql\/orders[^]*^ {5}└─ StatefulSet\/orders[^]*^ {8}└─ Pod\/orders-1 {2}Healthy/m,
    );
    expect(after).toMatch(/1 orphan, in no Application:\s+Secret\/postgres\.orders/);
    expect(sync).toContain('Succeeded, and XBucket/invoices-x7k2p is still there');
    expect(guard).toMatch(
      /Failed: Deleting PersistentVolumeClaim media\/uploads[^]*annotated[^]*Succeeded, and uploads is gone/,
    );

    const [page] = /http:\S+application=shop/.exec(text);
    expect(await (await fetch(page)).text()).toContain('extensions.js');
    expect(await (await fetch(new URL('api/v1/applications/shop/resource-tree', page))).text()).toContain('XBucket');

    const [, kept] = /export KUBECONFIG='(.*)'/.exec(text);
    const kubectl = async (...args) =>
      output(await program('kubectl'), [`--kubeconfig=${kept}`, `--cache-dir=${dirname(kept)}/cache`, ...args]);
    expect(await kubectl('get', 'linkagepolicies', '-o=name')).toMatch(/crossplane\n.*zalando-postgres/);

    // The stand-ins delete what the story said that they would.
    const kinds = 'postgresqls,buckets,xbuckets,statefulsets,pods,services,secrets,pdb,pvc';
    const family = () => kubectl('get', kinds, '--namespace=shop', '-o=custom-columns=:.metadata.name', '--no-headers');
    for (const name of (await family()).trim().split('\n')) expect(deletionAfter).toContain(`${name}  Deleted`);
    await kubectl('delete', 'application/shop', '--namespace=argocd', '--wait=false');
    await eventually(async () => expect((await family()).trim()).toBe(''), 'the family is gone', 60);

    const servers = await childrenOf(demo.pid);
    expect(servers.length).toBeGreaterThanOrEqual(8);
    demo.kill('SIGINT');
    expect(await ended).toEqual([0, null]);
    expect(existsSync(kept)).toBe(false);
    expect(readdirSync(scratch.path).filter((name) => !name.startsWith('tsx-'))).toEqual(['users-kubeconfig']);
    expect(readFileSync(kubeconfig, 'utf8')).toBe('not to be read or written');
    const states = async () => (await run('ps', ['-o', 'stat=', '-p', servers.join(',')])).stdout;
    await eventually(async () => expect((await states()).replace(/Z\S*/g, '').trim()).toBe(''));
  } finally {
    demo.kill('SIGKILL');
  }
}, 300_000);

test('the demo refuses an unknown flag before it starts anything', async () => {
  const { code, stdout, stderr } = await run(process.execPath, [...DEMO, '--kep'], { cwd: projectPath() });
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(/--kep[^]*Usage: npm run demo/);
});
