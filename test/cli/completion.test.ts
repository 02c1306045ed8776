/** Completion, in each real shell on a terminal: type a line, press Tab, and read what the shell made of it. */
import { afterAll, expect, test } from '@jest/globals';
import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { kinship, MAIN, output, productEnv, program, tempFolder } from '../support/index.ts';

const [zsh, fish] = [await program('zsh'), await program('fish')];
const folder = tempFolder();
afterAll(() => folder.remove());

writeFileSync(join(folder.path, 'kinship'), `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"\n`, { mode: 0o755 });
writeFileSync(join(folder.path, 'my-policy.yaml'), '');
const options = {
  cwd: folder.path,
  env: { ...productEnv(), HOME: folder.path, PATH: folder.path + delimiter + process.env.PATH, TERM: 'dumb' },
};

const COMPLETED = {
  'kinship gen': 'kinship generate',
  'kinship generate values --mo': 'kinship generate values --mode',
  'kinship generate values --mode En': 'kinship generate values --mode Enforce',
  'kinship validate my-': 'kinship validate my-policy.yaml',
};

/** zsh's pseudo-terminal types each line and a Tab, and then puts `echo` in front to see the result. */
const TYPIST = `zmodload zsh/zpty
zpty shell "$1"; zpty -w shell "$2"; zpty -w shell 'echo RE""ADY'; zpty -r shell seen '*READY*'; shift 2
for line in "$@"; do
  zpty -w shell "$line"$'\\t\\C-aecho GO""T \\C-e EN""D'; zpty -r shell seen '*GOT*END*'; print -r -- "$seen"
done
zpty -d shell`;

/** The script takes this one function from the package bash-completion, which a machine may lack. */
const BASH_COMPLETION = '_get_comp_words_by_ref() { cur=${COMP_WORDS[COMP_CWORD]}; words=("${COMP_WORDS[@]}"); }';

test.concurrent.each([
  ['bash', 'bash --norc -i', `${BASH_COMPLETION}; source <(kinship completion bash)`],
  ['zsh', `${zsh} -f -i`, 'bindkey -e; autoload compinit; compinit -u; source <(kinship completion zsh)'],
])('%s completes commands, flags, values and file names', async (_, shell, setup) => {
  const seen = await output(zsh, ['-fc', TYPIST, 'zsh', shell, setup, ...Object.keys(COMPLETED)], options);
  expect([...seen.matchAll(/GOT (.*) END/g)].map(([, line]) => line)).toEqual(Object.values(COMPLETED));
});

test.concurrent('fish completes commands, flags, values and file names', async () => {
  const script = 'kinship completion fish | source; for line in $argv; complete --do-complete $line; end';
  const seen = await output(fish, ['--no-config', '-c', script, ...Object.keys(COMPLETED)], options);
  expect(seen.match(/^\S+/gm)).toEqual(Object.values(COMPLETED).map((line) => line.split(' ').at(-1)));
});

test.concurrent('another shell is refused', async () => {
  const { code, stderr } = await kinship(['completion', 'csh']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('bash, zsh, fish')]);
});
