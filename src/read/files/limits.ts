const MIB = 1024 * 1024;

/** Input that exceeds one of these limits is refused before it can take much time or memory. */
export const INPUT_LIMITS = {
  /** Room for 100,000 objects of 10 KiB. */
  fileBytes: 1024 * MIB,
  /** One object, or a List that cannot be read item by item. The parser for policies needs far more memory. */
  documentBytes: { objects: 32 * MIB, policies: 4 * MIB },
  nesting: 100,
  /** Aliases may grow a document to this many times its size, plus the allowance. */
  aliasGrowth: 20,
  aliasAllowance: MIB,
  /** How often a file of policies may use one anchor, counting uses through other anchors. */
  aliasUses: 10_000,
} as const;

export function inMebibytes(bytes: number): string {
  return `${bytes / MIB} MiB`;
}
