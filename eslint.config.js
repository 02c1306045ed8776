import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** A folder of src/ may import only from those after it. */
const LAYERS = [
  'cli',
  'commands',
  'controller',
  'guard',
  'generate',
  'extension',
  'render',
  'read',
  'infer',
  'deletion',
  'evaluator',
  'cache',
  'link',
  'argocd',
  'health',
  'match',
  'policy',
  'kube',
  'telemetry',
  'model',
];
const PURE = ['infer', 'deletion', 'evaluator', 'cache', 'link', 'argocd', 'health', 'match', 'policy', 'model'];
const IO = [
  'node:*',
  '!node:crypto',
  '!node:util',
  '@kubernetes/*',
  'winston',
  'prom-client',
  '**/kube/*',
  '**/telemetry/*',
];

const COMMANDS = readdirSync(new URL('src/commands', import.meta.url));

const folders = (names) => names.map((name) => `../**/${name}/**`);

/** The imports that a layer may not have. */
function forbiddenIn(layer) {
  const depth = LAYERS.indexOf(layer);
  const upwards = {
    group: ['**/main.ts', ...folders(LAYERS.slice(0, depth))],
    message: 'Imports point down the layers.',
  };
  if (PURE.includes(layer)) return [upwards, { group: IO, message: 'This folder does no I/O.' }];
  if (layer !== 'extension') return [upwards];
  const impure = LAYERS.slice(depth + 1).filter((below) => !PURE.includes(below));
  return [upwards, { group: [...IO, ...folders(impure)], message: 'The extension imports only pure folders.' }];
}

function restricted(folder, patterns) {
  return { files: [`src/${folder}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

const layering = [
  ...LAYERS.map((layer) => restricted(layer, forbiddenIn(layer))),
  ...COMMANDS.map((command) =>
    restricted(`commands/${command}`, [
      ...forbiddenIn('commands'),
      {
        group: folders(COMMANDS.filter((other) => other !== command)),
        message: 'No command imports another. Move what they share to a layer below.',
      },
    ]),
  ),
];

export default defineConfig(
  { ignores: ['dist', 'coverage'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: ['**/*.{js,mjs}'],
    languageOptions: { globals: { process: 'readonly', console: 'readonly', URL: 'readonly' } },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      complexity: ['error', { max: 20, variant: 'modified' }],
      'max-lines': ['error', { max: 300, skipBlankLines: true, skipComments: true }],
      eqeqeq: 'error',
      'no-restricted-syntax': [
        'error',
        {
          selector: "ImportDeclaration[source.value='zod'][importKind='value'] > ImportSpecifier[imported.name='z']",
          message: 'Write `import * as z`. Otherwise the bundle has all of zod, with every locale.',
        },
      ],
    },
  },
  layering,
  { files: ['test/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
);
