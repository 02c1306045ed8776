/** Without the shipped policies, `suggest` must mend the loss in every operator fixture, or say why it cannot. */
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import {
  Cluster,
  INSTANCE,
  keyOf,
  kinship,
  SYNC_OPTIONS,
  TRACKING_ID,
  type Fields,
  type Obj,
} from '../support/index.ts';
import {
  crdsOf,
  FIXTURES,
  gitObjects,
  objectOf,
  playOperator,
  readFixture,
  type Child,
} from '../support/operator-fixtures.ts';

/** Each method is also the name of an Application. There is no Argo CD, so Kinship goes by what the objects show. */
const METHODS = ['label', 'annotation'] as const;
type Method = (typeof METHODS)[number];

function answerFor(answer: Child['without'], method: Method): string {
  return typeof answer === 'string' ? answer : answer[method];
}

const cases = METHODS.flatMap((method) =>
  FIXTURES.map((name) => {
    const fixture = readFixture(name, method);
    const lost = fixture.children.filter(({ without }) => ['pruned', 'deleted'].includes(answerFor(without, method)));
    return { name, method, fixture, lost };
  }),
).filter(({ fixture }) => fixture.children.length > 0);

/** The object as Argo CD applies it. */
function tracked(object: Obj, method: Method): Obj {
  const { apiVersion, kind, metadata } = object;
  const id = `${method}:${apiVersion.split('/').at(-2) ?? ''}/${kind}:${metadata.namespace ?? 'default'}/${metadata.name}`;
  const next = structuredClone(object);
  if (method === 'label') next.metadata.labels = { ...metadata.labels, [INSTANCE]: method };
  else next.metadata.annotations = { ...metadata.annotations, [TRACKING_ID]: id };
  const applied = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(next) };
  next.metadata.annotations = { ...next.metadata.annotations, ...applied };
  return next;
}

let cluster: Cluster;
let [drafts, notes] = ['', ''];
let rows: Fields[];

function rowOf({ kind, metadata: { namespace, name } }: Obj): Fields | undefined {
  return rows.find(
    ({ child }) => child.kind === kind && child.name === name && (child.namespace || undefined) === namespace,
  );
}

beforeAll(async () => {
  const crds = new Map(cases.flatMap(({ fixture }) => crdsOf(fixture)).map((one) => [one.metadata.name, one]));
  cluster = await Cluster.start({ controllers: false, crds: [...crds.values()] });
  const play = async ({ fixture, method }: (typeof cases)[number]): Promise<void> => {
    for (const namespace of fixture.namespaces) await cluster.namespace(namespace);
    for (const object of gitObjects(fixture)) await cluster.create(tracked(object, method), 'argocd-controller');
    await playOperator(cluster, fixture);
  };
  await Promise.all(cases.map(play));
  const { kubeconfig } = cluster;
  ({ stdout: drafts, stderr: notes } = await kinship(['suggest', '--without-shipped'], { kubeconfig }));
  rows = JSON.parse((await kinship(['plan', '-', '-o', 'json'], { kubeconfig, stdin: drafts })).stdout);
}, 240_000);
afterAll(() => cluster?.stop());

describe.each(cases)('$name, tracked by $method', ({ fixture, lost, method }) => {
  test('loses no child without a word, and no child gets a wrong parent', () => {
    const unexplained = lost
      .map((child) => objectOf(fixture, child))
      .filter((object) => {
        const changes = JSON.stringify(rowOf(object)?.changes ?? []);
        const isSafe =
          changes.includes('kube-system') ||
          (changes.includes(SYNC_OPTIONS) && changes.includes('Prune=false,Delete=false'));
        const { namespace, name } = object.metadata;
        const named = `${object.kind} ${namespace ? `${namespace}/` : ''}${name}`;
        return !isSafe && !notes.split(/[()]|, /).includes(named);
      });
    expect(unexplained.map(keyOf)).toEqual([]);

    const family = [...fixture.git, ...fixture.others, ...fixture.children].map((entry) => objectOf(fixture, entry));
    for (const child of fixture.children) {
      const { parent, reason, changes = [] } = rowOf(objectOf(fixture, child)) ?? {};
      // With NoParent the child is only protected, and `parent` is the object that was looked for.
      if (!parent || changes.length === 0 || reason === 'NoParent') continue;
      const stated = /^under (.*)/.exec(answerFor(child.with, method))?.[1] ?? child.parent;
      const allowed = family.filter(
        (one) => stated === undefined || keyOf(one) === stated || child.inferredOwner === keyOf(one),
      );
      const names = allowed.map((one) => `${one.metadata.namespace ?? ''} ${keyOf(one)}`);
      expect(names).toContain(`${parent.namespace ?? ''} ${parent.kind}/${parent.name}`);
    }
  });

  test('links no near miss', () => {
    const linked = fixture.untouched
      .filter(({ looksLikeChild }) => !looksLikeChild)
      .map((entry) => rowOf(objectOf(fixture, entry)))
      .filter((row) => row?.parent && row.reason !== 'NoParent' && row.changes.length > 0)
      .map((row) => `${row!.child.kind} ${row!.child.name} -> ${row!.parent.kind} ${row!.parent.name}`);
    expect(linked).toEqual([]);
  });
});

test('the drafts pass the API server, and their generated admission policies do', async () => {
  const enforced = drafts.replaceAll('\n  mode: Audit\n', '\n  mode: Enforce\n');
  const admission = await kinship(['generate', 'admission', '-'], { kubeconfig: cluster.kubeconfig, stdin: enforced });
  expect(admission).toMatchObject({ code: 0 });
  await cluster.kubectl(['apply', '--dry-run=server', '-f', '-'], `${drafts}\n---\n${admission.stdout}`);
  expect(rows.filter(({ reason }) => ['ExpressionFailed', 'Forbidden', 'Waiting'].includes(reason))).toEqual([]);
});
