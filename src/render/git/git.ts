/** Asks Git about a clone, in ways that write nothing to it and run none of the programs that it may configure. */
import type { Ended, Environment, Programs } from '../programs.ts';
import { Unrenderable } from '../unrenderable.ts';

const SETTINGS = Object.entries({
  'core.fsmonitor': 'false',
  'core.hooksPath': '/dev/null',
  'core.splitIndex': 'false',
  'core.symlinks': 'true',
  'protocol.ext.allow': 'never',
  'safe.bareRepository': 'explicit',
});

/** A hook that calls Kinship has these set for its own repository. */
const LOCATING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|PREFIX|\w+_PATHSPECS)$/;

export class Git {
  private settings = SETTINGS;

  constructor(
    private readonly programs: Programs,
    readonly folder: string,
  ) {}

  /** A pull request's `.gitattributes` can choose any filter that the user has configured, and Git would run it. */
  async turnOffFilters(): Promise<void> {
    const keys = await this.optional('config', '--name-only', '--get-regexp', '^filter\\.');
    this.settings = [...SETTINGS, ...(keys?.split('\n') ?? []).map((key): [string, string] => [key, ''])];
  }

  /** The trimmed output, or undefined if Git has no answer. */
  async optional(...args: string[]): Promise<string | undefined> {
    const { succeeded, stdout } = await this.run(args);
    return succeeded ? stdout.toString().trim() : undefined;
  }

  /** The output of a command that must succeed, split at zero bytes. */
  async records(args: readonly string[], env?: Environment): Promise<string[]> {
    const { succeeded, stdout, stderr } = await this.run(args, env);
    if (!succeeded) throw new Unrenderable(`git ${args[0]} failed in ${this.folder}: ${stderr.trim().split('\n')[0]}`);
    return stdout.toString().split('\0').filter(Boolean);
  }

  private run(args: readonly string[], env?: Environment): Promise<Ended> {
    const inherited = Object.entries(process.env).filter(([name]) => !LOCATING.test(name));
    const first = Number(process.env.GIT_CONFIG_COUNT) || 0;
    const settings = this.settings.flatMap(([key, value], index): [string, string][] => [
      [`GIT_CONFIG_KEY_${first + index}`, key],
      [`GIT_CONFIG_VALUE_${first + index}`, value],
    ]);
    return this.programs.run('git', args, this.folder, {
      ...Object.fromEntries([...inherited, ...settings]),
      GIT_CONFIG_COUNT: String(first + this.settings.length),
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
      ...env,
    });
  }
}
