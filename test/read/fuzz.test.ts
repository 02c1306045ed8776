/** Seeded random input for Kinship's own parsers and for `decide`. FUZZ_SEED and FUZZ_RUNS choose another or a longer run. */
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { parseAllDocuments, stringify } from 'yaml';
import { isSafe } from '../../src/argocd/exposure.ts';
import { itemsIn } from '../../src/read/files/documents.ts';
import { BadInput } from '../../src/read/files/fragment.ts';
import { splitDocuments } from '../../src/read/files/split.ts';
import { decide } from '../../src/link/decide.ts';
import { dangerOf } from '../../src/link/last-check.ts';
import { CHILD_ANNOTATIONS, DEFAULT_INSTANCE_LABELS, LAST_APPLIED, LINK_RECORD } from '../../src/model/keys.ts';
import { readLinkRecord, writeLinkRecord } from '../../src/model/link-record.ts';
import { parseTrackingId, trackingIdNames } from '../../src/model/tracking-id.ts';
import { parsePath } from '../../src/policy/path.ts';
import { parseSelector } from '../../src/policy/selector.ts';
import { compileTemplate } from '../../src/policy/template.ts';
import { INSTANCE, policy, rule, type Fields } from '../support/objects.ts';
import { BY_LABEL, CATALOG, DB, policyState, snapshotOf, thing } from '../support/decisions.ts';

fc.configureGlobal({ seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 300) });

/** Text that is mostly made of the pieces which a parser looks for. */
const soup = (...pieces: string[]) =>
  fc.string({
    unit: fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...pieces) }, fc.string({ unit: 'binary', maxLength: 2 })),
    maxLength: 20,
  });
const word = fc.stringMatching(/^[a-z0-9][a-z0-9.-]{0,8}$/);
const optional = <T>(arbitrary: fc.Arbitrary<T>) => fc.option(arbitrary, { nil: undefined, freq: 2 });

/** A parser may refuse its input with a plain Error. A TypeError or a RangeError is a crash. */
function orRefusal<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch (error) {
    expect((error as Error).constructor).toBe(Error);
    return undefined;
  }
}

describe('paths', () => {
  test('any text is refused, or gives steps that it contains', () => {
    fc.assert(
      fc.property(soup('.', '[', ']', "'", '"', '*', 'a', 'spec', "['a/b']", '[*]', '__proto__'), (text) => {
        const steps = orRefusal(() => parsePath(text));
        expect(steps?.length).not.toBe(0);
        for (const step of steps ?? []) expect(text).toContain(step);
      }),
    );
  });

  test('quoted steps come back as they were written', () => {
    const step = fc.string({ unit: 'binary', minLength: 1 }).filter((text) => !text.includes("'"));
    fc.assert(
      fc.property(fc.array(step, { minLength: 1 }), (steps) => {
        expect(parsePath(steps.map((one) => `['${one}']`).join('[*]'))).toEqual(steps);
      }),
    );
  });
});

describe('label selectors', () => {
  test('any text is refused, or gives requirements with keys that it contains', () => {
    const outcomes = new Set();
    fc.assert(
      fc.property(soup('a', '=', '!=', '!', ',', ' in ', ' notin ', '(', ')', ' '), (text) => {
        const requirements = orRefusal(() => parseSelector(text));
        if (!text.trim()) return;
        outcomes.add(requirements ? 'read' : 'refused');
        expect(requirements).not.toEqual([]);
        for (const { key } of requirements ?? []) expect(text).toContain(key);
      }),
    );
    expect(outcomes).toEqual(new Set(['read', 'refused']));
  });

  test('requirements come back as they were written', () => {
    const term = fc
      .tuple(word, word, word)
      .chain(([key, a, b]) =>
        fc.constantFrom<[string, Fields]>(
          [key, { key, operator: 'Exists' }],
          [`!${key}`, { key, operator: 'DoesNotExist' }],
          [`${key}=${a}`, { key, operator: 'In', values: [a] }],
          [`${key} == ${a}`, { key, operator: 'In', values: [a] }],
          [`${key}!=${a}`, { key, operator: 'NotIn', values: [a] }],
          [`${key} in (${a}, ${b})`, { key, operator: 'In', values: [a, b] }],
          [`${key} notin (${a},${b})`, { key, operator: 'NotIn', values: [a, b] }],
        ),
      );
    fc.assert(
      fc.property(fc.array(term), (terms) => {
        expect(parseSelector(terms.map(([text]) => text).join())).toEqual(terms.map(([, parsed]) => parsed));
      }),
    );
  });
});

describe('name templates', () => {
  const pieces = ['{parent}', '{namespace}', '{n}', '*', '-', 'a', '1'];

  test('any template is refused, or finds only parents that are part of the name', () => {
    fc.assert(
      fc.property(soup(...pieces, '{', '}'), soup('a', '-', '1', 'a'.repeat(40)), (text, name) => {
        const template = orRefusal(() => compileTemplate(`${text}{parent}`));
        for (const { parent } of template?.read(name) ?? []) expect(name).toContain(parent);
      }),
    );
  });

  test('a name that was made from a template leads back to its parent', () => {
    const parts = fc.array(fc.constantFrom(...pieces), { maxLength: 2 });
    fc.assert(
      fc.property(parts, parts, word, word, (before, after, parent, namespace) => {
        const all = [...before, '{parent}', ...after];
        const values: Fields = { '{parent}': parent, '{namespace}': namespace, '{n}': '12', '*': 'x' };
        const matches = orRefusal(() => compileTemplate(all.join('')))?.read(
          all.map((one) => values[one] ?? one).join(''),
        );
        fc.pre(matches !== undefined);
        expect(matches.map((match) => match.parent)).toContain(parent);
      }),
    );
  });
});

describe('tracking-ids', () => {
  test('any text is no tracking-id, or its parts spell it', () => {
    const part = soup('a', 'b', ':', '/', '_', '\n');
    fc.assert(
      fc.property(part, part, part, (a, b, c) => {
        const text = `${a}:/${b}:/${c}`;
        const id = parseTrackingId(text);
        if (id) expect(`${id.application}:${id.group}/${id.kind}:${id.namespace}/${id.name}`).toBe(text);
      }),
    );
  });

  test('an id names its own object, and no other', () => {
    fc.assert(
      fc.property(
        word,
        word,
        word,
        soup('a', ':', '-').filter((name) => /^.+$/.test(name)),
        (app, group, namespace, name) => {
          const [id, key] = [`${app}:${group}/Db:${namespace}/${name}`, { kindId: `Db.${group}`, namespace, name }];
          const others = [{ name: name.slice(1) }, { namespace: `${namespace}x` }, { kindId: 'Db' }];
          expect(trackingIdNames(id, key)).toBe(true);
          for (const other of others) expect(trackingIdNames(id, { ...key, ...other })).toBe(false);
        },
      ),
    );
  });
});

const KEYS = [
  'name',
  'namespace',
  'kind',
  'apiVersion',
  'uid',
  'status',
  'type',
  'conditions',
  'toString',
  '__proto__',
];
const { anything } = fc.letrec((tie) => ({
  anything: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('x', 'y', 'a', 'Db', 'example.com/v1', 'Ready', 'True', '*', '', null, true, 0, -1.5),
    fc.constantFrom(99, 101, 5000).map((levels) => ({ nest: levels })),
    fc.array(tie('anything'), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom(...KEYS), tie('anything'), { maxKeys: 4 }),
  ),
}));
/** JSON text. The deep values are spliced in as text, because no recursive function can print them. */
const jsonOf = (value: unknown) =>
  JSON.stringify(value).replace(/\{"nest":(\d+)\}/g, (_, levels) => '['.repeat(+levels) + ']'.repeat(+levels));
const oddOr = <T>(value: T) => fc.oneof({ weight: 4, arbitrary: fc.constant(value) }, optional(anything));
const linkRecordText = fc
  .record({
    child: oddOr('ConfigMap/a/x'),
    wrote: oddOr(Object.keys(CHILD_ANNOTATIONS)),
    policy: oddOr('p'),
    parent: oddOr(`${DB}/a/x`),
    trackingId: oddOr('app:example.com/Db:a/x'),
    originals: oddOr(undefined),
  })
  .map(jsonOf);

describe('the link record', () => {
  const key = { kindId: 'ConfigMap', namespace: 'a', name: 'x' };

  test('any text is ignored, or gives a record of the right types for this child', () => {
    const damaged = fc.tuple(linkRecordText, fc.nat(400)).map(([text, length]) => text.slice(0, length));
    fc.assert(
      fc.property(fc.oneof(linkRecordText, damaged, anything.map(jsonOf)), (text) => {
        const record = readLinkRecord(key, text);
        if (!record) return;
        const { child, wrote, policy = '', parent = '', trackingId = '', originals = {} } = record;
        expect([child, Array.isArray(wrote)]).toEqual(['ConfigMap/a/x', true]);
        for (const value of [policy, parent, trackingId, ...Object.values(originals)])
          expect(typeof value).toBe('string');
      }),
    );
  });

  test('what was written is read back, on that child only', () => {
    const values = fc.dictionary(fc.constantFrom(...Object.keys(CHILD_ANNOTATIONS)), fc.string({ unit: 'binary' }));
    fc.assert(
      fc.property(values, word, (annotations, policy) => {
        const child: any = { ...key, kind: CATALOG.find('ConfigMap'), annotations };
        const text = writeLinkRecord(child, policy, { anchor: false, references: [], annotations, merges: true });
        expect(readLinkRecord(key, text)).toMatchObject({
          policy,
          wrote: Object.keys(annotations),
          originals: { ...annotations },
        });
        expect(readLinkRecord({ ...key, name: 'copy' }, text)).toBeUndefined();
      }),
    );
  });
});

describe('cutting documents', () => {
  const text = soup(
    '---',
    '...',
    '\n',
    '\r\n',
    ' ',
    '- ',
    'items:',
    '"items":',
    'kind: List',
    'a: b',
    '{',
    '}',
    '[',
    ']',
    ',',
    '"',
    "'",
    '\\',
    '#',
    '%',
    '\ufeff',
    '&a ',
    '*a',
  );
  const read = (content: string) => [...itemsIn({ name: 'file', bytes: Buffer.from(content) }, 'objects')];

  test('any text is cut into pieces that lie in order, and spoils no document around it', () => {
    fc.assert(
      fc.property(text, (content) => {
        const bytes = Buffer.from(content);
        const edges = [...splitDocuments(bytes)].flatMap(({ start, items, end }) => [
          start,
          ...items.flatMap((item) => [item.start, item.end]),
          end,
        ]);
        expect([0, ...edges, bytes.length]).toEqual([0, ...edges, bytes.length].sort((a, b) => a - b));
        const items = read(`kind: First\n---\n${content}\n---\nkind: Last\n`);
        const ends = [items[0], items.at(-1)].map((item) => (item instanceof BadInput ? item.message : item?.value));
        expect(ends).toEqual([{ kind: 'First' }, { kind: 'Last' }]);
      }),
    );
  });

  test('a List gives the same objects as a parser of the whole file, whatever its strings hold', () => {
    const printable = text.map((one) => one.replace(/[^\n -~]/g, ''));
    const objects = fc.array(fc.record({ kind: fc.constant('A'), text: printable }), { minLength: 1, maxLength: 4 });
    const style = fc.constantFrom<(list: Fields) => string>(
      (list) => JSON.stringify(list),
      (list) => JSON.stringify(list, null, 2),
      (list) => stringify(list),
      (list) => stringify(list, { indentSeq: false }),
    );
    fc.assert(
      fc.property(fc.array(fc.tuple(objects, style), { minLength: 1, maxLength: 2 }), (lists) => {
        const content = lists
          .map(([items, print]) => `${print({ items, kind: 'List' }).replace(/\n?$/, '\n')}`)
          .join('---\n');
        const whole = parseAllDocuments(content).flatMap((document) => document.toJS().items);
        expect(read(content).map((item) => (item instanceof BadInput ? item.message : item.value))).toEqual(whole);
      }),
    );
  });
});

test('on any objects that an API server could hold, deciding neither throws nor makes a child less safe', () => {
  const matchers = [
    BY_LABEL,
    { claimRef: {} },
    { parentField: { path: 'spec.claimRef' } },
    { parentField: { expression: 'object.spec.claimRef' } },
    { expression: 'object.spec.claimRef' },
    { name: { templates: ['{parent}'] } },
    { trackingId: {} },
    { owner: {} },
  ];
  const rules = matchers.flatMap((match) => [
    rule('ConfigMap', match),
    rule('ConfigMap', match, { link: 'Tracking', onGuardTaken: 'Merge' }),
    rule({ kinds: ['ConfigMap'], where: 'object.status != 1' }, match, { link: 'Tracking' }),
    rule({ kinds: ['ConfigMap', 'Cache.example.com'] }, match, { health: { rollUp: {} } }),
  ]);
  const policies = rules.map((one) => policyState(policy('p', DB, [one])));
  const name = fc.constantFrom('x', 'y');
  const value = fc.oneof(
    fc.constantFrom(
      ...Object.values(CHILD_ANNOTATIONS).map((one) => one ?? 'app:example.com/Db:a/x'),
      'app:/ConfigMap:a/x',
    ),
    soup('Prune=true', 'Delete=false', ',', ':', '/', ' '),
  );
  const manifest = fc
    .record({
      name: oddOr('x'),
      labels: optional(anything),
      annotations: optional(anything),
      ownerReferences: optional(anything),
    })
    .map((metadata) => jsonOf({ apiVersion: 'v1', kind: 'ConfigMap', metadata }));
  const annotations = fc
    .tuple(
      fc.dictionary(fc.constantFrom(...Object.keys(CHILD_ANNOTATIONS)), value, { maxKeys: 3 }),
      fc.record(
        {
          [LINK_RECORD]: linkRecordText,
          [LAST_APPLIED]: manifest,
          'kinship.dev/health-source': anything.map((one) => `Db-a-x/p ${jsonOf(one)}`),
        },
        { requiredKeys: [] },
      ),
    )
    .map(([some, more]) => ({ ...some, ...more }));
  const references = [
    { apiVersion: 'example.com/v1', kind: 'Db', name: 'x', uid: 'Db-a-x' },
    { apiVersion: 'v1', kind: 'Namespace', name: 'kube-system', uid: 'anchor-uid' },
    { apiVersion: 'a/b', kind: 'constructor', name: '__proto__', uid: 'gone', controller: true },
  ];
  const objectOf = (id: fc.Arbitrary<string>) =>
    fc.record({
      id,
      name,
      metadata: fc.record({
        labels: fc.dictionary(fc.constantFrom('db', INSTANCE, 'constructor'), name),
        annotations: optional(annotations),
        ownerReferences: optional(fc.subarray(references, { minLength: 1 })),
        managedFields: optional(
          fc.array(
            fc.record({
              manager: fc.constantFrom('kinship/p', 'argocd-controller'),
              fieldsV1: fc.record({ 'f:metadata': anything }),
            }),
            { maxLength: 2 },
          ),
        ),
      }),
      fields: fc.record({ spec: fc.oneof(fc.record({ claimRef: anything }), anything), status: anything }),
    });
  const children = fc.array(objectOf(fc.constantFrom('ConfigMap', 'ConfigMap', 'Cache.example.com')), { maxLength: 3 });
  fc.assert(
    fc.property(fc.nat(policies.length - 1), objectOf(fc.constant(DB)), children, (index, parent, others) => {
      const objects = [parent, ...others].map(({ id, name, metadata, fields }) =>
        JSON.parse(jsonOf(thing(id, name, metadata, fields))),
      );
      const { store, cache, objectErrors } = snapshotOf([policies[index]!], objects);
      expect(objectErrors.filter((message) => !message.endsWith('levels deep'))).toEqual([]);
      for (const entry of store.entries()) {
        const { child, patch, desired } = decide(entry, cache);
        if (!patch) continue;
        const circumstances = { instanceLabels: DEFAULT_INSTANCE_LABELS, isLiving: () => true };
        expect(dangerOf(child, patch, circumstances)).toBeUndefined();
        if (child.gitOrigin === 'No' && isSafe(child, DEFAULT_INSTANCE_LABELS))
          expect(isSafe(child, DEFAULT_INSTANCE_LABELS, desired)).toBe(true);
      }
    }),
  );
});
