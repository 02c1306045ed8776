import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseAllDocuments } from 'yaml';
import { toJson, toYaml } from '../../src/cli/render/output.ts';
import { harmless } from '../../src/model/text.ts';

const TRICKY = ['yes', 'on', 'N', '1e3', '0o7', '010', '1_000', '1:30', '2024-01-01', '~', '', '=', '<<', '.inf'];
const UNSAFE = ['\x1b', '\x9b', '\r', '\x85', '\u2028', '\u202e', '\t'];
const text = fc.array(fc.constantFrom(...TRICKY, ...UNSAFE, '\n', ' ', '#', '"', '\\', '---'), { maxLength: 3 });

test('what is printed reads back the same as JSON, YAML 1.1 and YAML 1.2, and has no control character', () => {
  const property = fc.property(text, (pieces) => {
    const word = pieces.join('');
    const value = { [word]: [word] };
    const [yaml, json] = [toYaml([value, value], `${word}\nsecond line`), toJson(value)];
    for (const version of ['1.1', '1.2'] as const)
      expect(parseAllDocuments(yaml, { version }).map((document) => document.toJS())).toEqual([value, value]);
    expect(JSON.parse(json)).toEqual(value);
    expect(UNSAFE.filter((character) => (yaml + json + harmless(word)).includes(character))).toEqual([]);
  });
  fc.assert(property, { seed: 5, numRuns: 500, examples: TRICKY.map((word): [string[]] => [[word]]) });
});
