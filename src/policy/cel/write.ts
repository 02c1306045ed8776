/** Builds the syntax of the CEL that the API server runs: literals, variables and boolean operators. */

/** A regular expression for a string in JSON text. */
export const JSON_STRING = String.raw`"(?:\\.|[^"\\])*"`;

const ESCAPES: Readonly<Record<string, string>> = { '\\': '\\\\', "'": "\\'" };

/** Quotes text as a CEL string literal that contains only printable ASCII. */
export function quote(text: string): string {
  const escape = (character: string): string =>
    ESCAPES[character] ?? `\\U${(character.codePointAt(0) ?? 0).toString(16).padStart(8, '0')}`;
  // CEL has no way to write half of a surrogate pair.
  return `'${text.replace(/\p{Cs}/gu, '\ufffd').replace(/[\\']|[^ -~]/gu, escape)}'`;
}

export function listOf(texts: readonly string[]): string {
  return `[${texts.map(quote).join(', ')}]`;
}

/** Gives a condition a local variable, because a match condition cannot read the policy's `variables`. */
export function bind(variable: string, value: string, condition: string): string {
  return `[${value}].all(${variable}, ${condition})`;
}

/** Turns expressions by name into the list that `matchConditions` and `variables` take. */
export function namedExpressions(expressions: Readonly<Record<string, string>>): object[] {
  return Object.entries(expressions).map(([name, expression]) => ({ name, expression }));
}

function joined(terms: readonly string[], operator: string, neutral: string): string {
  const [first = neutral, ...rest] = terms.filter((term) => term !== neutral);
  return rest.length === 0 ? first : `(${[first, ...rest].join(` ${operator} `)})`;
}

/** Joins terms with `&&`. Neither they nor the result may need parentheses next to `&&` or `||`. */
export function allOf(terms: readonly string[]): string {
  return joined(terms, '&&', 'true');
}

export function anyOf(terms: readonly string[]): string {
  return terms.includes('true') ? 'true' : joined(terms, '||', 'false');
}
