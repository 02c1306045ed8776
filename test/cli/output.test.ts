import { expect, test } from '@jest/globals';
import { Command } from 'commander';
import fc from 'fast-check';
import { parseAllDocuments } from 'yaml';
import { outputFlag, toJson, toPlainYaml, toYaml } from '../../src/cli/render/output.ts';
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

test('the YAML of a long list reads back as its JSON does', () => {
  const word = fc
    .array(fc.constantFrom(...TRICKY, ...UNSAFE, ...'ae1 :#-,\'"\n[{é', 'null', 'e+1'), { maxLength: 4 })
    .map((pieces) => pieces.join(''));
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(word, word, fc.integer(), fc.constantFrom(true, null, undefined)),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(word, tie('value'), { maxKeys: 3 }),
    ),
  }));
  const property = fc.property(fc.array(value, { maxLength: 3 }), (rows) => {
    const yaml = toPlainYaml(rows);
    for (const version of ['1.1', '1.2'] as const)
      expect(parseAllDocuments(yaml, { version })[0]!.toJS()).toEqual(JSON.parse(JSON.stringify(rows)));
    expect(UNSAFE.filter((character) => yaml.includes(character))).toEqual([]);
  });
  fc.assert(property, { seed: 5, numRuns: 500, examples: [[[...TRICKY, 'e1', 'a: b', 'a #b', 'a:', 'a ']]] });
});

test('the format may be given in each way that kubectl takes, and must be a known one', () => {
  const parsed = (...args: string[]) =>
    new Command()
      .exitOverride()
      .configureOutput({ writeErr: () => undefined })
      .addOption(outputFlag())
      .parse(args, { from: 'user' })
      .opts().output;
  for (const args of [['-o=json'], ['-ojson'], ['-o', 'json'], ['--output=json']]) expect(parsed(...args)).toBe('json');
  expect(() => parsed('-o=wide')).toThrow('text, json, yaml');
});
