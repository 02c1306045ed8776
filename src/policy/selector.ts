import { own, type Dictionary } from '../model/object.ts';
import type { LabelSelector, ObjectSetSpec } from './schema/sets.ts';

export type Requirement = NonNullable<LabelSelector['matchExpressions']>[number];

/** Turns a selector into one list of requirements, with each of `matchLabels` as an `In`. */
export function requirementsOf(selector: LabelSelector | undefined): Requirement[] {
  const labels = Object.entries(selector?.matchLabels ?? {});
  const equalities = labels.map(([key, value]): Requirement => ({ key, operator: 'In', values: [value] }));
  return [...equalities, ...(selector?.matchExpressions ?? [])];
}

export function satisfies(labels: Dictionary, requirements: readonly Requirement[]): boolean {
  return requirements.every(({ key, operator, values }) => {
    const value = own(labels, key);
    const present = value !== undefined && (!values?.length || values.includes(value));
    return present === (operator === 'In' || operator === 'Exists');
  });
}

/** Whether a selector or `where` narrows the set to fewer than all objects of its kinds. */
export function isNarrowed({ selector, where }: ObjectSetSpec): boolean {
  return Boolean(where ?? (Object.keys(selector?.matchLabels ?? {}).length || selector?.matchExpressions?.length));
}

/** Reads kubectl's notation: `a=b,c!=d,e in (f,g),!h`. */
export function parseSelector(text: string): Requirement[] {
  return (text.trim() ? text.split(/,(?![^(]*\))/) : []).map((term): Requirement => {
    const found = /^\s*(!?)([\w./-]+)\s*(?:(==?|!=)\s*([\w.-]*)|\s(in|notin)\s*\(([\w.,\s-]+)\))?\s*$/.exec(term);
    const [, not, key, sign, value = '', word, list = ''] = found ?? [];
    if (!key || (not && (sign ?? word))) throw new Error(`"${term}" is not a label requirement such as team=data`);
    if (sign) return { key, operator: sign === '!=' ? 'NotIn' : 'In', values: [value] };
    if (word)
      return { key, operator: word === 'in' ? 'In' : 'NotIn', values: list.split(',').map((item) => item.trim()) };
    return { key, operator: not ? 'DoesNotExist' : 'Exists' };
  });
}
