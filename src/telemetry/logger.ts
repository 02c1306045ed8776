import colors from 'picocolors';
import { createLogger as createWinston, format, transports, type Logform } from 'winston';

type Level = 'error' | 'warn' | 'info' | 'debug';

export type Logger = Record<Level, (message: string, fields?: object) => void>;

/** The fields are kept apart, because winston drops them if a message that quotes a user's text contains `%s`. */
interface Entry extends Logform.TransformableInfo {
  readonly level: Level;
  readonly message: string;
  readonly at: number;
  readonly fields: object | undefined;
}

export interface LogOptions {
  readonly logLevel: string;
  /** `auto` is text on a terminal, and JSON elsewhere. */
  readonly logFormat: 'auto' | 'json' | 'text';
}

/** A backlog logs a thousand lines a second. Beyond this many, they are written in batches, which takes less CPU. */
const PROMPT_LINES_A_SECOND = 100;
const BATCH_MS = 50;

function asJson({ at, level, message, fields }: Entry): string {
  return JSON.stringify({ time: new Date(at).toISOString(), level, message, ...fields });
}

function asText(colored: boolean): (entry: Entry) => string {
  const { dim, red, yellow, cyan } = colors.createColors(colored);
  return ({ at, level, message, fields = {} }) => {
    const paint = { error: red, warn: yellow, info: cyan, debug: dim }[level];
    const pairs = Object.entries(fields).flatMap(([key, value]) =>
      value === undefined ? [] : `${dim(`${key}=`)}${JSON.stringify(value)}`,
    );
    // A message can quote a user's text, which must not start a line of its own or steer the terminal.
    const text = message.replace(/\p{Cc}/gu, ' ');
    const time = new Date(at).toISOString().slice(11, 23);
    return [dim(time), paint(level.toUpperCase().padEnd(5)), text, ...pairs].join(' ');
  };
}

/** A warning or an error never waits for a batch, so a process that is killed does not lose it. */
export function createLogger({ logLevel, logFormat }: LogOptions): Logger {
  const terminal = process.stderr.isTTY === true;
  const readable = logFormat === 'text' || (logFormat === 'auto' && terminal);
  const render = readable ? asText(terminal && !process.env.NO_COLOR) : asJson;
  const entries: Entry[] = [];
  let lines = '';
  let timer: NodeJS.Timeout | undefined;
  let second = { until: 0, lines: 0 };

  const collect = (info: Logform.TransformableInfo, done: () => void): void => {
    lines += `${String(info[Symbol.for('message')])}\n`;
    done();
  };
  const winston = createWinston({
    level: logLevel,
    format: format.printf((entry) => render(entry as Entry)),
    transports: [new transports.Console({ log: collect })],
  });
  const flush = (): void => {
    clearTimeout(timer);
    timer = undefined;
    for (const entry of entries.splice(0)) winston.log(entry);
    if (lines) process.stderr.write(lines);
    lines = '';
  };
  process.on('exit', flush);

  const writerAt = (level: Level): Logger[Level] => {
    if (!winston.isLevelEnabled(level)) return () => undefined;
    return (message, fields) => {
      const now = performance.now();
      if (now > second.until) second = { until: now + 1000, lines: 0 };
      entries.push({ at: Date.now(), level, message, fields });
      if (++second.lines <= PROMPT_LINES_A_SECOND || level === 'warn' || level === 'error') flush();
      else timer ??= setTimeout(flush, BATCH_MS).unref();
    };
  };
  return { error: writerAt('error'), warn: writerAt('warn'), info: writerAt('info'), debug: writerAt('debug') };
}
