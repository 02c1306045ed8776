import picomatch from 'picomatch';

/** Argo CD's globs are not paths. Hiding slashes and adding a prefix makes `*` match a URL, a leading dot and ''. */
const asFileName = (text: string): string => `_${text.replaceAll('/', '\u2215')}`;

/** Matches a pattern of Argo CD's settings, which may use `*`, `?`, `[a-z]`, `[!a-z]` and `{a,b}`. */
export function globMatches(pattern: string, text: string): boolean {
  if (pattern === '*' || pattern === text) return true;
  return picomatch.isMatch(asFileName(text), asFileName(pattern), { posix: true, noextglob: true });
}
