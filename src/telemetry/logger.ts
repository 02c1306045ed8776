import colors from 'picocolors';
import { createLogger as createWinston, format, transports, type Logger, type Logform } from 'winston';

export type { Logger };

export interface LogOptions {
  readonly logLevel: string;
  /** `auto` is text on a terminal, and JSON elsewhere. */
  readonly logFormat: 'auto' | 'json' | 'text';
}

function asJson({ level, message, ...fields }: Logform.TransformableInfo): string {
  return JSON.stringify({ time: new Date().toISOString(), level, message, ...fields });
}

function asText(colored: boolean): (info: Logform.TransformableInfo) => string {
  const { dim, red, yellow, cyan } = colors.createColors(colored);
  return ({ level, message, ...fields }) => {
    const paint = { error: red, warn: yellow, info: cyan }[level] ?? dim;
    const pairs = Object.entries(fields).flatMap(([key, value]) =>
      value === undefined ? [] : `${dim(`${key}=`)}${JSON.stringify(value)}`,
    );
    // A message can quote a user's text, which must not start a line of its own or steer the terminal.
    const text = String(message).replace(/\p{Cc}/gu, ' ');
    return [dim(new Date().toISOString().slice(11, 23)), paint(level.toUpperCase().padEnd(5)), text, ...pairs].join(
      ' ',
    );
  };
}

/** A backlog logs a thousand lines a second. Those of one turn of the event loop share one system call. */
function batchedWriter(): (info: Logform.TransformableInfo, done: () => void) => void {
  let lines = '';
  const flush = (): void => {
    if (lines) process.stderr.write(lines);
    lines = '';
  };
  process.on('exit', flush);
  return (info, done) => {
    if (!lines) setImmediate(flush);
    lines += `${String(info[Symbol.for('message')])}\n`;
    done();
  };
}

export function createLogger({ logLevel, logFormat }: LogOptions): Logger {
  const terminal = process.stderr.isTTY === true;
  const readable = logFormat === 'text' || (logFormat === 'auto' && terminal);
  return createWinston({
    level: logLevel,
    format: format.printf(readable ? asText(terminal && !process.env.NO_COLOR) : asJson),
    transports: [new transports.Console({ log: batchedWriter() })],
  });
}
