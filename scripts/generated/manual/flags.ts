/** The tables of commands and flags, from the program itself. */
import type { Command, Option } from 'commander';
import { programFor } from '../../../src/cli/program.ts';
import { groupBy } from '../../../src/model/group-by.ts';
import { markdownTable, withCode } from './table.ts';

/** Every command that does something, by the words that name it. */
async function commandsBelow(words: readonly string[]): Promise<[string, Command][]> {
  const named = (parent: Command, word: string): Command =>
    parent.commands.find((one) => one.name() === word) ?? parent;
  const command = words.reduce(named, await programFor(words));
  if (command.commands.length === 0) return [[words.join(' '), command]];
  // One at a time, because Jest cannot link a module that two imports load at once.
  const below: [string, Command][] = [];
  for (const one of command.commands) below.push(...(await commandsBelow([...words, one.name()])));
  return below;
}

export async function commandsTable(): Promise<string> {
  const rows = (await commandsBelow([])).map(([name, command]) => [`\`${name}\``, command.summary()]);
  return markdownTable(['Command', 'What it does, or prints'], rows);
}

function meaningOf(command: Command, option: Option): string {
  return withCode(
    command
      .createHelp()
      .optionDescription(option)
      .replace(/, env: \w+| \(env: \w+\)/, '')
      .replaceAll(/"(\w+)"/g, '$1'),
  );
}

/** A flag that means the same in several commands has one row. */
export async function flagsTable(): Promise<string> {
  const commands = await commandsBelow([]);
  const uses = commands.flatMap(([name, command]) =>
    command.options
      .filter(
        ({ hidden, long }) => !hidden && !['--kubeconfig', '--context', '--namespace', '--output'].includes(long ?? ''),
      )
      .map((option) => ({
        name: name.replace('generate ', ''),
        flag: option.long ?? option.flags,
        meaning: meaningOf(command, option),
      })),
  );
  const rows = [...groupBy(uses, ({ flag, meaning }) => `${flag} ${meaning}`).values()].map((same) => [
    `\`${same[0]?.flag}\``,
    same.map(({ name }) => name).join(', '),
    same[0]?.meaning ?? '',
  ]);
  return markdownTable(['Flag', 'Commands', 'Meaning'], rows);
}
