import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { createLogger, type LogOptions } from '../../src/telemetry/logger.ts';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.restoreAllMocks().useRealTimers());

function logging(options: Partial<LogOptions> = {}) {
  const writes: string[] = [];
  jest.spyOn(process.stderr, 'write').mockImplementation((text) => writes.push(String(text)) > 0);
  const on = jest.spyOn(process, 'on').mockReturnThis();
  const log = createLogger({ logLevel: 'info', logFormat: 'json', ...options });
  const [, exit] = on.mock.calls.find(([event]) => event === 'exit') as unknown as [string, () => void];
  const lines = () => writes.join('').split('\n').slice(0, -1);
  const flood = (count: number) => Array.from({ length: count }, (_, i) => log.info(`line ${i}`));
  return { log, writes, lines, flood, exit };
}

test.each(['100%s done', '%d %j %%', 'plain'])('the message %s keeps its text and its fields', (message) => {
  const { log, lines } = logging();
  log.info(message, { policy: 'disks' });
  expect(lines().map((line) => JSON.parse(line))).toEqual([
    { time: new Date().toISOString(), level: 'info', message, policy: 'disks' },
  ]);
});

test('a message cannot start a line of its own or steer the terminal', () => {
  const { log, lines } = logging({ logFormat: 'text' });
  log.warn('a\nb\x1b[2J', { name: 'c\nd', absent: undefined });
  expect(lines()).toEqual([expect.stringMatching(/^\S+ WARN {2}a b \[2J name="c\\nd"$/)]);
});

test('a level that is switched off writes nothing', () => {
  const { log, lines } = logging({ logLevel: 'warn' });
  for (const level of ['debug', 'info', 'warn', 'error'] as const) log[level](level);
  expect(lines().map((line) => JSON.parse(line).message)).toEqual(['warn', 'error']);
});

test('a flood of lines is written in a batch, in order and with the time at which each was logged', () => {
  const { writes, lines, flood } = logging();
  const time = new Date().toISOString();
  flood(300);
  expect(lines()).toHaveLength(100);
  jest.advanceTimersByTime(50);
  expect(writes).toHaveLength(101);
  expect(lines().map((line) => JSON.parse(line))).toEqual(
    Array.from({ length: 300 }, (_, i) => ({ time, level: 'info', message: `line ${i}` })),
  );
});

test.each(['warn', 'error'] as const)('a line at level %s does not wait for the batch', (level) => {
  const { log, lines, flood } = logging();
  flood(300);
  log[level]('urgent');
  expect(lines()).toHaveLength(301);
  expect(JSON.parse(lines()[300]!)).toMatchObject({ level, message: 'urgent' });
});

test('the batch is written when the process exits', () => {
  const { lines, flood, exit } = logging();
  flood(300);
  exit();
  expect(lines()).toHaveLength(300);
});
