/** Runs `kinship impact` on a pull request, and keeps one comment up to date. It has no dependencies to install. */
/* global fetch, AbortSignal */
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, readFileSync } from 'node:fs';

const LONGEST_COMMENT = 65_536;
const PAGE_SIZE = 100;
const NO_ANSWER = "**Kinship could not check this change, so it may delete anything.** The job's log says why.";

const { env } = process;
const input = (name) => (env[`INPUT_${name.toUpperCase()}`] ?? '').trim();

/** The output holds names from the pull request, which the runner must not take for its own commands. */
function log(text) {
  const token = randomUUID();
  console.log(`::stop-commands::${token}\n${text}\n::${token}::`);
}

function predict(base) {
  const args = ['impact', '--repo', input('path') || '.', '--fail-on', input('fail-on') || 'data', '-o', 'markdown'];
  const more = input('arguments')
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  const withoutTokens = Object.entries(env).filter(
    ([name]) => !/^(INPUT_|ACTIONS_RUNTIME_|(GITHUB|GH)_TOKEN$)/.test(name),
  );
  const options = {
    env: Object.fromEntries(withoutTokens),
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
    stdio: ['ignore', 'pipe', 'pipe'],
  };
  const { status, stdout, stderr, error } = spawnSync(
    'kinship',
    [...args, ...(base ? [`--base=${base}`] : []), ...more],
    options,
  );
  log(
    error?.code === 'ENOENT'
      ? 'kinship is not on the PATH.'
      : [error?.message, stderr, stdout].filter(Boolean).join('\n'),
  );
  const answered = !error && (status === 0 || status === 1) && stdout.trim() !== '';
  return { report: answered ? stdout.trim() : NO_ANSWER, passed: answered && status === 0 };
}

async function request(method, path, body) {
  const response = await fetch(`${env.GITHUB_API_URL}${path}`, {
    method,
    headers: {
      authorization: `Bearer ${input('token')}`,
      accept: 'application/vnd.github+json',
      'content-type': 'application/json',
    },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(30_000),
  });
  if (!response.ok) throw new Error(`GitHub answered ${method} ${path} with HTTP ${response.status}`);
  return response.json();
}

/** Anyone can write the marker, so the author counts too. A workflow's or an app's token has no user, and is a bot. */
async function findComment(issue, marker) {
  const user = await request('GET', '/user').catch(() => undefined);
  const isOwn = (author) => (user ? author?.login === user.login : author?.type === 'Bot');
  for (let page = 1; ; page++) {
    const comments = await request('GET', `${issue}/comments?per_page=${PAGE_SIZE}&page=${page}`);
    const found = comments.find((comment) => comment.body?.startsWith(marker) && isOwn(comment.user));
    if (found || comments.length < PAGE_SIZE) return found;
  }
}

async function comment({ number, head }, report) {
  const repository = `/repos/${env.GITHUB_REPOSITORY}`;
  const marker = `<!-- kinship-impact ${encodeURIComponent(input('name') || 'default')} -->\n`;
  const [whole, cut] = [marker + report, "\n\nThe rest is in the job's summary."];
  const body = whole.length > LONGEST_COMMENT ? whole.slice(0, LONGEST_COMMENT - cut.length) + cut : whole;
  const existing = await findComment(`${repository}/issues/${number}`, marker);
  // A slow run for an older commit must not replace the answer for the newest.
  const latest = await request('GET', `${repository}/pulls/${number}`);
  if (latest.head.sha !== head.sha) console.log('The pull request has a newer commit, so the comment is left alone.');
  else if (!existing) await request('POST', `${repository}/issues/${number}/comments`, { body });
  else if (existing.body !== body) await request('PATCH', `${repository}/issues/comments/${existing.id}`, { body });
}

const event = JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, 'utf8'));
const { report, passed } = predict(event.pull_request?.base.ref ?? event.merge_group?.base_ref);
process.exitCode = passed ? 0 : 1;
if (env.GITHUB_STEP_SUMMARY) appendFileSync(env.GITHUB_STEP_SUMMARY, `${report}\n`);
if (event.pull_request) {
  // The token of a pull request from a fork may not write. The check's result does not depend on the comment.
  await comment(event.pull_request, report).catch(({ message }) => {
    console.log(`::warning::The comment could not be written, so see the job's summary: ${message.split('\n')[0]}`);
  });
}
