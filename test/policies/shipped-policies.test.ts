import { describe, expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { KNOWN_KINDS } from '../../src/model/known-kinds.ts';
import { isDataKind } from '../../src/model/data.ts';
import type { Fields } from '../support/objects.ts';
import { FIXTURES, readFixture, yamlNames } from '../support/operator-fixtures.ts';
import { projectPath, readObjects } from '../support/project.ts';

const POLICIES = yamlNames('policies');
const OWNED_DATA: Record<string, string[]> = {
  // This operator removes foreign annotations, so nothing but the anchor protects its children.
  percona: ['mysql: Secret', 'mysql: PersistentVolumeClaim'],
};
const read = (path: string) => readFileSync(projectPath(path), 'utf8');

describe('policies/', () => {
  test('has the same files as the fixtures', () => {
    expect(POLICIES).toContain('crossplane');
    expect(FIXTURES).toEqual(POLICIES);
  });

  test('is known to doctor, which has a setting for each operator without a policy', () => {
    const operators: { policy?: string; setting?: string }[] = parse(read('data/operators.yaml'));
    expect(operators.flatMap(({ policy }) => policy ?? []).sort()).toEqual(POLICIES);
    expect(operators.filter(({ policy, setting }) => !policy && !setting)).toEqual([]);
  });

  test("asks, in a rule that doctor's advice switches on, for exactly the keys of that advice", () => {
    const operators: Fields[] = parse(read('data/operators.yaml')).filter(({ ignoring }: Fields) => ignoring);
    expect(operators).not.toEqual([]);
    for (const { policy, ignoring } of operators) {
      const rules = readObjects(`policies/${policy}.yaml`).flatMap(({ spec }) => spec.rules);
      const { where } = rules.find(({ name }) => name === ignoring.rule).unless;
      expect(where.match(/[\w.]+\/[\w-]+/g)).toEqual(ignoring.keys);
    }
  });
});

describe.each(POLICIES)('policies/%s.yaml', (name) => {
  const policies = readObjects(`policies/${name}.yaml`);

  test('opens with the symptom, what it does, and the versions read', () => {
    expect(read(`policies/${name}.yaml`)).toMatch(
      /^# Symptom: .+\n(# {3}.+\n)*# Policy: .+\n(# {3}.+\n)*# Read: .*\d\.\d/,
    );
  });

  test('names its policies after itself', () => {
    for (const { metadata } of policies) expect(metadata.name).toMatch(new RegExp(`^${name}(-|$)`));
  });

  test('lets the garbage collector delete nothing, and gives data an owner only in the known cases', () => {
    const owned = policies.flatMap(({ spec }) =>
      spec.rules.flatMap(({ name: rule, link, onParentDelete, onGuardTaken, children }: Fields) => {
        expect(onParentDelete).toBeUndefined();
        if (link !== 'Owner' && onGuardTaken !== 'Anchor') return [];
        expect(children.categories).toBeUndefined();
        const data = children.kinds.filter(
          (kind: string) => isDataKind(KNOWN_KINDS.find(kind)!) || /^postgresql/.test(kind),
        );
        return data.map((kind: string) => `${rule}: ${kind}`);
      }),
    );
    expect(owned).toEqual(OWNED_DATA[name] ?? []);
  });

  test('never gives a backup or a run the anchor', () => {
    for (const { children, onGuardTaken } of policies.flatMap(({ spec }) => spec.rules)) {
      if (/Backup|Run\./.test(String(children.kinds))) expect(onGuardTaken).toBe('Merge');
    }
  });

  test('names only kinds whose RBAC can be generated without a cluster', () => {
    const sets = policies.flatMap(({ spec }) => [
      spec.parent,
      { kinds: spec.ancestorKinds },
      ...spec.rules.flatMap((rule: Fields) => [rule.children, rule.requires, rule.unless]),
    ]);
    const kinds: string[] = sets.flatMap((set) => set?.kinds ?? []);
    expect(kinds.filter((kind) => !kind.startsWith('*') && !KNOWN_KINDS.find(kind))).toEqual([]);
  });

  test('has a fixture with a fault that it mends, and with a near miss', () => {
    const { children, health, untouched } = readFixture(name);
    const mended = [...children, ...Object.values(health)].filter((one) => one.without !== one.with);
    expect(mended).not.toEqual([]);
    expect(untouched).not.toEqual([]);
  });

  test('has cases in its fixture if it depends on a version', () => {
    const gated = policies.some(({ spec }) =>
      spec.rules.some((rule: object) => 'requires' in rule || 'unless' in rule),
    );
    expect(readFixture(name).versions.length > 0).toBe(gated);
  });
});
