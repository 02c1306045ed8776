/** Matches a child's name against a name template, to find the parent names that would produce it. */
import { LIMITS } from './limits.ts';

export interface TemplateMatch {
  readonly parent: string;
  readonly namespace?: string;
}

export interface Template {
  readonly source: string;
  /** Literal text and placeholders, in order. */
  readonly parts: readonly string[];
  /** Returns every way in which the name fits the template, or undefined if there are too many to try. */
  read(name: string): TemplateMatch[] | undefined;
}

const PLACEHOLDERS = ['{parent}', '{namespace}', '{n}', '*'];
const MAX_STEPS = 5000;

function split(source: string): string[] {
  const parts = source.split(/(\{[^{}]*\}|\*)/).filter(Boolean);
  const unknown = parts.find((part) => /[{}]/.test(part) && !PLACEHOLDERS.includes(part));
  if (unknown) throw new Error(`has "${unknown}": the placeholders are ${PLACEHOLDERS.join(', ')}`);
  if (!parts.includes('{parent}')) throw new Error('needs {parent}');
  if (parts.filter((part) => part === '*').length > LIMITS.templateWildcards)
    throw new Error(`has more than the limit of ${LIMITS.templateWildcards} wildcards`);
  if (parts.filter((part) => PLACEHOLDERS.includes(part)).length > LIMITS.templatePlaceholders)
    throw new Error(`has more than the limit of ${LIMITS.templatePlaceholders} placeholders`);
  return parts;
}

function read(parts: readonly string[], name: string): TemplateMatch[] | undefined {
  const matches = new Map<string, TemplateMatch>();
  let steps = 0;
  const walk = (index: number, at: number, parent?: string, namespace?: string): void => {
    const part = parts[index];
    if (++steps > MAX_STEPS) return;
    if (part === undefined) {
      if (at === name.length && parent) matches.set(`${namespace}/${parent}`, { parent, namespace });
      return;
    }
    const bound = part === '{parent}' ? parent : part === '{namespace}' ? namespace : undefined;
    const known = PLACEHOLDERS.includes(part) ? bound : part;
    if (known !== undefined) {
      if (name.startsWith(known, at)) walk(index + 1, at + known.length, parent, namespace);
      return;
    }
    for (const end of ends(part, parts[index + 1], name, at)) {
      const text = name.slice(at, end);
      walk(index + 1, end, part === '{parent}' ? text : parent, part === '{namespace}' ? text : namespace);
    }
  };
  walk(0, 0);
  return steps > MAX_STEPS ? undefined : [...matches.values()];
}

/** Lists the positions where a placeholder that starts at `at` can end, given the part that follows it. */
function ends(part: string, next: string | undefined, name: string, at: number): number[] {
  const last = part === '{n}' ? at + name.slice(at).search(/\D|$/) : name.length;
  const found: number[] = [];
  const literal = next === undefined || PLACEHOLDERS.includes(next) ? '' : next;
  const first = part === '*' ? at : at + 1;
  for (let end = next === undefined ? Math.max(first, name.length) : first; end <= last; end++) {
    if (name.startsWith(literal, end)) found.push(end);
  }
  return found;
}

export function compileTemplate(source: string): Template {
  const parts = split(source);
  const literals = parts.filter((part) => !PLACEHOLDERS.includes(part));
  return {
    source,
    parts,
    read: (name) => (literals.every((literal) => name.includes(literal)) ? read(parts, name) : []),
  };
}
