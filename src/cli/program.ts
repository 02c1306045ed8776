/** The table of commands. Only the one that is asked for is loaded, so that each starts quickly. */
import { Command } from 'commander';
import { VERSION } from '../model/version.ts';
import { loadWithSmallHeap } from './heap.ts';

/** By name: the summary in the help, and a function that loads the command. */
type Table = Readonly<Record<string, readonly [string, (args: readonly string[]) => Promise<Command>]>>;

const GENERATORS: Table = {
  rbac: ['the roles that policies need', async () => (await import('./commands/generate/rbac.ts')).rbacCommand()],
  admission: [
    'protection that beats pruning',
    async () => (await import('./commands/generate/admission.ts')).admissionCommand(),
  ],
  guard: ['the deletion guard', async () => (await import('./commands/generate/guard.ts')).guardCommand()],
  'argocd-cm': [
    "Argo CD's health checks",
    async () => (await import('./commands/generate/argocd-cm.ts')).argoCdCmCommand(),
  ],
  bundle: [
    'a policy with its roles and admission, in sync waves',
    async () => (await import('./commands/generate/bundle.ts')).bundleCommand(),
  ],
  values: [
    'values for the Helm chart that carry your own policies',
    async () => (await import('./commands/generate/values.ts')).valuesCommand(),
  ],
  extension: [
    "the Family view for Argo CD's web page",
    async () => (await import('./commands/generate/extension.ts')).extensionCommand(),
  ],
};

const COMMANDS: Table = {
  doctor: [
    'find what Argo CD would prune, delete or hide by mistake',
    async () => (await import('./commands/doctor.ts')).doctorCommand(),
  ],
  impact: [
    'say what a deletion or a merge will destroy',
    async () => (await import('./commands/impact.ts')).impactCommand(),
  ],
  suggest: [
    'print Audit policies for the families in the cluster',
    async () => (await import('./commands/suggest.ts')).suggestCommand(),
  ],
  policies: [
    'list and print the shipped policies',
    async () => (await import('./commands/policies.ts')).policiesCommand(),
  ],
  validate: ['check policies', async () => (await import('./commands/validate.ts')).validateCommand()],
  plan: ['show what policies would change', async () => (await import('./commands/plan.ts')).planCommand()],
  explain: [
    'say why one object is linked or not',
    async () => (await import('./commands/explain.ts')).explainCommand(),
  ],
  tree: ["draw a parent's family", async () => (await import('./commands/tree.ts')).treeCommand()],
  unlink: [
    "withdraw a policy's links without the controller",
    async () => (await import('./commands/unlink.ts')).unlinkCommand(),
  ],
  generate: ['print YAML to commit beside a policy', generateCommand],
  run: ['run the controller', async () => (await import('./commands/run.ts')).runCommand()],
  completion: [
    'print a completion script for bash, zsh or fish',
    async () => (await import('./commands/completion.ts')).completionCommand(),
  ],
};

async function generateCommand(args: readonly string[]): Promise<Command> {
  const generate = new Command('generate').description('Print YAML to commit beside a policy.');
  await addCommands(generate, GENERATORS, args);
  return generate.addHelpText('after', '\nExample:\n  kinship generate rbac crossplane');
}

async function addCommands(parent: Command, table: Table, args: readonly string[]): Promise<void> {
  const [first, ...rest] = args[0] === 'help' ? args.slice(1) : args;
  for (const [name, [summary, load]] of Object.entries(table)) {
    const command = name === first ? await load(rest) : new Command(name).description(summary);
    parent.addCommand(command.summary(summary).exitOverride());
  }
}

/** As with kubectl, the flags that choose a cluster may also come before the command. */
function commandFirst(args: readonly string[]): string[] {
  let at = 0;
  for (let flag; (flag = /^(?:--kubeconfig|--context|--namespace|-n)(=.*)?$/.exec(args[at] ?? ''));)
    at += flag[1] ? 1 : 2;
  const words = args[at] === 'generate' ? 2 : 1;
  return [...args.slice(at, at + words), ...args.slice(0, at), ...args.slice(at + words)];
}

/** The program, in which only the command that the arguments name is loaded. */
export async function programFor(args: readonly string[]): Promise<Command> {
  const program = new Command('kinship')
    .description('See what operators make, know what a change destroys, and have the cluster refuse it.')
    .version(VERSION)
    .enablePositionalOptions()
    .addHelpText(
      'after',
      '\nExample:\n  kinship doctor\n\nExit codes: 0 fine, 1 findings or failure, 2 bad usage or input.',
    )
    .exitOverride();
  await addCommands(program, COMMANDS, args);
  return program;
}

export async function runProgram(given: readonly string[]): Promise<void> {
  const args = commandFirst(given);
  const typed = args[0] === 'complete' && args[1] === '--' ? args.slice(2) : undefined;
  const load = (): Promise<Command> => programFor(typed ?? args);
  const program = await (args[0] === 'run' ? loadWithSmallHeap(load) : load());
  if (typed) (await import('./commands/completion.ts')).printCompletions(program, typed);
  else await program.parseAsync(args, { from: 'user' });
}
