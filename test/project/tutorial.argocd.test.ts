/** Follows docs/tutorial.md as a reader does: on the demo's cluster, with the demo's `export` lines, in an empty folder. */
import { afterAll, expect, test } from '@jest/globals';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { productEnv, projectPath, run, spawnOwned, tempFolder, waitFor } from '../support/index.ts';

const page = readFileSync(projectPath('docs/tutorial.md'), 'utf8');
const folder = tempFolder();
afterAll(() => folder.remove());

/** Each `sh` block, with the block of output that directly follows it, if there is one. */
const steps = [...page.matchAll(/^```sh\n([^]*?)^```\n(?:\n```(?:text|yaml)\n([^]*?)^```)?/gm)];

/** The page writes "…" where it leaves output out. */
function asPattern(printed) {
  const parts = printed.split('…').map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return new RegExp(parts.join('[^]*?'));
}

test("the tutorial's commands print what it shows", async () => {
  expect(steps).toHaveLength(6);
  expect(page).toContain('`npm run demo -- --keep`');
  const args = ['--import=tsx', 'demo/main.ts', '--keep'];
  const demo = spawnOwned(process.execPath, args, { cwd: projectPath(), env: { NO_COLOR: '1' } });
  const ended = once(demo, 'close');
  let text = '';
  for (const stream of [demo.stdout, demo.stderr]) stream.setEncoding('utf8').on('data', (chunk) => (text += chunk));
  try {
    await waitFor(() => text.includes('/metrics') || demo.exitCode !== null, 'the demo ends its story', 170);
    expect(text).toContain('The cluster stays up');
    const exportLines = text.match(/^ *export .*/gm);
    expect(exportLines).toHaveLength(3);

    for (const [, commands, printed] of steps) {
      const script = [...exportLines, commands].join('\n');
      const result = await run('bash', ['-e', '-o', 'pipefail', '-c', script], { cwd: folder.path, env: productEnv() });
      const code = commands.includes('# exits with 1') ? 1 : 0;
      if (result.code !== code)
        throw new Error(`${commands}exited with ${result.code}:\n${result.stdout}${result.stderr}`);
      if (printed) expect(result.stdout).toMatch(asPattern(printed));
    }
  } finally {
    demo.kill('SIGINT');
    await ended;
  }
}, 300_000);
