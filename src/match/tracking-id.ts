import { TRACKING_ID } from '../model/keys.ts';
import { parseTrackingId } from '../model/tracking-id.ts';
import type { MatchResult, MatchInput } from './outcome.ts';
import { follow } from './pointer.ts';

export function matchTrackingId(search: MatchInput): MatchResult | undefined {
  const id = parseTrackingId(search.child.annotations[TRACKING_ID]);
  return id && follow({ name: id.name, namespace: id.namespace || undefined, kind: id.kind, group: id.group }, search);
}
