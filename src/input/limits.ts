const MIB = 1024 * 1024;

/** Past one of these, input is refused before it can take much time or memory. */
export const INPUT_LIMITS = {
  /** One document that holds policies. etcd would not store a larger one. */
  policyBytes: 2 * MIB,
  /** One saved object, or one YAML document that cannot be read item by item. */
  objectBytes: 64 * MIB,
  /** One file: room for 100,000 objects of 10 KiB. */
  fileBytes: 1024 * MIB,
  nesting: 100,
  /** Values that the aliases of one document may add to it. */
  aliasedValues: 1_000_000,
} as const;

export function inMebibytes(bytes: number): string {
  return `${bytes / MIB} MiB`;
}
