import { messageOf } from '../model/errors.ts';
import { nameOf, type CachedObject } from '../model/cached-object.ts';
import type { Unknown } from '../model/reason.ts';
import type { ObjectSet, Rule } from '../policy/policy.ts';
import type { View } from './view.ts';

export interface MatchInput {
  readonly child: CachedObject;
  /** A rule of a LinkagePolicy, or of a DeletionProfile. */
  readonly rule: Pick<Rule, 'children'> & { readonly spec: Pick<Rule['spec'], 'crossNamespace'> };
  readonly parents: ObjectSet;
  readonly view: View;
}

/** A reference from a child to its parent, or from a parent to its child. */
export interface Pointer {
  readonly name: string;
  /** `*` for any. */
  readonly namespace?: string;
  readonly kind?: string;
  readonly group?: string;
  readonly uid?: string;
}

/** A matcher that names no parent gives undefined instead, and the next one is tried. */
export type MatchResult =
  | { readonly type: 'found'; readonly parent: CachedObject; readonly fromEvent?: boolean }
  | {
      readonly type: 'refused';
      readonly reason: 'NoParent' | 'Ambiguous' | 'CrossNamespace';
      readonly message: string;
      readonly named?: Pointer;
      /** The parents that fit, if there are several. */
      readonly candidates?: readonly CachedObject[];
      /** The named object exists, but the policy's `parent` does not select it. */
      readonly unselected?: boolean;
    }
  | { readonly type: 'unknown'; readonly unknown: Unknown; readonly named?: Pointer };

export function pointerTo({ kind, namespace, name }: CachedObject): Pointer {
  return { kind: kind.kind, group: kind.group, namespace, name };
}

export function expressionFailure(what: string, entry: CachedObject, error: unknown): Unknown {
  return { reason: 'ExpressionFailed', message: `${what} failed on ${nameOf(entry)}: ${messageOf(error)}` };
}

/** Returns the only candidate. Several candidates are Ambiguous, because Kinship never guesses. */
export function onlyOne(candidates: readonly CachedObject[]): MatchResult | undefined {
  const [parent, ...others] = candidates.length > 1 ? new Set(candidates) : candidates;
  if (!parent || others.length === 0) return parent && { type: 'found', parent };
  const names = [parent, ...others].map(nameOf).sort();
  const more = names.length > 3 ? `, or ${names.length - 3} more` : '';
  return {
    type: 'refused',
    reason: 'Ambiguous',
    candidates: [parent, ...others],
    message: `the parent could be ${names.slice(0, 3).join(' or ')}${more}`,
  };
}
