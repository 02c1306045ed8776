/** What Argo CD's page and API give the extension. The API leaves out every empty field. */
import type { ListedApplication } from '../../argocd/application.ts';
import type { ObjectKey } from '../../model/cached-object.ts';
import { groupOf, kindId } from '../../model/kind.ts';
import type { KubeObject } from '../../model/object.ts';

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

export interface ApplicationObject extends KubeObject {
  readonly status?: {
    readonly health?: ResourceHealth;
    readonly reconciledAt?: string;
    readonly resources?: readonly (ResourceRef & { readonly hook?: boolean })[];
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
  /** The live objects that could be read: those at the top of Argo CD's own tree, but only so many hooks. */
  readonly objects: readonly KubeObject[];
  readonly settings?: ServerSettings;
  /** Argo CD's release, such as `v3.4.3+1801122`. */
  readonly version?: string;
}

/** Reading an Application is slow if it has many resources, so it is done once. */
export interface Known extends Given {
  readonly parsed: ListedApplication;
}

export function keyOfRef({ group = '', kind = '', namespace = '', name = '' }: ResourceRef): ObjectKey {
  return { kindId: kindId(kind, group), namespace, name };
}

export function refOfObject({ apiVersion = '', kind, metadata }: KubeObject): ResourceRef {
  return { group: groupOf(apiVersion), kind, namespace: metadata.namespace, name: metadata.name, uid: metadata.uid };
}
