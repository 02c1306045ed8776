/**
 * Each file of profiles/ against its fixture, which needs a case for each switch, and a near miss: an object that looks
 * alike and stays.
 *
 *     objects: []            # As saved from a cluster. UIDs are filled in.
 *     cases:
 *       - name: with the disks kept
 *         delete: Db/orders  # Or `edit`, with a merge patch in `to`.
 *         patch: { ConfigMap/settings: { data: { keep: 'true' } } }  # Applied first. Null leaves the object out.
 *         deleted: []        # Exactly these go with it.
 *         unknown: []        # Exactly these may.
 *         destroys: true     # The parent itself is a loss of data.
 */
import { describe, expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { readProfiles } from '../../src/read/files/policies.ts';
import { yamlNames } from '../support/operator-fixtures.ts';
import { projectPath } from '../support/project.ts';
import { nameOf, outcomesOf } from './fixture.ts';

const NAMES = yamlNames('profiles');

test('every file has a fixture, and no two profiles share a name', async () => {
  expect(yamlNames('test/fixtures/profiles')).toEqual(NAMES);
  expect((await readProfiles([projectPath('profiles')])).length).toBeGreaterThanOrEqual(NAMES.length);
});

describe.each(NAMES)('%s', (name) => {
  const { objects, cases } = parse(readFileSync(projectPath('test/fixtures/profiles', `${name}.yaml`), 'utf8'), {
    merge: true,
  });

  test('says what it describes, and its fixture has a near miss', async () => {
    for (const { name: own, document } of await readProfiles([projectPath('profiles', `${name}.yaml`)]))
      expect([own, document.spec.describes]).toEqual([expect.stringMatching(`^${name}(-|$)`), expect.anything()]);
    const spared = ({ delete: gone, edit, deleted = [], unknown = [] }) =>
      objects.filter(
        (one) => one.kind !== 'CustomResourceDefinition' && ![gone, edit, ...deleted, ...unknown].includes(nameOf(one)),
      );
    expect(cases.flatMap(spared)).not.toEqual([]);
  });

  test.each(cases)('$name', async (one: any) => {
    const { deleted, unknown, destroys } = await outcomesOf(objects, one);
    expect({ deleted, unknown }).toEqual({
      deleted: [...(one.deleted ?? [])].sort(),
      unknown: [...(one.unknown ?? [])].sort(),
    });
    if (one.destroys !== undefined) expect(destroys).toBe(one.destroys);
  });
});
