/** A Markdown table. Prettier aligns it afterwards. */
export function markdownTable(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|').replaceAll('\n', ' ')).join(' | ')} |`;
  return [head, head.map(() => '---'), ...rows].map(line).join('\n');
}

/** Escapes what Markdown would take for emphasis or HTML, outside the text's own code spans. */
export function withCode(text: string): string {
  return text.replaceAll(/`[^`]*`|[*<_]/g, (found) => (found.length > 1 ? found : `\\${found}`));
}
