/** Writes the CEL that drafts contain. Names and keys come from the cluster, so they are always quoted. */
import type { CachedObject } from '../model/cached-object.ts';
import { quote } from '../policy/cel/write.ts';
import type { MatcherSpec } from '../policy/schema/matchers.ts';

const RESERVED =
  /^(in|true|false|null|as|break|const|continue|else|for|function|if|import|let|loop|package|return|var|void|while)$/;

/** Reads a field that may be absent. */
export function optionalAt(from: string, path: readonly string[], otherwise = "''"): string {
  const step = (field: string): string =>
    /^[A-Za-z_]\w*$/.test(field) && !RESERVED.test(field) ? `.?${field}` : `[?${quote(field)}]`;
  return `${from}${path.map(step).join('')}.orValue(${otherwise})`;
}

export function metadataText(type: 'label' | 'annotation', key: string): string {
  return `object.metadata.${type}s[?${quote(key)}].orValue('')`;
}

export function hasAnnotation(key: string): string {
  return `${quote(key)} in object.metadata.annotations`;
}

/** Some operators append the parent's name to their field manager, after a slash. */
export function isWrittenBy(manager: string): string {
  const test = manager.endsWith('/') ? `.startsWith(${quote(manager)})` : ` == ${quote(manager)}`;
  return `object.metadata.?managedFields.orValue([]).exists(entry, entry.?manager.orValue('')${test})`;
}

/** @param entries The CEL for each value. */
export function mapOf(entries: Readonly<Record<string, string>>): string {
  const pairs = Object.entries(entries).map(([key, value]) => `${quote(key)}: ${value}`);
  return `{${pairs.join(', ')}}`;
}

/** A matcher that gives every selected child this one parent. */
export function fixedParent({ name, namespace }: CachedObject): MatcherSpec {
  return { expression: mapOf({ name: quote(name), ...(namespace && { namespace: quote(namespace) }) }) };
}
