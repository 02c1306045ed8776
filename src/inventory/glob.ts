const TOKENS: Readonly<Record<string, string>> = { '*': '.*', '?': '.', '{': '(?:', '}': ')', ',': '|' };

/** The patterns of Argo CD's settings: `*`, `?`, `[a-z]`, `[!a-z]` and `{a,b}`. A malformed one matches nothing. */
export function globMatches(pattern: string, text: string): boolean {
  if (pattern === '*' || pattern === text) return true;
  const source = pattern.replace(/\[(!?)([^\]]+)\]|\*+|[^\w-]/g, (token, negated?: string, range?: string) =>
    range ? `[${negated ? '^' : ''}${range}]` : (TOKENS[token.charAt(0)] ?? `\\${token}`),
  );
  try {
    return new RegExp(`^(?:${source})$`).test(text);
  } catch {
    return false;
  }
}
