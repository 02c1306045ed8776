import type { ObjectKey } from './cached-object.ts';
import { kindId, splitKindId } from './kind.ts';

/** Argo CD's `<app>:<group>/<kind>:<namespace>/<name>`. */
export interface TrackingId {
  readonly application: string;
  readonly group: string;
  readonly kind: string;
  /** For a cluster-scoped object, the Application's destination namespace. */
  readonly namespace: string;
  readonly name: string;
}

export function parseTrackingId(text: string | undefined): TrackingId | undefined {
  const [, application = '', group = '', kind, namespace = '', name] =
    /^([^:]*):([^/:]*)\/([^/:]+):([^/]*)\/(.+)$/.exec(text ?? '') ?? [];
  return kind && name ? { application, group, kind, namespace, name } : undefined;
}

/** The id that puts the object in the Application of another id. */
export function trackingIdFor(object: ObjectKey, { application, namespace }: TrackingId): string {
  const { kind, group } = splitKindId(object.kindId);
  return `${application}:${group}/${kind}:${object.namespace || namespace}/${object.name}`;
}

export function trackingIdNames(text: string | undefined, object: ObjectKey): boolean {
  const id = text?.endsWith(object.name) ? parseTrackingId(text) : undefined;
  if (id?.name !== object.name || kindId(id.kind, id.group) !== object.kindId) return false;
  return !object.namespace || id.namespace === object.namespace;
}
