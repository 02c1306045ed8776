/** Writes JSON data as YAML. The `yaml` package builds and measures a tree of nodes, which is too slow for a long list. */
import { harmlessLines } from '../../model/text.ts';

/** Strings to quote: Go's YAML parser reads more as numbers than YAML does, and PyYAML cannot read a bare `=`. */
export const MISTAKABLE = /^(?:[-+]?\.?_*\d[\w.:+-]*|[-+]?\.(?:inf|nan)|=|<<|~|y|n|yes|no|on|off|true|false|null)$/i;
/** Words that mean nothing to YAML. Any other string is written as in JSON, which YAML reads the same way. */
const PLAIN = /^(?!e[-+]?\d+$)[a-z](?:[\w./=,()'-]|:(?=\w)| (?=\w))*$/i;

function scalar(value: unknown): string {
  if (typeof value !== 'string') return JSON.stringify(value ?? null);
  return value.length < 500 && PLAIN.test(value) && !MISTAKABLE.test(value)
    ? value
    : harmlessLines(JSON.stringify(value));
}

/** The lines of a collection, of which the first is not indented. Empty for a scalar or an empty collection. */
function block(value: unknown, indent: string): string {
  if (typeof value !== 'object' || value === null) return '';
  const inner = `${indent}  `;
  const lines: string[] = [];
  if (Array.isArray(value)) for (const item of value) lines.push(`- ${block(item, inner) || scalar(item)}`);
  else {
    for (const [key, item] of Object.entries(value)) {
      if (item === undefined) continue;
      const nested = block(item, inner);
      lines.push(nested ? `${scalar(key)}:\n${inner}${nested}` : `${scalar(key)}: ${scalar(item)}`);
    }
  }
  return lines.join(`\n${indent}`);
}

export function toPlainYaml(value: unknown): string {
  return `${block(value, '') || scalar(value)}\n`;
}
