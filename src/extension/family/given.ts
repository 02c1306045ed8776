/** What Argo CD's page and API give the extension. The API leaves out every empty field. */
import type { ListedApplication } from '../../argocd/application.ts';
import type { ObjectKey } from '../../model/cached-object.ts';
import { groupOf, kindId } from '../../model/kind.ts';
import type { KubeObject } from '../../model/object.ts';
import type { Profile } from '../../policy/profile/profile.ts';

export interface ResourceRef {
  readonly group?: string;
  readonly version?: string;
  readonly kind?: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly uid?: string;
}

export interface ResourceHealth {
  readonly status?: string;
  readonly message?: string;
}

/** A node of the resource tree. It has no labels or annotations, and no UID if the object exists only in Git. */
export interface ResourceNode extends ResourceRef {
  /** The ownerReferences, and the owners that Argo CD infers. Nothing tells the two apart. */
  readonly parentRefs?: readonly ResourceRef[];
  readonly resourceVersion?: string;
  readonly health?: ResourceHealth;
}

export interface ResourceTree {
  readonly nodes?: readonly ResourceNode[];
}

export interface Sources {
  readonly source?: unknown;
  readonly sources?: readonly unknown[];
  readonly destination?: { readonly namespace?: string };
}

export interface ListedResource extends ResourceRef {
  readonly status?: string;
  readonly hook?: boolean;
  readonly requiresPruning?: boolean;
}

export interface ApplicationObject extends KubeObject {
  readonly spec?: Sources;
  readonly status?: {
    readonly health?: ResourceHealth;
    readonly reconciledAt?: string;
    readonly resources?: readonly ListedResource[];
    readonly conditions?: readonly { readonly type?: string; readonly message?: string }[];
    readonly sync?: {
      readonly status?: string;
      readonly revision?: string;
      readonly revisions?: readonly string[];
      readonly comparedTo?: Sources;
    };
  };
}

export interface ServerSettings {
  readonly trackingMethod?: string;
  readonly appLabelKey?: string;
  readonly installationID?: string;
  readonly controllerNamespace?: string;
}

export interface Given {
  readonly application: ApplicationObject;
  readonly tree: ResourceTree;
  /** The live objects that could be read: those at the top of Argo CD's own tree, and a bounded number of others. */
  readonly objects: readonly KubeObject[];
  /** What Git had at the last comparison, by the UID of the live object. */
  readonly targets?: ReadonlyMap<string | undefined, KubeObject>;
  readonly profiles?: readonly Profile[];
  /** Argo CD's last comparison with Git is too old to go by. */
  readonly outdated?: boolean;
  readonly settings?: ServerSettings;
  /** Argo CD's release, such as `v3.4.3+1801122`. */
  readonly version?: string;
}

/** Reading an Application is slow if it has many resources, so it is done once. */
export interface Known extends Given {
  readonly parsed: ListedApplication;
  /** Why nothing can be called kept. */
  readonly doubt?: string;
}

export function keyOfRef({ group = '', kind = '', namespace = '', name = '' }: ResourceRef): ObjectKey {
  return { kindId: kindId(kind, group), namespace, name };
}

/** The tree and the objects are read at different times. */
export function isOlder(object: KubeObject, { resourceVersion }: Pick<ResourceNode, 'resourceVersion'>): boolean {
  return Number(object.metadata.resourceVersion) < Number(resourceVersion);
}

export function refOfObject({ apiVersion = '', kind, metadata }: KubeObject): ResourceRef {
  return { group: groupOf(apiVersion), kind, namespace: metadata.namespace, name: metadata.name, uid: metadata.uid };
}
