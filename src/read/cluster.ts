/** What a command can ask of a cluster, live or saved, and helpers for reads that the user may not be allowed to make. */
import type { Evaluation } from '../evaluator/evaluation.ts';
import type { Snapshot } from '../evaluator/snapshot.ts';
import type { Collection, Target } from '../kube/client.ts';
import { ApiError, hasCode } from '../kube/errors.ts';
import type { Catalog } from '../model/catalog.ts';
import type { KubeObject } from '../model/object.ts';
import type { Policy } from '../policy/policy.ts';

export type ReportProgress = (text: string) => void;

export interface Cluster {
  /** The objects come from files, so one that is missing may still exist. */
  readonly saved: boolean;
  /** The address of the API server, and the namespace of the kubeconfig's context. Saved objects have neither. */
  readonly server?: string;
  readonly namespace?: string;
  /** The name of the kubeconfig's context, if `--argocd-context` chose it. */
  readonly context?: string;
  /** Warnings about what was skipped in the files. */
  readonly notes: readonly string[];
  discover(): Promise<Catalog>;
  list(collection: Collection, take: (object: KubeObject) => void, options?: { onRestart(): void }): Promise<unknown>;
  get(target: Target, options?: { metadataOnly?: boolean }): Promise<KubeObject | undefined>;
  /** Reads the unfilled kinds. A kind that the server refuses is marked unknown; an unreachable server throws. */
  fill(snapshot: Snapshot): Promise<void>;
  /** Returns false if the UID of Namespace kube-system cannot be read. A child's anchor or a placeholder stands in. */
  learnAnchor(snapshot: Snapshot): Promise<boolean>;
  /** Warnings about what the decisions could not know. @param confined The user asked for one namespace only. */
  notesOn(
    snapshot: Snapshot,
    evaluations: readonly Evaluation[],
    given: readonly Policy[],
    confined: boolean,
  ): string[];
}

export function isSameCluster(one: Cluster, other: Cluster): boolean {
  return one === other || (one.server !== undefined && one.server === other.server);
}

/** Returns the API server's error instead of throwing it. An unreachable server or a 401 still throws. */
export async function orRefusal<T>(read: Promise<T>): Promise<T | ApiError> {
  try {
    return await read;
  } catch (error) {
    if (error instanceof ApiError && !hasCode(error, 401)) return error;
    throw error;
  }
}

/** Lists a collection and retains only what `keep` returns. A kind that is not served gives an empty list. */
export async function collect<T>(
  cluster: Cluster,
  collection: Collection,
  keep: (object: KubeObject) => T | undefined,
): Promise<T[] | ApiError> {
  const kept: T[] = [];
  const take = (object: KubeObject): void => {
    const value = keep(object);
    if (value !== undefined) kept.push(value);
  };
  const answer = await orRefusal(cluster.list(collection, take, { onRestart: () => (kept.length = 0) }));
  return answer instanceof ApiError && answer.code !== 404 ? answer : kept;
}

/** The field selector for the object of this name. */
export function nameSelector(name: string): string {
  return `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;
}

async function listByName(
  cluster: Cluster,
  { kind, namespace, name }: Target,
  metadataOnly: boolean,
): Promise<KubeObject | undefined | ApiError> {
  const fieldSelector = nameSelector(name);
  const found = await collect(cluster, { kind, namespace, metadataOnly, fieldSelector }, (object) =>
    object.metadata.name === name ? object : undefined,
  );
  return found instanceof ApiError ? found : found[0];
}

/** Reads one object's metadata with a list rather than a get, so that `list` is the only permission that it needs. */
export function findMetadata(cluster: Cluster, target: Target): Promise<KubeObject | undefined | ApiError> {
  return listByName(cluster, target, true);
}

/** Reads one object with whichever the user may do. The role of `generate rbac --doctor` may list but not get. */
export async function findOne(
  cluster: Cluster,
  target: Target,
  metadataOnly = false,
): Promise<KubeObject | undefined | ApiError> {
  const got = await orRefusal(cluster.get(target, { metadataOnly }));
  return got instanceof ApiError ? listByName(cluster, target, metadataOnly) : got;
}
