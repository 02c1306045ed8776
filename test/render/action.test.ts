/** The Action's script, with a mock of GitHub on loopback and a script that stands in for the command, or runs it. */
import { afterAll, beforeEach, expect, test } from '@jest/globals';
import { once } from 'node:events';
import { chmodSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { writeFiles } from '../support/gitops.ts';
import { platform } from './platform.ts';
import { MAIN, productEnv, program, projectPath, run, tempFolder, type Fields } from '../support/index.ts';

const actionlint = await program('actionlint');
const folder = tempFolder();
const MARKER = '<!-- kinship-impact default -->\n';
const BOT = { login: 'github-actions[bot]', type: 'Bot' };
let github: { comments: Fields[]; writes: number; head: string; readOnly?: boolean; user?: Fields };

const server = createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url!, 'http://127.0.0.1');
  const [route, sent] = [`${request.method} ${pathname.replace('/repos/shop/platform', '')}`, await text(request)];
  const answer = (code: number, body: unknown = {}) => void response.writeHead(code).end(JSON.stringify(body));
  if (request.headers.authorization !== 'Bearer the-token') return answer(401);
  if (route === 'GET /user') return answer(github.user ? 200 : 403, github.user);
  if (route === 'GET /pulls/7') return answer(200, { head: { sha: github.head } });
  const [size, page] = [Number(searchParams.get('per_page')), Number(searchParams.get('page'))];
  if (route === 'GET /issues/7/comments') return answer(200, github.comments.slice((page - 1) * size, page * size));
  if (github.readOnly) return answer(403);
  const { body } = JSON.parse(sent);
  if (body.length > 65_536) return answer(422);
  github.writes++;
  if (route === 'POST /issues/7/comments')
    github.comments.push({ id: github.comments.length, body, user: github.user ?? BOT });
  else github.comments.find(({ id }) => route === `PATCH /issues/comments/${id}`)!.body = body;
  answer(200);
});
await once(server.listen(0, '127.0.0.1'), 'listening');

beforeEach(() => void (github = { comments: [], writes: 0, head: 'new' }));
afterAll(() => {
  server.close();
  folder.remove();
});

async function act(stdout: string, code: number, env: Fields = {}) {
  const path = (name: string) => join(folder.path, name);
  writeFiles(folder.path, {
    'bin/kinship': `#!${process.execPath}
      require('fs').writeFileSync('called.json', JSON.stringify({ args: process.argv.slice(2), env: process.env }));
      process.stdout.write(${JSON.stringify(stdout)});
      process.exitCode = ${code};`,
    'event.json': { pull_request: { number: 7, head: { sha: 'new' }, base: { ref: 'main' } } },
    summary: '',
  });
  chmodSync(path('bin/kinship'), 0o755);
  const result = await run(process.execPath, [projectPath('action/main.mjs')], {
    cwd: folder.path,
    env: {
      PATH: path('bin'),
      GITHUB_API_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      GITHUB_REPOSITORY: 'shop/platform',
      GITHUB_EVENT_PATH: path('event.json'),
      GITHUB_STEP_SUMMARY: path('summary'),
      INPUT_TOKEN: 'the-token',
      ...env,
    },
  });
  return {
    ...result,
    summary: readFileSync(path('summary'), 'utf8'),
    called: () => JSON.parse(readFileSync(path('called.json'), 'utf8')),
  };
}

const bodies = () => github.comments.map(({ body }) => body);

test('one comment follows the answers, and the job follows the exit code', async () => {
  const first = await act('Deletes a disk.\n', 1);
  expect(first.called().args).toEqual(['impact', '--repo', '.', '--fail-on', 'data', '-o', 'markdown', '--base=main']);
  expect([first.code, first.summary, bodies()]).toEqual([1, 'Deletes a disk.\n', [`${MARKER}Deletes a disk.`]]);
  expect([(await act('Deletes nothing.', 0)).code, bodies()]).toEqual([0, [`${MARKER}Deletes nothing.`]]);
  await act('Deletes nothing.', 0);
  expect(github.writes).toBe(2);
});

test.each([
  ['bad usage', 'Half an answer', 2, {}],
  ['an unreadable cluster', '', 1, {}],
  ['silence', '', 0, {}],
  ['a missing program', 'Deletes nothing.', 0, { PATH: '/nowhere' }],
])('after %s the job fails, and an earlier "deletes nothing" does not stay', async (_name, stdout, code, env) => {
  github.comments.push({ id: 0, body: `${MARKER}Deletes nothing.`, user: BOT });
  expect([(await act(stdout, code, env)).code, bodies()]).toEqual([1, [expect.stringContaining('could not check')]]);
});

test.each([undefined, { login: 'robot', type: 'User' }])(
  "its comment is found on a later page, and another's is left alone (%j)",
  async (user) => {
    github.user = user;
    github.comments = Array.from({ length: 150 }, (_, id) => ({
      id,
      body: `${MARKER}Old.`,
      user: id === 120 ? (user ?? BOT) : { login: 'someone', type: 'User' },
    }));
    await act('New.', 0);
    expect(github.comments.filter(({ body }) => body.endsWith('New.')).map(({ id }) => id)).toEqual([120]);
  },
);

test('each name has its own comment, arguments pass without a shell, and the command gets no token', async () => {
  await act('One.', 0);
  const { called } = await act('Two.', 0, {
    INPUT_NAME: 'b -->',
    INPUT_ARGUMENTS: '--context\r\n$(id) b\n',
    GITHUB_TOKEN: 'the-token',
  });
  expect(bodies()).toEqual([`${MARKER}One.`, '<!-- kinship-impact b%20--%3E -->\nTwo.']);
  expect(called().args.slice(-2)).toEqual(['--context', '$(id) b']);
  expect(JSON.stringify(called().env)).not.toContain('the-token');
});

test('a token that may not write, or a newer commit, leaves the comments alone and the result as it is', async () => {
  github.readOnly = true;
  expect(await act('Deletes nothing.', 0)).toMatchObject({ code: 0, stdout: expect.stringContaining('::warning::') });
  github = { comments: [], writes: 0, head: 'newer' };
  expect([(await act('Deletes a disk.', 1)).code, bodies()]).toEqual([1, []]);
});

test('a long report is cut to fit, and nothing in it is a command to the runner', async () => {
  const { stdout } = await act(`::error::x\n${'a'.repeat(70_000)}`, 0);
  expect(bodies()[0]).toHaveLength(65_536);
  expect(stdout).toMatch(/^::stop-commands::(.+)\n::error::x\na+\n::\1::\n$/);
});

test('the real command gives the comment and the result: a loss, no loss, and no answer', async () => {
  const { repository, from } = platform({ shop: { disks: ['orders', 'sales'] } });
  writeFiles(folder.path, { 'real/kinship': `#!/bin/sh\nexec '${process.execPath}' '${MAIN}' "$@"\n` });
  chmodSync(join(folder.path, 'real/kinship'), 0o755);
  const real = async (saved = from) => {
    const PATH = [join(folder.path, 'real'), process.env.PATH].join(delimiter);
    const inputs = { INPUT_PATH: repository.clone, INPUT_ARGUMENTS: `--from\n${saved}` };
    return [(await act('', 0, { ...productEnv(), PATH, ...inputs })).code, bodies()];
  };
  repository.commit({ 'README.md': 'Hello.' });
  expect(await real()).toEqual([0, [expect.stringContaining('### Merging into main deletes nothing')]]);
  repository.commit({ 'shop/orders.json': null });
  expect(await real()).toEqual([
    1,
    [expect.stringContaining('**Deleted (data)** `PersistentVolumeClaim shop/orders`')],
  ]);
  expect(await real('absent.yaml')).toEqual([1, [expect.stringContaining('could not check')]]);
});

test('actionlint accepts a workflow that uses the Action with all its inputs', async () => {
  const workflow = (inputs: Fields) =>
    JSON.stringify({
      on: 'pull_request',
      jobs: { impact: { 'runs-on': 'ubuntu-24.04', steps: [{ uses: './action', with: inputs }] } },
    });
  const lint = (inputs: Fields) =>
    run(actionlint, ['-stdin-filename', '.github/workflows/ci.yaml', '-'], {
      cwd: projectPath(),
      stdin: workflow(inputs),
    });
  expect(await lint({ path: '.', 'fail-on': 'any', arguments: '-v', name: 'a', token: 'b' })).toMatchObject({
    code: 0,
    stdout: '',
  });
  expect((await lint({ other: 'a' })).stdout).toContain('input "other" is not defined');
});
