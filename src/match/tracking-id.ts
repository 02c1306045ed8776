import { TRACKING_ID } from '../model/keys.ts';
import { parseTrackingId } from '../model/tracking-id.ts';
import type { MatchResult, MatchInput } from './result.ts';
import { follow } from './pointer.ts';

export function matchTrackingId(input: MatchInput): MatchResult | undefined {
  const id = parseTrackingId(input.child.annotations[TRACKING_ID]);
  return id && follow({ name: id.name, namespace: id.namespace || undefined, kind: id.kind, group: id.group }, input);
}
