/** Without the shipped policies, `suggest` must find the parents in every operator fixture, and mend the loss or say why not. */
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

function nameOf({ kind, metadata: { namespace, name } }: Pick<Obj, 'kind' | 'metadata'>): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

/** The object and the parent that the drafts give it, if any. A question mark follows a link that they call uncertain. */
function draftedLink(object: Obj): string {
  const { parent, reason } = rowOf(object) ?? {};
  // With NoParent, `parent` is the object that was looked for. With the other two, Kinship leaves the object alone.
  if (!parent || ['NoParent', 'ManagedByGit', 'AlreadyOwned'].includes(reason)) return nameOf(object);
  const link = `${nameOf(object)} -> ${nameOf({ kind: parent.kind, metadata: parent })}`;
  return drafts.includes(`#   ${link}?\n`) ? `${link}?` : link;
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
  test('loses no child without a word', () => {
    const unexplained = lost
      .map((child) => objectOf(fixture, child))
      .filter((object) => {
        const changes = JSON.stringify(rowOf(object)?.changes ?? []);
        const isSafe =
          changes.includes('kube-system') ||
          (changes.includes(SYNC_OPTIONS) && changes.includes('Prune=false,Delete=false'));
        return !isSafe && !notes.split(/[()]|, /).includes(nameOf(object));
      });
    expect(unexplained.map(keyOf)).toEqual([]);
  });

  test('links each child to its own parent and no near miss, or says that it is uncertain', () => {
    const entries = [...fixture.git, ...fixture.others, ...fixture.children, ...fixture.untouched];
    const objects = entries.map((entry) => objectOf(fixture, entry));
    const expected = entries.map((entry, i) => {
      const verdict = answerFor(
        entry.suggest ?? (fixture.children.includes(entry as Child) ? 'linked' : 'unlinked'),
        method,
      );
      if (verdict === 'unlinked') return nameOf(objects[i]!);
      const parent = objects.find((one) => entry.parent === undefined || keyOf(one) === entry.parent)!;
      return `${nameOf(objects[i]!)} -> ${nameOf(parent)}${verdict === 'uncertain' ? '?' : ''}`;
    });
    expect(objects.map(draftedLink)).toEqual(expected);
  });
});

test('the drafts pass the API server, and their generated admission policies do', async () => {
  const enforced = drafts.replaceAll('\n  mode: Audit\n', '\n  mode: Enforce\n');
  const admission = await kinship(['generate', 'admission', '-'], { kubeconfig: cluster.kubeconfig, stdin: enforced });
  expect(admission).toMatchObject({ code: 0 });
  await cluster.kubectl(['apply', '--dry-run=server', '-f', '-'], `${drafts}\n---\n${admission.stdout}`);
  expect(rows.filter(({ reason }) => ['ExpressionFailed', 'Forbidden', 'Waiting'].includes(reason))).toEqual([]);
});
