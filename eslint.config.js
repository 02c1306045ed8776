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
const PURE = ['deletion', 'evaluator', 'cache', 'link', 'argocd', 'health', 'match', 'policy', 'model'];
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

const layering = LAYERS.map((layer, depth) => ({
  files: [`src/${layer}/**`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          {
            group: ['**/main.ts', ...LAYERS.slice(0, depth).map((above) => `../**/${above}/**`)],
            message: 'Imports point down the layers.',
          },
          ...(PURE.includes(layer) ? [{ group: IO, message: 'This folder does no I/O.' }] : []),
        ],
      },
    ],
  },
}));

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
    },
  },
  layering,
  { files: ['test/**'], rules: { '@typescript-eslint/no-explicit-any': 'off' } },
);
