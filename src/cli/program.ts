/** The table of commands. Each is a module that exports `command()`, and only the one that is asked for is loaded. */
import { Command } from 'commander';
import { VERSION } from '../model/version.ts';
import { keepHeapSmall } from './heap.ts';

interface Listing {
  readonly summary: string;
  readonly load: (args: readonly string[]) => Promise<{ command(): Command }>;
}

type Table = Readonly<Record<string, Listing>>;

const GENERATORS: Table = {
  rbac: { summary: 'the roles that policies need', load: () => import('./commands/generate/rbac.ts') },

  admission: { summary: 'protection that beats pruning', load: () => import('./commands/generate/admission.ts') },

  'argocd-cm': { summary: "Argo CD's health checks", load: () => import('./commands/generate/argocd-cm.ts') },

  bundle: {
    summary: 'a policy with its roles and admission, in sync waves',
    load: () => import('./commands/generate/bundle.ts'),
  },
};

const COMMANDS: Table = {
  doctor: {
    summary: 'find what Argo CD would prune, delete or hide by mistake',
    load: () => import('./commands/doctor.ts'),
  },
  suggest: {
    summary: 'print Audit policies for the families in the cluster',
    load: () => import('./commands/suggest.ts'),
  },

  validate: { summary: 'check policies', load: () => import('./commands/validate.ts') },
  plan: { summary: 'show what policies would change', load: () => import('./commands/plan.ts') },
  explain: { summary: 'say why one object is linked or not', load: () => import('./commands/explain.ts') },
  tree: { summary: "draw a parent's family", load: () => import('./commands/tree.ts') },
  unlink: { summary: "withdraw a policy's links without the controller", load: () => import('./commands/unlink.ts') },

  generate: {
    summary: 'print YAML to commit beside a policy',
    load: async (args) => {
      const generate = new Command('generate').description('Print YAML to commit beside a policy.');
      await fill(generate, GENERATORS, args);
      return {
        command: () => generate.addHelpText('after', '\nExample:\n  kinship generate rbac policies/crossplane.yaml'),
      };
    },
  },
  run: {
    summary: 'run the controller',
    load: () => {
      keepHeapSmall();
      return import('./commands/run.ts');
    },
  },
};

async function fill(parent: Command, table: Table, args: readonly string[]): Promise<void> {
  const [first, ...rest] = args[0] === 'help' ? args.slice(1) : args;
  for (const [name, { summary, load }] of Object.entries(table)) {
    const command = name === first ? (await load(rest)).command() : new Command(name);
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

export async function runProgram(given: readonly string[]): Promise<void> {
  const args = commandFirst(given);
  const program = new Command('kinship')
    .description('Makes Argo CD show what operators create, and keeps it from deleting any of it by mistake.')
    .version(VERSION)
    .enablePositionalOptions()
    .addHelpText(
      'after',
      '\nExample:\n  kinship doctor\n\nExit codes: 0 fine, 1 findings or failure, 2 bad usage or input.',
    )
    .exitOverride();
  await fill(program, COMMANDS, args);
  await program.parseAsync(args, { from: 'user' });
}
