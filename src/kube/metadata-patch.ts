/** Patches the metadata of a child or a parent, and refuses to if anything else about the object would change. */
import { defineKind, resourceName, type Kind } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import { ONE_METADATA, pathOf, type CallOptions, type Client, type Target } from './client.ts';
import { ApiError, hasCode, LossyWrite } from './errors.ts';
import { firstMissing } from './schema-fit.ts';
import type { Request } from './transport.ts';
import { WriteVersions } from './write-version.ts';

/** An object's content at a version, as it is and as the patch would leave it. */
interface Views {
  readonly read: (version: string) => Promise<object>;
  readonly dryRun: (version: string) => Promise<object>;
}

const BINDINGS = ['RoleBinding.rbac.authorization.k8s.io', 'ClusterRoleBinding.rbac.authorization.k8s.io'];

function pathAt({ kind, namespace, name }: Target, version: string): string {
  return pathOf(version === kind.version ? kind : defineKind({ ...kind, version }), namespace, name);
}

function contentOf(object: KubeObject): object {
  return { ...object, apiVersion: undefined, metadata: undefined };
}

function refusal(kind: Kind, cause: string): LossyWrite {
  return new LossyWrite(
    `Kinship does not patch ${resourceName(kind)} where that could change more than metadata: ${cause}`,
  );
}

/**
 * What the patch would do to the object beyond its metadata, if anything. The dry runs come last, so that the patch's
 * resourceVersion precondition also proves that the reads saw the same object.
 */
async function sideEffectOf(views: Views, version: string, others: readonly string[]): Promise<string | undefined> {
  const [before, otherViews] = await Promise.all([views.read(version), Promise.all(others.map(views.read))]);
  const after = await views.dryRun(version);
  const changed = firstMissing(before, after) ?? firstMissing(after, before);
  if (changed) return `an object would change in ${changed} at ${version}`;
  for (const [i, other] of others.entries()) {
    // A webhook may keep the field under another name. A dry run shows that, as it converts to storage and back.
    const lost = firstMissing(otherViews[i], after) && firstMissing(otherViews[i], await views.dryRun(other));
    if (lost) return `an object would lose ${lost}, which it has at ${other}`;
  }
  return undefined;
}

export class MetadataPatcher {
  readonly versions: WriteVersions;

  constructor(readonly client: Client) {
    this.versions = new WriteVersions(client);
  }

  /** Sends a merge patch of `metadata` at a version that changes nothing else, or throws LossyWrite. Returns metadata only. */
  async patch(target: Target, metadata: object, fieldManager: string, options: CallOptions = {}): Promise<KubeObject> {
    const { client } = this;
    const { kind } = target;
    const choice = await this.versions.of(kind, options.signal);
    if ('refusal' in choice) throw refusal(kind, choice.refusal);
    const { version, compareAt, advice } = choice;
    const patchAt = (at: string, query: string, accept?: string): Request => ({
      method: 'PATCH',
      path: `${pathAt(target, at)}?fieldManager=${encodeURIComponent(fieldManager)}${query}`,
      contentType: 'application/merge-patch+json',
      accept,
      body: { metadata },
      // After a wait the caller decides again, because the parent or the policy may have changed.
      failFast: true,
      ...options,
    });
    const views: Views = {
      read: async (at) => contentOf(await client.transport.json({ path: pathAt(target, at), signal: options.signal })),
      dryRun: async (at) => contentOf(await client.transport.json(patchAt(at, '&dryRun=All'))),
    };
    try {
      const sideEffect = compareAt && (await sideEffectOf(views, version, compareAt));
      if (sideEffect) throw refusal(kind, `${sideEffect}. ${advice}`);
      return await client.transport.json(patchAt(version, '', ONE_METADATA));
    } catch (error) {
      // The escalation check answers 404 for a missing role, in words that can be the same as for a missing binding.
      const mayLackRole = hasCode(error, 404) && BINDINGS.includes(kind.id) && 'annotations' in metadata;
      if (mayLackRole && (await client.get(target, { metadataOnly: true, signal: options.signal })))
        throw new ApiError(
          403,
          `the API server refuses to change the annotations of a ${kind.kind} whose role is missing`,
        );
      throw error;
    }
  }
}
