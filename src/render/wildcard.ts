/**
 * The four kinds of pattern by which Argo CD chooses files. They are compiled for RE2, because a pull request could
 * write a pattern on which a backtracking matcher never ends.
 */
import { RE2JS } from 're2js';
import { Unrenderable } from './unrenderable.ts';

const DIALECTS = {
  /** A directory source's `include` and `exclude`. */
  directory: { one: '.', braces: true, globstar: false, negation: '!' },
  /** Go's `path.Match`, for the Git directory generator. */
  path: { one: '[^/]', braces: false, globstar: false, negation: '^' },
  /** Git's pathspecs, which the Git file generator uses by default. */
  pathspec: { one: '.', braces: false, globstar: false, negation: '!^' },
  /** Helm value files, and the Git file generator with its new globbing. */
  doublestar: { one: '[^/]', braces: true, globstar: true, negation: '!^' },
} as const;

export type Dialect = keyof typeof DIALECTS;

const TOKENS = /\\.|\[[^\]]+\]|(?<=^|\/)\*\*(?:\/|$)|./gsu;

/** The folder above the first wildcard or template, under which all matches lie. */
export function fixedFolder(pattern: string): string {
  const fixed = /^[^*?[{\\]*/.exec(pattern)?.[0] ?? '';
  return fixed === pattern ? pattern : fixed.slice(0, Math.max(0, fixed.lastIndexOf('/')));
}

export function wildcard(pattern: string, dialect: Dialect): (path: string) => boolean {
  const { one, braces, globstar, negation } = DIALECTS[dialect];
  let depth = 0;
  const translate = (token: string): string => {
    if (token === '*') return `${one}*`;
    if (token === '?') return one;
    if (token === '**') return globstar ? '.*' : `${one}*`;
    if (token === '**/') return globstar ? '(?:.*/)?' : `${one}*/`;
    if (token.startsWith('[') && token.length > 1) {
      const negated = negation.includes(token.charAt(1));
      return `[${negated ? '^' : ''}${token.slice(negated ? 2 : 1, -1).replace(/^\^/, '\\^')}]`;
    }
    if (braces && token === '{') {
      depth++;
      return '(?:';
    }
    if (depth > 0 && token === '}') {
      depth--;
      return ')';
    }
    return depth > 0 && token === ',' ? '|' : RE2JS.quote(token.replace(/^\\(?=.)/s, ''));
  };
  try {
    const compiled = RE2JS.compile(pattern.replace(TOKENS, translate), RE2JS.DOTALL);
    const folder = fixedFolder(pattern);
    return (path) => path.startsWith(folder) && compiled.matches(path);
  } catch {
    throw new Unrenderable(`The pattern ${pattern} is not valid.`);
  }
}
