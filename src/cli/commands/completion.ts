import { ShellCompDirective, script } from '@bomb.sh/tab';
import tab from '@bomb.sh/tab/commander';
import { Argument, Command } from 'commander';
import { print } from '../render/output.ts';

const EXAMPLES = `
Examples:
  source <(kinship completion bash)   # in ~/.bashrc; it needs the package bash-completion
  source <(kinship completion zsh)    # in ~/.zshrc, after compinit
  kinship completion fish > ~/.config/fish/completions/kinship.fish`;

export function completionCommand(): Command {
  return new Command('completion')
    .description("Print a script that completes commands, flags and flags' values in a shell.")
    .addArgument(new Argument('<SHELL>').choices(['bash', 'zsh', 'fish']))
    .addHelpText('after', EXAMPLES)
    .action((shell: string) => {
      script(shell, 'kinship', 'kinship');
      // Unlike the other two shells, bash offers file names only if it is told to.
      if (shell === 'bash') print(['compopt -o default kinship']);
    });
}

/** Answers the scripts, which call `kinship complete -- WORDS…` with what has been typed so far. */
export function printCompletions(program: Command, words: readonly string[]): void {
  const completer = tab(program);
  // The library would add its own command, and tell the shell never to offer file names, which most arguments are.
  completer.commands.delete('complete');
  Object.defineProperty(completer, 'directive', {
    get: () => ShellCompDirective.ShellCompDirectiveDefault,
    set: () => undefined,
  });
  completer.parse([...words]);
}
