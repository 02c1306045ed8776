/** Runs Git, Helm and Kustomize without a shell, within limits, and with only the environment that they are given. */
import { execFile } from 'node:child_process';
import { accessSync, constants, mkdirSync, mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { delimiter, isAbsolute, join, sep } from 'node:path';
import PQueue from 'p-queue';
import { inMebibytes } from '../read/files/files.ts';
import { RENDER_LIMITS } from './limits.ts';
import { Unrenderable } from './unrenderable.ts';

export type Program = 'git' | 'helm' | 'kustomize';
export type Environment = Readonly<Record<string, string | undefined>>;

export interface ProgramOptions {
  /** Where the programs are. By default they are looked up on the PATH. */
  readonly programs?: Readonly<Partial<Record<Program, string>>>;
  /** The time limit of each run. */
  readonly seconds?: number;
}

export interface Ended {
  readonly succeeded: boolean;
  readonly stdout: Buffer;
  /** It may quote a Secret, and must not be shown. */
  readonly stderr: string;
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The programs, and a private temporary folder for all that they read and write. */
export class Programs {
  readonly seconds: number;
  readonly concurrency = availableParallelism();
  private readonly scratch = realpathSync(mkdtempSync(join(tmpdir(), 'kinship-render-')));
  private readonly queue = new PQueue({ concurrency: this.concurrency });
  private readonly stopping = new AbortController();
  private folders = 0;

  /** @param untrusted The clone. A program in it is never run, even if the PATH leads there. */
  constructor(
    private readonly untrusted: string,
    private readonly options: ProgramOptions = {},
  ) {
    this.seconds = options.seconds ?? RENDER_LIMITS.seconds;
  }

  newFolder(): string {
    const path = join(this.scratch, String(this.folders++));
    mkdirSync(path);
    return path;
  }

  /** Ends what still runs, and removes the temporary folder. */
  async close(): Promise<void> {
    this.stopping.abort();
    await this.queue.onIdle();
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 3 });
  }

  pathOf(program: Program): string {
    const named = this.options.programs?.[program];
    const onPath = (process.env.PATH ?? '')
      .split(delimiter)
      .filter(isAbsolute)
      .map((folder) => join(folder, program));
    const found = (named ? [named] : onPath).find(
      (path) => isExecutable(path) && !realpathSync(path).startsWith(this.untrusted + sep),
    );
    if (!found)
      throw new Unrenderable(
        `The program ${program} is needed, but it is not ${named ? `at ${named}` : 'on the PATH'}.`,
      );
    return found;
  }

  /** An environment with an empty home, so with no kubeconfig, credentials or plugins, and with no PATH to search. */
  isolated(): Environment {
    const home = this.newFolder();
    return { HOME: home, TMPDIR: home, PATH: join(home, 'none'), KUBECONFIG: join(home, 'none') };
  }

  async run(program: Program, args: readonly string[], cwd: string, env: Environment): Promise<Ended> {
    const path = this.pathOf(program);
    const limits = {
      timeout: this.seconds * 1000,
      maxBuffer: RENDER_LIMITS.outputBytes,
      killSignal: 'SIGKILL',
    } as const;
    const start = (resolve: (ended: Ended) => void, reject: (error: Error) => void): void => {
      const options = {
        ...limits,
        cwd,
        env,
        encoding: 'buffer',
        signal: AbortSignal.any([this.stopping.signal]),
      } as const;
      try {
        execFile(path, args, options, (error, stdout, stderr) => {
          if (error?.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER')
            reject(new Unrenderable(`${program} printed more than the limit of ${inMebibytes(limits.maxBuffer)}.`));
          else if (error?.killed) reject(new Unrenderable(`${program} did not end within ${this.seconds} s.`));
          else resolve({ succeeded: !error, stdout, stderr: stderr.toString() });
        }).stdin?.end();
      } catch (error) {
        reject(new Unrenderable(`${program} could not be started (${(error as NodeJS.ErrnoException).code}).`));
      }
    };
    return this.queue.add(() => new Promise<Ended>(start));
  }

  /** The output of Helm or Kustomize, which must succeed. */
  async output(program: Program, args: readonly string[], cwd: string, env: Environment): Promise<Buffer> {
    const { succeeded, stdout, stderr } = await this.run(program, args, cwd, env);
    if (!succeeded) throw failureOf(`${program} ${args[0]}`, stderr);
    return stdout;
  }
}

/** Helm and Kustomize quote values and whole objects in their errors, so only these words of theirs are recognised. */
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/unknown flag: --skip-schema-validation/, 'Helm 3.16 or later is needed'],
  [/missing in charts/, "the chart's dependencies are missing"],
  [/lock file .* is out of sync/, 'Chart.lock does not agree with Chart.yaml'],
  [/execution error at/, 'the chart stops with a message of its own, as for a required value'],
  [/nil pointer evaluating/, 'a template reads a field of a value that is not set'],
  [/function "\w+" not defined/, 'a template calls a function that Helm does not have'],
  [/YAML parse error|MalformedYAML|error converting YAML|yaml: /, 'some YAML is not valid'],
  [/parse error at/, 'a template is not valid'],
  [/error calling|executing "/, 'a template fails'],
  [/chart requires kubeVersion/, "the chart does not allow the cluster's version"],
  [/release name/, 'the release name is not valid'],
  [/Chart\.yaml file is missing/, 'the folder has no Chart.yaml'],
  [/\b40[13]\b|unauthorized|denied/i, 'the chart repository asks for credentials, and Kinship gives it none'],
  [/cannot be reached|dial tcp|x509/, 'the chart repository cannot be reached'],
  [/not found in .* repo|can't get a valid version|: not found/, 'the repository lacks that chart or version'],
  [/security; file/, "a file lies outside its kustomization's folder"],
  [/already registered id/, 'two resources have the same name'],
  [/no matches for Id|failed to find unique target|no resource matches/, 'a patch has no target'],
  [/must specify --enable-helm/, 'kustomize.buildOptions in argocd-cm lacks --enable-helm'],
  [/cycle detected/, 'the kustomizations include one another'],
  [/unknown field|invalid Kustomization/, 'a kustomization is not valid'],
  [/no such file or directory/, 'a file is missing'],
];

export function failureOf(command: string, stderr: string): Unrenderable {
  const message = stderr.slice(Math.max(0, stderr.indexOf('Error:'))).slice(0, 4096);
  const cause = CAUSES.find(([pattern]) => pattern.test(message))?.[1];
  const place = /^Error: (?:[a-zA-Z ]+ (?:at \(|on )|template: )?([\w./-]+\/templates\/[\w./-]+(?::\d+)?)/.exec(
    message,
  )?.[1];
  const what = `${command} failed${place ? ` at ${place}` : ''}${cause ? `: ${cause}` : ''}`;
  return new Unrenderable(`${what}. Run it yourself for its message, which may quote a Secret.`);
}
