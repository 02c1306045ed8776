/** Keeps a local copy of a collection equal to the cluster's, also across a relist. Every watch goes through here. */
import { Observable } from 'rxjs';
import type { KubeObject } from '../model/object.ts';
import type { Client, Collection } from './client.ts';
import { inform, type InformerOptions, type SyncEvent } from './informer.ts';

/** The local copy. `T` is whatever identifies an object in it. */
export interface Mirror<T> {
  items(): Iterable<T> | undefined;
  find(object: KubeObject): T | undefined;
  put(object: KubeObject): void;
  remove(item: T): void;
}

/** Applies each object to the mirror, and emits only the changes in whether the mirror is synced. */
export function reflect<T>(
  client: Client,
  collection: Collection,
  options: InformerOptions,
  mirror: Mirror<T>,
): Observable<SyncEvent> {
  /** During a list, what the mirror held before and the list has not shown yet. */
  let unseen = new Set<T>();
  return new Observable((subscriber) =>
    inform(client, collection, options).subscribe((event) => {
      if ('object' in event) {
        const known = event.type === 'delete' || unseen.size > 0 ? mirror.find(event.object) : undefined;
        if (known !== undefined) unseen.delete(known);
        if (event.type === 'put') mirror.put(event.object);
        else if (known !== undefined) mirror.remove(known);
        return;
      }
      if (event.type === 'listed') unseen.forEach((item) => mirror.remove(item));
      unseen = new Set(event.type === 'listing' ? mirror.items() : []);
      subscriber.next(event);
    }),
  );
}
