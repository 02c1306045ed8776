/** The annotations whose value is a list of options, and how Kinship's options are merged into someone else's list. */
import { CHILD_ANNOTATIONS, GUARD_MARKER, GUARDS, HOOK, RESOURCE_POLICY } from './keys.ts';

export { GUARDS };

/** The two annotations that keep a child safe and its Application Synced. */
export const GUARD_KEYS: readonly string[] = Object.keys(GUARDS);
/** Every annotation by which Kinship protects a child. */
export const PROTECTING_KEYS: readonly string[] = [...GUARD_KEYS, RESOURCE_POLICY, HOOK];

/** The options in a comma-separated annotation. */
export function optionsOf(value: string | undefined): string[] {
  return value?.split(',').map((option) => option.trim()) ?? [];
}

/** The options that Kinship needs under the key, and that the value lacks. The marker is not among them. */
export function missingOptions(key: string, value: string): string[] {
  return optionsOf(GUARDS[key] ?? CHILD_ANNOTATIONS[key]).filter((option) => !optionsOf(value).includes(option));
}

/**
 * The value with the missing options and the marker appended. Undefined if it contradicts one of them, as `Prune=true`
 * does. @param marked False gives the value as versions 0.1 and 0.2 wrote it.
 */
export function withGuardsMerged(key: string, value: string, marked = true): string | undefined {
  const missing = missingOptions(key, value);
  if (missing.length === 0) return value;
  const nameOf = (option: string): string | undefined => option.split('=')[0];
  if (optionsOf(value).some((option) => missing.some((guard) => nameOf(guard) === nameOf(option)))) return undefined;
  return [...(value ? [value] : []), ...missing, ...(marked ? [GUARD_MARKER] : [])].join();
}
