import { afterAll, expect, test } from '@jest/globals';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, output, projectPath, run, tempFolder } from './index.ts';

const scratch = tempFolder();
afterAll(() => scratch.remove());

/** Runs code in a process of its own, with the named file of the lab as `lab`. */
function inProcess(file, code, env = {}) {
  const script = `const lab = await import(${JSON.stringify(projectPath('test/support', file))}); ${code}`;
  return run(process.execPath, ['--import=tsx', '--input-type=module', '-e', script], { cwd: projectPath(), env });
}

/** An empty cache, and a PATH whose only installer is a script that counts its calls. */
function machine(installer?: string) {
  const home = mkdtempSync(join(scratch.path, 'machine-'));
  const script = `#!/bin/sh
    PATH=/bin:/usr/bin; echo call >> '${home}/calls'; mkdir -p "$4/bin"; touch "$4/bin/helm"; ${installer}`;
  if (installer) writeFileSync(join(home, 'conda'), script, { mode: 0o755 });
  const env = { PATH: home, KINSHIP_LAB_CACHE: home, KINSHIP_LAB_HELM: '', MAMBA_EXE: '', CONDA_EXE: '' };
  return {
    helm: (more = {}) => inProcess('programs.ts', "console.log(await lab.program('helm'))", { ...env, ...more }),
    installs: () => readFileSync(join(home, 'calls'), 'utf8').trim().split('\n').length,
  };
}

test('two processes that need a program at once install it once', async () => {
  const { helm, installs } = machine('sleep 1');
  const [first, second] = await Promise.all([helm(), helm()]);
  expect(existsSync(first.stdout.trim())).toBe(true);
  expect(second.stdout).toBe(first.stdout);
  expect(installs()).toBe(1);
});

test('an install that was cut short is done again', async () => {
  const { helm, installs } = machine('[ -z "$DIE" ] || kill -s KILL $PPID');
  expect((await helm({ DIE: '1' })).code).toBeNull();
  expect((await helm()).code).toBe(0);
  expect(installs()).toBe(2);
});

test('without an installer, the message says what to install or which variable to set', async () => {
  const { helm } = machine();
  expect((await helm()).stderr).toMatch(/Install micromamba .* or set KINSHIP_LAB_HELM/);
  expect((await helm({ KINSHIP_LAB_HELM: '/bin/sh' })).stdout).toBe('/bin/sh\n');
  expect((await helm({ KINSHIP_LAB_HELM: '/no/helm' })).stderr).toContain('"/no/helm", which is not an executable');
});

test('processes and folders go with their owner, even after SIGKILL', async () => {
  const code = `
    const { pid } = lab.spawnOwned('sleep', ['300'], { stdio: 'ignore' });
    process.stdout.write(JSON.stringify([pid, lab.tempFolder().path]), () => process.kill(process.pid, 'SIGKILL'));`;
  const [pid, folder] = JSON.parse((await inProcess('processes.ts', code)).stdout);
  await eventually(() => !existsSync(folder));
  await eventually(async () => expect(await output('ps', ['-Ao', 'pid=,args='])).not.toContain(`${pid} sleep 300`));
});
