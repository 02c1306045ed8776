/** Turns a policy's values into Lua. */
import type { ObjectSet } from '../../policy/policy.ts';
import type { Requirement } from '../../policy/selector.ts';

/** Quotes a value so that no part of it can run as code. Lua's escapes are decimal bytes. */
export function luaString(value: string): string {
  const escaped = value.replace(/[^ !#-[\]-~]/gu, (character) =>
    [...new TextEncoder().encode(character)].map((byte) => `\\${String(byte).padStart(3, '0')}`).join(''),
  );
  return `"${escaped}"`;
}

export const LUA_METADATA = `local labels = obj.metadata.labels or {}
local annotations = obj.metadata.annotations or {}`;

/** The only Namespace label that a check can evaluate, because it equals the object's `metadata.namespace`. */
const NAMESPACE_NAME = 'kubernetes.io/metadata.name';

function luaRequirement(subject: string, { operator, values = [] }: Requirement): string {
  const anyOf = values.map((value) => `${subject} == ${luaString(value)}`).join(' or ');
  switch (operator) {
    case 'Exists':
      return `${subject} ~= nil`;
    case 'DoesNotExist':
      return `${subject} == nil`;
    case 'In':
      return values.length > 1 ? `(${anyOf})` : anyOf;
    case 'NotIn':
      return `not (${anyOf})`;
  }
}

export interface LuaMembership {
  /** True for every member of the set. It needs `LUA_METADATA`. */
  readonly condition: string;
  /** Fields of the set that Lua cannot evaluate. With any, the condition is true for other objects too. */
  readonly unsupported: readonly string[];
}

export function luaMembership(set: ObjectSet): LuaMembership {
  const byName = set.namespaceSelector.filter(({ key }) => key === NAMESPACE_NAME);
  const terms = [
    ...set.selector.map((item) => luaRequirement(`labels[${luaString(item.key)}]`, item)),
    ...byName.map((item) => `(obj.metadata.namespace == nil or ${luaRequirement('obj.metadata.namespace', item)})`),
  ];
  return {
    condition: terms.join(' and ') || 'true',
    unsupported: [
      ...(set.where ? ['where'] : []),
      ...(byName.length < set.namespaceSelector.length ? ['namespaceSelector'] : []),
    ],
  };
}

/** Joins conditions with `or`, one to a line, for the right side of a `local name =`. */
export function luaAny(conditions: readonly string[]): string {
  if (conditions.includes('true')) return 'true';
  return [...new Set(conditions)].sort().join('\n  or ') || 'false';
}
