/** The `versions` of each fixture: which link a child gets, for each way in which the operator may be installed. */
import { describe, expect, test } from '@jest/globals';
import { savedKinds } from '../../src/read/files/saved-kinds.ts';
import { compilePolicy } from '../../src/policy/compile.ts';
import { policyStateFromFile, Snapshot } from '../../src/evaluator/snapshot.ts';
import { evaluateObjects } from '../support/decisions.ts';
import { INSTANCE, keyOf, TRACKING_ID, type Obj } from '../support/objects.ts';
import {
  crdsOf,
  FIXTURES,
  gitObjects,
  objectOf,
  operatorDeployment,
  readFixture,
  type Versions,
} from '../support/operator-fixtures.ts';
import { readObjects } from '../support/project.ts';

function tracked(object: Obj): Obj {
  const { namespace, name } = object.metadata;
  const trackingId = `app:${object.apiVersion.split('/')[0]}/${object.kind}:${namespace}/${name}`;
  return { ...object, metadata: { ...object.metadata, annotations: { [TRACKING_ID]: trackingId } } };
}

function exposed(object: Obj): Obj {
  return { ...object, metadata: { ...object.metadata, labels: { [INSTANCE]: 'app', ...object.metadata.labels } } };
}

describe.each(FIXTURES.filter((name) => readFixture(name).versions.length > 0))('%s', (name) => {
  const fixture = readFixture(name);
  const policyStates = readObjects(`policies/${name}.yaml`).map((policy) =>
    policyStateFromFile(compilePolicy(policy).policy!),
  );
  const children = fixture.children.map((child) => exposed(objectOf(fixture, child)));

  function installed(part: Versions['cases'][string][number], index: number): Obj {
    if (typeof part === 'string') return operatorDeployment(`operator-${index}`, part);
    if ('kind' in part) return objectOf(fixture, part);
    const deployment = operatorDeployment(`operator-${index}`, part.image);
    deployment.spec.template.spec.containers[0].env = part.env;
    return deployment;
  }

  const cases = fixture.versions.flatMap(({ links, cases }) =>
    Object.entries(cases).map(([title, parts]) => ({ title, parts, links })),
  );

  test.each(cases)('$title: the children get the links that this operator tolerates', ({ parts, links }) => {
    const objects = [...crdsOf(fixture), ...gitObjects(fixture).map(tracked), ...children, ...parts.map(installed)];
    const snapshot = new Snapshot({ policyStates, catalog: savedKinds(objects).catalog, instanceLabels: [INSTANCE] });
    const found = Object.fromEntries(children.map((child) => [keyOf(child), 'none']));
    for (const { decision } of evaluateObjects(snapshot, objects)) {
      const [result] = decision.results;
      const key = `${decision.child.kind.kind}/${decision.child.name}`;
      expect(result?.unknown).toBeUndefined();
      if (result && decision.patch) found[key] = result.link;
    }
    expect(found).toMatchObject(links);
  });
});
