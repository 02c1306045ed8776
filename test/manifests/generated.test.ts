import { expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { generatedFiles } from '../../scripts/generated/index.ts';

test.each(Object.entries(await generatedFiles()))('%s is what `npm run generate` writes', (path, content) => {
  expect(readFileSync(path, 'utf8')).toBe(content);
});
