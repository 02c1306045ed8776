import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { compileExpression } from '../../src/policy/cel/cel.ts';
import { compilePolicy } from '../../src/policy/compile.ts';
import { parseKindName } from '../../src/policy/kinds.ts';
import { parsePath } from '../../src/policy/path.ts';
import { describeProblem } from '../../src/policy/policy.ts';
import { parseSelector, satisfies } from '../../src/policy/selector.ts';
import { compileTemplate } from '../../src/policy/template.ts';
import { policy, rule, type Fields } from '../support/objects.ts';

const problems = (match: Fields, children: string | Fields = 'ConfigMap') =>
  compilePolicy(policy('p', 'Db.example.com', [rule(children, match)])).problems?.map(describeProblem);
const numbers = (count: number) => `[${Array.from({ length: count }, (_, i) => i).join()}]`;

describe('a policy is refused, with the place and the cause, for', () => {
  test.each([
    [{ expression: 'object.' }, 'expression: is not valid CEL'],
    [{ expression: 'objekt.name' }, 'Unknown variable: objekt'],
    [{ expression: '1 + 1' }, 'must give a name or a map, not int'],
    [{ expression: `"${'x'.repeat(5000)}"` }, '4096'],
    [{ expression: 'object.a.matches("(?=x)") ? "" : ""' }, 'not a valid RE2 pattern'],
    [{ expression: 'object.a.all(a, a.all(b, b.all(c, c.all(d, d)))) ? "" : ""' }, 'nests more than 3 loops'],
    [
      { expression: `${numbers(99)}.all(a, ${numbers(99)}.all(b, ${numbers(99)}.all(c, true))) ? "" : ""` },
      'costs more than the limit',
    ],
    [{ event: { pattern: 'made (.*)' } }, 'event.pattern: needs a group'],
    [{ event: { pattern: '(?P<name>a)\\1' } }, 'not a valid RE2 pattern'],
    [{ event: { pattern: `(?P<name>${'a{999}'.repeat(8)})` } }, 'more than the limit of 5000'],
    [{ name: { templates: ['{parnet}'] } }, 'templates[0]: has "{parnet}"'],
    [{ name: { templates: ['data-*'] } }, 'needs {parent}'],
    [{ name: { templates: ['*-*-*-{parent}'] } }, 'limit of 2 wildcards'],
    [{ claimRef: { path: 'spec..a' } }, 'is not a path at character 5'],
    [{ annotation: { key: 'kubectl.kubernetes.io/last-applied-configuration' } }, 'never kept'],
    [{ label: { key: 'a' }, owner: {} }, 'needs exactly one of'],
  ])('%j', (match, cause) => {
    expect(problems(match)).toEqual([expect.stringContaining(cause)]);
    expect(problems(match)?.[0]).toMatch(/^spec\.rules\[0\]\./);
  });

  test("reading a Secret's data", () => {
    expect(problems({ claimRef: { path: 'data' } }, 'Secret')).toEqual([
      expect.stringContaining("reads a Secret's data"),
    ]);
    expect(problems({ claimRef: { path: 'data' } })).toBeUndefined();
  });

  test('too many rules', () => {
    const rules = Array.from({ length: 65 }, () => rule('Secret', [], { link: 'Protect' }));
    expect(compilePolicy(policy('p', undefined, rules)).problems?.map(describeProblem)).toEqual([
      expect.stringMatching(/spec.rules.*64/),
    ]);
  });
});

describe('CEL', () => {
  const object = { metadata: { name: 'db', labels: { a: 'b' } }, spec: { n: 2, f: 1.5, list: ['a', 'b'] } };
  const holds = (source: string, on: object = object) => compileExpression(source, 'condition').evaluate(on);

  test.each([
    'object.spec.n + 1 == 3 && -object.spec.f < -1',
    '(object.metadata.name + "x").matches(r"^d\\w+$")',
    "object.metadata.?labels[?'x'].orValue('') == ''",
    "object.spec.list.map(x, x + '''!''').join(\"-\") == \"a!-b!\"",
    'cel.bind(l, object.spec.list.filter(x, x != "a"), l.size() == 1 && l[0] == "b")',
    '!has(object.spec.absent) && "a" in object.metadata.labels && (1.0 + 2.0) * 2.0 == 6.0',
  ])('%s is still true when its work is metered', (source) => expect(holds(source)).toBe(true));

  test('matches runs on RE2, so a pattern that backtracks for years ends', () => {
    expect(holds('object.text.matches("^(a+)+$")', { text: `${'a'.repeat(200)}!` })).toBe(false);
    expect(holds('object.text.matches(object.pattern)', { text: `${'a'.repeat(200)}!`, pattern: '^(a+)+$' })).toBe(
      false,
    );
  });

  test('work that grows with the object, or by doubling, is cut off, and `||` does not hide that', () => {
    const list = Array.from({ length: 2000 }, (_, i) => i);
    expect(() => holds('object.list.all(a, object.list.all(b, a + b >= 0)) || true', { list })).toThrow('costs more');
    for (const twice of ['x + x', 'dyn([x, x])']) {
      const doubling = `cel.bind(x, dyn("ab"), ${`cel.bind(x, ${twice}, `.repeat(40)}x == x${')'.repeat(41)}`;
      expect(() => holds(doubling)).toThrow('costs more');
    }
  });

  test('an expression reports which fields it reads', () => {
    const { reads } = compileExpression(
      'has(object.spec.a) && object.status["b"].exists(c, c.d) && "k" in object.metadata.annotations',
      'condition',
    );
    expect(reads).toEqual([
      ['spec', 'a', ''],
      ['status', 'b', 'd'],
      ['metadata', 'annotations', 'k'],
    ]);
  });
});

test('a template matches every name that it produces, and no other', () => {
  const word = fc.stringMatching(/^[ab1-]{1,6}$/);
  const sources = fc.constantFrom(
    '{parent}',
    'a-{parent}-{n}',
    '{namespace}-{parent}',
    '*.{parent}.b',
    '{parent}-*-{parent}',
    '{parent}{n}*',
  );
  fc.assert(
    fc.property(sources, word, word, fc.nat(99), word, (source, parent, namespace, n, any) => {
      const fill = (text: string, p: string, ns = '') => text.replaceAll('{parent}', p).replace('{namespace}', ns);
      const name = fill(source, parent, namespace).replace('{n}', String(n)).replace('*', any);
      const readings = compileTemplate(source).read(name)!;
      expect(readings).toContainEqual({ parent, namespace: source.includes('{namespace}') ? namespace : undefined });
      const pattern = source.replaceAll('.', '\\.').replace('*', '.*').replace('{n}', '\\d+');
      for (const reading of readings)
        expect(name).toMatch(new RegExp(`^${fill(pattern, reading.parent, reading.namespace)}$`));
    }),
    { seed: 7, numRuns: 500 },
  );
});

test('a template that fits a name in too many ways gives no result', () => {
  expect(compileTemplate('*{namespace}*{parent}').read('a'.repeat(250))).toBeUndefined();
});

test('kinds and paths are read in each of their spellings', () => {
  expect(['Service', 'Service.v1', 'Job.batch', 'Db.v1beta2.example.com', '*.example.com'].map(parseKindName)).toEqual([
    { kind: 'Service' },
    { kind: 'Service', version: 'v1', group: '' },
    { kind: 'Job', group: 'batch' },
    { kind: 'Db', version: 'v1beta2', group: 'example.com' },
    { kind: '*', group: 'example.com' },
  ]);
  expect(['.spec.items[*].name', "metadata.labels['a.b/c']"].map(parsePath)).toEqual([
    ['spec', 'items', 'name'],
    ['metadata', 'labels', 'a.b/c'],
  ]);
});

test("selectors mean what kubectl's do", () => {
  const selects = (text: string) => satisfies({ a: 'b', c: 'd' }, parseSelector(text));
  expect(['', 'a=b', 'a==b,c', 'x!=y', 'a in (z, b), !x', 'x notin (y)'].filter((text) => !selects(text))).toEqual([]);
  expect(['a=c', 'x', '!a', 'a!=b', 'a notin (b)', 'x in (y)', 'x='].filter(selects)).toEqual([]);
  expect(() => parseSelector('a=b=c')).toThrow('not a label requirement');
});

test.each([
  ["object.spec.?items.orValue([]).exists(i, i.?a.b.orValue('') == object.kind)", ['spec.items.a.b', 'kind']],
  ['object.spec.items.all(i, i.parts.exists(p, p.a) && has(i.b))', ['spec.items.parts', 'spec.items.b']],
  ["object.spec.items.exists(i, i == 'a')", ['spec.items']],
  ['object.spec.items.exists(i, true)', ['spec.items']],
  ['object.spec.items.filter(i, i.a)[0].b', ['spec.items']],
])('a loop keeps only the fields of each item that it needs: %s', (source, paths) => {
  expect(compileExpression(source, 'condition').reads.map((path) => path.join('.'))).toEqual(paths);
});
