import { spawn, type ChildProcess, type SpawnOptions } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { eventually, GiveUp } from './wait.ts';

/** Added to this process's environment; `undefined` removes a variable. */
export type Env = Record<string, string | undefined>;

/**
 * Has a shell run `script` when this process ends, unless the returned function is called first. The shell waits for
 * a pipe to close, so this works after SIGKILL and inside jest, where an exit handler would not.
 */
function whenOrphaned(script: string, argument: string): () => void {
  const shell = spawn('/bin/sh', ['-c', `read -r _ || { ${script}; }`, 'sh', argument], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  shell.unref();
  (shell.stdin as Socket).on('error', () => {}).unref();
  return () => void shell.stdin.end('\n');
}

/** Starts a process in a group of its own, which dies with this one. */
export function spawnOwned(command: string, args: string[], options: SpawnOptions = {}): ChildProcess {
  const child = spawn(command, args, { ...options, detached: true, env: { ...process.env, ...options.env } });
  if (child.pid) child.once('exit', whenOrphaned('kill -s KILL -- "-$1"', String(child.pid)));
  return child;
}

function killGroup(child: ChildProcess): void {
  try {
    if (child.pid) process.kill(-child.pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}

/** A new folder that is removed by `remove`, or else when this process ends. */
export function tempFolder(): { path: string; remove(): void } {
  const path = realpathSync(mkdtempSync(join(tmpdir(), 'kinship-')));
  const cancel = whenOrphaned('sleep 1; rm -rf -- "$1"', path);
  return {
    path,
    remove(): void {
      rmSync(path, { recursive: true, force: true, maxRetries: 5 });
      cancel();
    },
  };
}

export interface RunOptions {
  stdin?: string;
  env?: Env;
  cwd?: string;
  uid?: number;
  gid?: number;
  /** Default 150. */
  seconds?: number;
}

export interface Result {
  /** Null if a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
}

/** Runs a command to its end, whatever its exit code. */
export function run(command: string, args: string[], options: RunOptions = {}): Promise<Result> {
  const { stdin, seconds = 150, ...rest } = options;
  return new Promise((resolve, reject) => {
    const child = spawnOwned(command, args, rest);
    const output = { stdout: '', stderr: '' };
    const timer = setTimeout(() => {
      killGroup(child);
      reject(new Error(`${command} ${args.join(' ')} did not end within ${seconds} s\n${output.stderr}`));
    }, seconds * 1000).unref();
    child.stdout?.setEncoding('utf8').on('data', (text: string) => (output.stdout += text));
    child.stderr?.setEncoding('utf8').on('data', (text: string) => (output.stderr += text));
    child.stdin?.on('error', () => {}).end(stdin);
    child.once('error', reject).once('close', (code) => {
      clearTimeout(timer);
      resolve({ code, ...output });
    });
  });
}

/** The standard output of a command that must succeed. */
export async function output(command: string, args: string[], options?: RunOptions): Promise<string> {
  const { code, stdout, stderr } = await run(command, args, options);
  if (code !== 0) throw new Error(`${basename(command)} ${args.join(' ')}: exit ${code}\n${stderr || stdout}`);
  return stdout;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

/** A server that logs to a file, and can be stopped and started again. */
export class Daemon {
  private child: ChildProcess | undefined;
  /** Settles when the latest start has ended. */
  exited: Promise<Exit> = Promise.resolve({ code: null, signal: null });

  constructor(
    private readonly logFile: string,
    private readonly command: string,
    public args: string[],
    private readonly options: Omit<RunOptions, 'stdin' | 'seconds'> = {},
  ) {}

  get pid(): number | undefined {
    return this.child?.pid;
  }

  get running(): boolean {
    return this.pid !== undefined && this.child?.exitCode === null && this.child.signalCode === null;
  }

  start(): this {
    if (this.running) return this;
    const log = openSync(this.logFile, 'a');
    const child = spawnOwned(this.command, this.args, { ...this.options, stdio: ['ignore', log, log] });
    closeSync(log);
    this.child = child;
    this.exited = new Promise((resolve) => {
      child.once('exit', (code, signal) => resolve({ code, signal }));
      child.once('error', () => resolve({ code: 127, signal: null }));
    });
    return this;
  }

  /** Like `eventually`, but fails at once, and with the log, if the server ends. */
  async until(check: () => unknown, what: string, seconds = 120): Promise<void> {
    const alive = (): unknown => {
      if (!this.running) throw new GiveUp(`${this.command} ended before ${what}.`);
      return check();
    };
    await eventually(alive, what, seconds).catch((error: Error) => {
      throw new Error(`${error.message}\nThe end of its log:\n${this.log().slice(-2000)}`);
    });
  }

  signal(signal: NodeJS.Signals): void {
    this.child?.kill(signal);
  }

  kill(): Promise<Exit> {
    if (this.child && this.running) killGroup(this.child);
    return this.exited;
  }

  /** Standard output and error, of every start. */
  log(): string {
    return readFileSync(this.logFile, 'utf8');
  }
}
