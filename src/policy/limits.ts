/** Each limit is far above real use. A policy that exceeds one is refused, and other policies keep running. */
export const LIMITS = {
  /** A policy's name is part of a field manager and of generated objects' names. */
  nameLength: 63,
  rules: 64,
  matchers: 16,
  kinds: 64,
  templates: 32,
  templateLength: 253,
  templateWildcards: 2,
  templatePlaceholders: 8,
  pathLength: 512,
  patternLength: 1024,
  /** Instructions in a compiled RE2 program. */
  patternSize: 5000,
  expressionLength: 4096,
  expressionNodes: 1000,
  /** `all`, `exists`, `filter` and `map` inside one another. */
  expressionNesting: 3,
  /** The work of one evaluation: a unit per node in each loop iteration, and per 64 characters built or searched. */
  expressionCost: 100_000,
  ownerDepth: 32,
} as const;
