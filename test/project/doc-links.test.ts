import { expect, test } from '@jest/globals';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { projectPath } from '../support/project.ts';

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  'SECURITY.md',
  ...readdirSync(projectPath('docs')).map((name) => `docs/${name}`),
].filter((name) => name.endsWith('.md'));

function withoutCodeBlocks(path) {
  return readFileSync(path, 'utf8').replace(/^ *```[^]*?^ *```/gm, '');
}

/** The anchors that GitHub gives a page's headings. A repeated heading gets a number. */
function anchorsOf(path) {
  const slugs = [...withoutCodeBlocks(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier > 0 ? `${slug}-${earlier}` : slug;
  });
}

function relativeLinksOf(page) {
  const prose = withoutCodeBlocks(projectPath(page)).replace(/`[^`]*`/g, '');
  return [...prose.matchAll(/\]\(([^)\s]+)\)/g)].map(([, link]) => link).filter((link) => !/^[a-z]+:/.test(link));
}

test.each(PAGES)('every relative link and anchor in %s resolves', (page) => {
  const broken = relativeLinksOf(page).filter((link) => {
    const [file, anchor] = link.split('#');
    const target = file ? resolve(dirname(projectPath(page)), file) : projectPath(page);
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test('the README links to every page', () => {
  expect(relativeLinksOf('README.md')).toEqual(expect.arrayContaining(PAGES.slice(1)));
});
