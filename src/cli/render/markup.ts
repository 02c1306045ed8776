/** Keeps users' text from becoming markup, a link or a mention in Markdown and Mermaid. */
import { harmless } from '../../model/text.ts';

/** Nothing in a code span is markup. Its fence is longer than any run of backticks inside. */
export function codeSpan(text: string): string {
  const longest = Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length));
  const [fence, space] = ['`'.repeat(longest + 1), longest > 0 ? ' ' : ''];
  return `${fence}${space}${harmless(text)}${space}${fence}`;
}

/** A run of words that is a code span already, or else one word. */
const TOKEN = /(?<!\S)`[^`]+`[.,:;]?(?!\S)|\S+/g;
const CODE_SPAN = /^`[^`]+`$/;

function isPlain(word: string): boolean {
  return /^[\w.,'()/"=-]*$/.test(word) && !/\b_|_\b|www\./i.test(word);
}

/** A message can quote a user's text, so each word that is not plain becomes a code span. */
export function markdownText(text: string): string {
  return harmless(text).replace(TOKEN, (token) => {
    const word = token.replace(/[.,:;]$/, '');
    return isPlain(word) || CODE_SPAN.test(word) ? token : codeSpan(word) + token.slice(word.length);
  });
}

/** Entity codes make Mermaid show quotes, HTML and Markdown as plain text. */
export function mermaidText(text: string): string {
  return `"${text.replace(/[^A-Za-z0-9 ./,()-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}
