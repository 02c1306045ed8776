/** Puts a generator's parameters into templates, in either of an ApplicationSet's two styles. */
import { isRecord, own } from '../../model/object.ts';
import type { Programs } from '../programs.ts';
import type { Fields } from '../spec.ts';
import { goTemplates } from './go-templates.ts';

/** The older style knows only `{{name}}`, and leaves a name that it does not know as it is. */
function replaceNames(text: string, parameters: Fields): string {
  return text.replace(/\{\{(.*?)\}\}/gs, (match, name: string) => {
    const value = own(parameters, name.trim());
    return typeof value === 'string' ? value : match;
  });
}

export class Templates {
  private readonly fillGo?: (text: string, parameters: Fields) => Promise<string>;

  constructor(
    readonly go: boolean,
    programs: Programs,
  ) {
    this.fillGo = go ? goTemplates(programs) : undefined;
  }

  async text(text: string, parameters: Fields): Promise<string> {
    if (!text.includes('{{')) return text;
    return this.fillGo ? this.fillGo(text, parameters) : replaceNames(text, parameters);
  }

  /** Fills every key and every string in the value. */
  async deep(value: unknown, parameters: Fields): Promise<unknown> {
    if (typeof value === 'string') return this.text(value, parameters);
    if (Array.isArray(value)) return Promise.all(value.map((item) => this.deep(item, parameters)));
    if (!isRecord(value)) return value;
    const fields = Object.entries(value).filter(([, field]) => field !== null);
    const filled = fields.map(([key, field]) =>
      Promise.all([this.text(key, parameters), this.deep(field, parameters)]),
    );
    return Object.fromEntries(await Promise.all(filled));
  }
}

/** A value as Go's `%v` prints it. Every number is a float there, so a million is `1e+06`. */
export function printed(value: unknown): string {
  if (value === null) return '<nil>';
  if (Array.isArray(value)) return `[${value.map(printed).join(' ')}]`;
  if (isRecord(value))
    return `map[${Object.keys(value)
      .sort()
      .map((key) => `${key}:${printed(value[key])}`)
      .join(' ')}]`;
  if (typeof value === 'number' && value !== 0 && (Math.abs(value) >= 1e6 || Math.abs(value) < 1e-4))
    return value.toExponential().replace(/(?<=e[-+])\d$/, '0$&');
  return `${value as string}`;
}

/** Turns nested parameters into strings under keys such as `cluster.zones.0`. */
export function flattened(parameters: Fields): Record<string, string> {
  const entries = (value: unknown, path: string): [string, string][] =>
    typeof value === 'object' && value !== null
      ? Object.entries(value).flatMap(([key, inner]) => entries(inner, path ? `${path}.${key}` : key))
      : [[path, printed(value)]];
  return Object.fromEntries(entries(parameters, ''));
}

/** Makes a name that DNS allows. */
export function normalized(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^-a-z0-9.]/gu, '-')
    .slice(0, 253)
    .replace(/^[-.]+|[-.]+$/g, '');
}
