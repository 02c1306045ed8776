const MIB = 1024 * 1024;

/** A pull request is untrusted, so nothing that it asks for may take unbounded time or room. */
export const RENDER_LIMITS = {
  /** For one run of Git, Helm or Kustomize. Argo CD allows the same. */
  seconds: 90,
  outputBytes: 64 * MIB,
  fileBytes: 32 * MIB,
  /** All the files that one source reads. */
  sourceBytes: 512 * MIB,
  /** Of one ApplicationSet, and of one change. */
  applications: 10_000,
  /** How deep Applications and ApplicationSets may create one another. */
  depth: 12,
} as const;
