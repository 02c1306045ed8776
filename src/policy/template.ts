/** Name templates, run backwards: from a child's name to the parents that would have given it. */
import { LIMITS } from './limits.ts';

export interface TemplateMatch {
  readonly parent: string;
  readonly namespace?: string;
}

export interface Template {
  readonly source: string;
  /** Literal text and placeholders, in order. */
  readonly parts: readonly string[];
  /** Every way to read the name, or undefined if there are too many to try. */
  read(name: string): TemplateMatch[] | undefined;
}

const PLACEHOLDERS = ['{parent}', '{namespace}', '{n}', '*'];
const MOST_STEPS = 5000;

function split(source: string): string[] {
  const parts = source.split(/(\{[^{}]*\}|\*)/).filter(Boolean);
  const stray = parts.find((part) => /[{}]/.test(part) && !PLACEHOLDERS.includes(part));
  if (stray) throw new Error(`has "${stray}": the placeholders are ${PLACEHOLDERS.join(', ')}`);
  if (!parts.includes('{parent}')) throw new Error('needs {parent}');
  if (parts.filter((part) => part === '*').length > LIMITS.templateWildcards) {
    throw new Error(`has more than the limit of ${LIMITS.templateWildcards} wildcards`);
  }
  if (parts.filter((part) => PLACEHOLDERS.includes(part)).length > LIMITS.templatePlaceholders) {
    throw new Error(`has more than the limit of ${LIMITS.templatePlaceholders} placeholders`);
  }
  return parts;
}

function read(parts: readonly string[], name: string): TemplateMatch[] | undefined {
  const readings = new Map<string, TemplateMatch>();
  let steps = 0;
  const walk = (index: number, at: number, parent?: string, namespace?: string): void => {
    const part = parts[index];
    if (++steps > MOST_STEPS) return;
    if (part === undefined) {
      if (at === name.length && parent) readings.set(`${namespace}/${parent}`, { parent, namespace });
      return;
    }
    const known =
      part === '{parent}'
        ? parent
        : part === '{namespace}'
          ? namespace
          : PLACEHOLDERS.includes(part)
            ? undefined
            : part;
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
  return steps > MOST_STEPS ? undefined : [...readings.values()];
}

/** Where a placeholder that starts at `at` can end, given what follows it. */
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
