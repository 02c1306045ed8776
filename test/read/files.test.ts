import { mkdirSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { readObjects } from '../../src/read/files/objects.ts';
import { readPolicies } from '../../src/read/files/policies.ts';
import { configMap, kinship, policy, rule, secret, tempFolder, type Obj } from '../support/index.ts';

const folder = tempFolder();
afterAll(() => folder.remove());

let files = 0;
function save(content: string | Buffer, name = `${files++}.yaml`): string {
  const path = join(folder.path, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

const read = async (content: string | Buffer) => (await readObjects([save(content)])).objects;
const refusal = (content: string | Buffer): Promise<string> =>
  read(content).then(
    () => 'accepted',
    (error: Error) => error.message.replace(/^.*?\.yaml:/, ''),
  );

const policyRefusal = (content: string | Buffer): Promise<string> =>
  readPolicies([save(content)]).then(
    () => 'accepted',
    (error: Error) => error.message.replace(/^.*?\.yaml:/, ''),
  );

const documents = (objects: Obj[]) => objects.map((object) => stringify(object)).join('---\n');
const list = (items: unknown[], kind = 'List', apiVersion = 'v1') => ({ apiVersion, items, kind, metadata: {} });
const utf16 = (text: string) => Buffer.from(text, 'utf16le');

const FORMS: Record<string, (objects: Obj[]) => string | Buffer> = {
  'several documents': documents,
  'empty documents and comments': (all) => `# a\n---\n---\n${documents(all)}...\n--- # b\nnull\n---`,
  'a directive': (all) => `%YAML 1.1\n---\n${documents(all)}`,
  CRLF: (all) => stringify(list(all)).replaceAll('\n', '\r\n'),
  'CR alone': (all) => documents(all).replaceAll('\n', '\r'),
  'a byte order mark in each joined file': (all) => all.map((one) => `\ufeff---\n${stringify(one)}`).join(''),
  'UTF-16 from PowerShell': (all) => utf16(`\ufeff${stringify(list(all)).replaceAll('\n', '\r\n')}`),
  'big-endian UTF-16 JSON': (all) => utf16(`\ufeff${JSON.stringify(list(all))}`).swap16(),
  'UTF-8 from Notepad': (all) => `\ufeff${documents(all).replaceAll('\n', '\r\n')}`,
  "kubectl's List": (all) => stringify(list(all), { indentSeq: false }),
  'an indented document': (all) => stringify(list(all)).replace(/^/gm, '  '),
  'a List in a List': (all) => stringify(list([list(all)])),
  'a JSON List with tabs and a byte order mark': (all) => `\ufeff${JSON.stringify(list(all), undefined, '\t')}`,
  'a JSON array': (all) => JSON.stringify(all),
  'concatenated JSON': (all) => all.map((one) => JSON.stringify(one, undefined, 2)).join(''),
  'JSON and YAML mixed': ([first, ...rest]) => `${JSON.stringify(first)}\n---\n${documents(rest)}`,
  'flow style': (all) => stringify(list(all), { collectionStyle: 'flow' }),
  'typed lists': (all) =>
    all.map(({ apiVersion, kind, ...rest }) => JSON.stringify(list([rest], `${kind}List`, apiVersion))).join('\n'),
};

describe.each(Object.entries(FORMS))('%s', (_name, write) => {
  const awkward = { note: '---\n- "a" ]}, #b\nitems:\n- é\n', path: 'C:\\' };
  const objects = [
    configMap('one', 'a', { annotations: awkward }, { items: [1] }),
    policy('p', 'Db.example.com', [rule('Secret', { label: { key: 'db' } })]),
    secret('two', 'a', { labels: { db: 'one' } }),
  ];

  test('gives the same objects and the same policy as a clean file', async () => {
    const path = save(write(objects));
    expect(await readObjects([path])).toEqual({ objects, notes: [] });
    expect((await readPolicies([path])).map(({ document }) => document)).toMatchObject([objects[1]!]);
  });
});

test('no text inside an object makes a List be split in the wrong place', async () => {
  const pieces = fc.constantFrom('\n', '- ', '---', 'items:', '"', "'", '\\', '{', '}', '[', ']', ',', ' ', '#', 'é');
  const text = fc.array(pieces, { maxLength: 12 }).map((all) => `x${all.join('')}`);
  const form = fc.constantFrom('several documents', "kubectl's List", 'a JSON array', 'concatenated JSON');
  const property = fc.asyncProperty(fc.array(text, { minLength: 1, maxLength: 4 }), form, async (texts, name) => {
    const objects = texts.map((value, i) => configMap(`c${i}`, 'a', {}, { data: { value } }));
    expect(await read(FORMS[name]!(objects))).toEqual(objects);
  });
  await fc.assert(property, { seed: 5, numRuns: 200 });
});

test('an item may use the anchors of an earlier one, and merge keys', async () => {
  const text = `kind: List
items:
- &first {apiVersion: v1, kind: Secret, metadata: {name: a, labels: &labels {db: one}}}
- <<: *first
  metadata: {name: b, labels: {<<: *labels, tier: 1.0}}
`;
  expect((await read(text)).map(({ kind, metadata }) => [kind, metadata.name, metadata.labels])).toEqual([
    ['Secret', 'a', { db: 'one' }],
    ['Secret', 'b', { db: 'one', tier: '1.0' }],
  ]);
});

test('names and labels that look like numbers, booleans or dates are read as they were typed', async () => {
  const labels = '{a: 1.10, b: 007, c: True, d: 1e3, e: 12345678901234567890, f: 2024-01-01, g: no, h: }';
  const [yaml] = await read(`{apiVersion: v1, kind: Secret, metadata: {name: 010, labels: ${labels}}}`);
  expect(yaml?.metadata).toEqual({
    name: '010',
    labels: { a: '1.10', b: '007', c: 'True', d: '1e3', e: '12345678901234567890', f: '2024-01-01', g: 'no', h: '' },
  });
  const [json] = await read('{"apiVersion":"v1","kind":"Secret","metadata":{"name":"s","labels":{"a":1.10}}}');
  expect(json?.metadata.labels).toEqual({ a: '1.10' });
});

test('a folder gives each YAML and JSON file once, and a note names what is not an object', async () => {
  save(stringify(secret('a', 'a')), 'tree/a.YML');
  save(JSON.stringify(secret('b', 'a')), 'tree/deep/b.json');
  save('replicas: 3\n', 'tree/values.yaml');
  for (const name of ['tree/README.md', 'tree/.git/x.yaml']) save('{{{', name);
  const tree = join(folder.path, 'tree');
  symlinkSync(tree, join(tree, 'deep', 'loop'));
  const { objects, notes } = await readObjects([tree, join(tree, 'a.YML')]);
  expect(objects.map(({ metadata }) => metadata.name)).toEqual(['a', 'b']);
  expect(notes).toEqual([expect.stringContaining('values.yaml:1:1')]);
});

describe('bad input is refused with its place', () => {
  const head = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n';
  const bomb = [...'bcdefghijk'].map((key, i) => `${key}: &${key} [${`*${'abcdefghijk'[i]},`.repeat(9)}]\n`).join('');
  test.each([
    ['a label that is a list', `${head}---\n${head}  labels:\n    a: [b]\n`, /^11:5: metadata.labels.a: must be text/],
    ['an owner without a UID', `${head}  ownerReferences:\n  - {apiVersion: v1, kind: A, name: a}\n`, /^6:5: .*uid/],
    ['no kind', 'kind: List\nitems:\n- {apiVersion: v1, metadata: {name: a}}\n', /^3:3: kind: is required/],
    ['files joined without ---', head + head, /^5:1: a key is repeated/],
    ['a YAML List that is cut short', 'apiVersion: v1\nitems:\n- kind: Secret\n', /cut short/],
    ['JSON that is cut short', '{"items": [\n{"kind": "Sec', /^\d+:\d+: not valid YAML or JSON: unexpected end/],
    ['a missing comma', '{"kind": "List", "items": [\n{"a": "b"\n "c": 1}]}', /^3:2: .*missed comma/],
    ['a Markdown fence', `\`\`\`yaml\n${head}\`\`\`\n`, /^1:1: .*Markdown fence/],
    ["kubectl's table", 'NAME   AGE\none    3d\n', /^1:1: not an object/],
    ['an empty file', '\n', /it is empty/],
    ['a binary file', Buffer.from([31, 139, 8, 0, 0, 0]), /not UTF-8 or UTF-16/],
    ['deep JSON', '['.repeat(100_000) + ']'.repeat(100_000), /nested deeper than the limit of 100/],
    ['deep YAML', `${'- '.repeat(100_000)}a`, /nested deeper than the limit of 100/],
    ['a billion laughs', `a: &a [x]\n${bomb}`, /aliases expand it past the limit/],
    ['an alias of itself', 'a: &a [*a]', /aliases expand it past the limit/],
    ['a huge document', `a: ${'x'.repeat(33 << 20)}`, /larger than the limit of 32 MiB/],
  ])('%s', async (_name, content, message) => expect(await refusal(content)).toMatch(message));

  const merges = [...'bcdefghijk'].map((key, i) => `${key}: &${key} {<<: [${`*${'abcdefghijk'[i]},`.repeat(9)}]}\n`);
  test.each([
    ['a repeated key', head + head, /^5:1: a key is repeated/],
    ['CEL that starts with !', 'a: 1\nwhere: !has(object.a) && true\n', /^2:8: a tag cannot be read/],
    ['a kind that starts with *', 'kinds:\n- *.example.com\n', /^2:3: an alias has no anchor/],
    ['a Markdown fence', `\`\`\`yaml\n${head}\`\`\`\n`, /^1:1: .*Markdown fence/],
    ['text after a block indicator', 'a: |hunter2\n', /^1:\d+: not valid YAML or JSON: [^2]*$/],
    ['101 levels', `${'- '.repeat(101)}a`, /nested deeper than the limit of 100/],
    ['deep YAML', `${'- '.repeat(20_000)}a`, /nested deeper than the limit of 100/],
    ['a billion laughs', `a: &a [x]\n${bomb}`, /aliases expand it past the limit/],
    ['a billion merges', `a: &a {x: 1}\n${merges.join('')}`, /aliases expand it past the limit/],
    ['an alias of itself', 'a: &a [*a]', /aliases expand it past the limit/],
    ['a huge document', `a: ${'x'.repeat(5 << 20)}`, /larger than the limit of 4 MiB/],
  ])('in a file of policies: %s', async (_name, content, message) =>
    expect(await policyRefusal(content)).toMatch(message),
  );

  test('a huge file, before it is read', async () => {
    const path = save('');
    truncateSync(path, 2 ** 30 + 1);
    await expect(readObjects([path])).rejects.toThrow('larger than the limit of 1024 MiB');
  });

  test.each(['*hunter2', '!hunter2 x', '!hunter2!x y', '"hunter2', 'hunter2: x: y', '!!int hunter2', '@hunter2'])(
    "and never with a Secret's data: %s",
    async (value) => {
      for (const text of [`${head}data:\n  key: ${value}\n`, `{"kind": "Secret", "data": {"key": ${value}}}`]) {
        for (const message of [await refusal(text), await policyRefusal(text)]) {
          expect(message).toMatch(/^\d+:\d+: /);
          expect(message).not.toContain('hunter2');
        }
      }
    },
  );
});

test('an empty List is accepted', async () => {
  expect(await read('apiVersion: v1\nitems: []\nkind: List\n')).toEqual([]);
});

describe('decoding is strict', () => {
  const where = "object.metadata.labels.site != 'café'";
  const rules = [{ name: 'r', children: { kinds: ['Secret'], where }, link: 'Protect' }];
  const text = stringify(policy('p', 'Db.example.com', rules));

  test.each([
    ['Windows-1252', Buffer.from(text, 'latin1')],
    ['UTF-16 without a byte order mark', utf16(text)],
    ['UTF-16 that ends within a character', utf16(`\ufeff${text}`).subarray(0, -1)],
    ['UTF-8 that ends within a character', Buffer.from(`${text}# é`).subarray(0, -1)],
  ])('%s is refused with the name of the file and the cause', async (_name, bytes) => {
    const path = save(bytes);
    const message = `${path}: it is not UTF-8 or UTF-16 text (UTF-16 needs a byte order mark): save it as UTF-8`;
    await expect(readPolicies([path])).rejects.toThrow(message);
    await expect(readObjects([path])).rejects.toThrow(message);
  });

  test('a Windows-1252 kubeconfig is refused too', async () => {
    const path = save(Buffer.from('current-context: café\n', 'latin1'));
    const { code, stderr } = await kinship(['doctor', '--kubeconfig', path]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(`${path}: it is not UTF-8 or UTF-16 text`)]);
  });

  const windows = `\ufeff# ${'é😀 '.repeat(50_000)}\n${text}`.replaceAll('\n', '\r\n');
  test.each([
    ['UTF-8', Buffer.from(windows)],
    ['UTF-16 LE', utf16(windows)],
    ['UTF-16 BE', utf16(windows).swap16()],
  ])('a long file in %s with a byte order mark and CRLF keeps its accents', async (_name, bytes) => {
    expect((await readPolicies([save(bytes)]))[0]?.rules[0]?.children.where?.source).toBe(where);
  });
});

test("another project's kind that is close to ours is not taken for a misspelt policy", async () => {
  const ours = policy('p', 'ConfigMap', [rule('Secret', { label: { key: 'of' } })]);
  const flux = { apiVersion: 'image.toolkit.fluxcd.io/v1', kind: 'ImagePolicy', metadata: { name: 'web' } };
  expect(await policyRefusal(documents([ours, flux]))).toBe('accepted');
  const misspelt = { ...ours, apiVersion: 'kinshp.dev/v1alpha1', kind: 'LinkagePolcy', metadata: { name: 'q' } };
  expect(await policyRefusal(documents([ours, misspelt]))).toContain('LinkagePolicy');
});
