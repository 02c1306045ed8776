/** The annotations whose value is a list of options, and how Kinship's options are merged into someone else's list. */
import { CHILD_ANNOTATIONS, COMPARE_OPTIONS, RESOURCE_POLICY, SYNC_OPTIONS } from './keys.ts';

/** The two annotations that keep a child safe and its Application Synced. */
export const GUARD_KEYS: readonly string[] = [SYNC_OPTIONS, COMPARE_OPTIONS];
/** Every annotation by which Kinship protects a child. */
export const PROTECTING_KEYS: readonly string[] = [...GUARD_KEYS, RESOURCE_POLICY];

/** The options in a comma-separated annotation. */
export function optionsOf(value: string | undefined): string[] {
  return value?.split(',').map((option) => option.trim()) ?? [];
}

/** The options that Kinship would write under the key, and that the value lacks. */
export function missingOptions(key: string, value: string): string[] {
  return optionsOf(CHILD_ANNOTATIONS[key]).filter((option) => !optionsOf(value).includes(option));
}

/** The value with the missing options appended. Undefined if it contradicts one of them, as `Prune=true` does. */
export function withGuardsMerged(key: string, value: string): string | undefined {
  const missing = missingOptions(key, value);
  const nameOf = (option: string): string | undefined => option.split('=')[0];
  if (optionsOf(value).some((option) => missing.some((guard) => nameOf(guard) === nameOf(option)))) return undefined;
  return [...(value ? [value] : []), ...missing].join();
}
