/** Values for the Helm chart that carry a user's own policies, each with its RBAC and admission policies. */
import type { Catalog } from '../../model/catalog.ts';
import type { Dictionary } from '../../model/object.ts';
import type { Policy } from '../../policy/policy.ts';
import { APPLIED_ANNOTATIONS, SYNC_WAVE } from '../bundle/bundle.ts';
import type { Note } from '../resources/output.ts';
import { chartEntry, type EntryOptions } from './entry.ts';

export interface ValuesOptions extends EntryOptions {
  /** Replaces the mode of every policy. */
  readonly mode?: Policy['mode'];
}

/** The chart has sync waves of its own, and Helm names the release itself. */
function ownAnnotations(annotations: Dictionary = {}): Dictionary {
  const isOwn = (key: string): boolean =>
    ![...APPLIED_ANNOTATIONS, SYNC_WAVE].includes(key) && !key.startsWith('meta.helm.sh/');
  return Object.fromEntries(Object.entries(annotations).filter(([key]) => isOwn(key)));
}

/**
 * Helm merges the maps of several values files, and replaces their lists. So the policies are in a map, which lets files
 * be combined, and each policy is in a list of its own, so that two versions of it are never merged into a third.
 */
export function generateValues(
  policies: readonly Policy[],
  catalog: Catalog,
  options: ValuesOptions = {},
): { values: object; notes: Note[] } {
  const notes: Note[] = [];
  const entries = policies.map((policy) => {
    const { metadata, spec } = policy.document;
    const { entry, notes: own } = chartEntry(policy, catalog, options);
    const mode = options.mode ?? policy.mode;
    notes.push(...own);
    if (mode === 'Audit') {
      const remedy = `give --mode Enforce, or set the chart's value modes: {${policy.name}: Enforce}`;
      notes.push({ policy: policy.name, message: `it is in Audit, which writes nothing. To link children, ${remedy}` });
    }
    const { labels = {}, annotations } = metadata;
    return [policy.name, [{ ...entry, spec: { ...spec, mode }, labels, annotations: ownAnnotations(annotations) }]];
  });
  return { values: { customPolicies: Object.fromEntries(entries) as object }, notes };
}
