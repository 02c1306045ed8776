/** How an object is addressed and asked for. */
import type { Kind } from '../model/kind.ts';

/** A watch and a patch take the singular form; given the list form, a watch closes at once without an error. */
export const ONE_METADATA = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json';

export function pathOf(kind: Kind, namespace?: string, name?: string): string {
  const scope = kind.namespaced && namespace ? `/namespaces/${encodeURIComponent(namespace)}` : '';
  return `${kind.group ? '/apis' : '/api'}/${kind.apiVersion}${scope}/${kind.plural}${name ? `/${encodeURIComponent(name)}` : ''}`;
}
