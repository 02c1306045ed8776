/** Rules about the source as a whole, which ESLint cannot check because it sees one file at a time. */
import { readdirSync, readFileSync } from 'node:fs';
import { posix, sep } from 'node:path';
import { groupBy } from '../../src/model/group-by.ts';
import { projectPath } from '../support/project.ts';

type Sources = Map<string, string>;

const SOURCES: Sources = new Map(
  readdirSync(projectPath('src'), { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => [file.replaceAll(sep, '/'), readFileSync(projectPath('src', file), 'utf8')]),
);
const IMPORT = /\b(?:from |import |import\()'(\.[^']*\.tsx?)'/g;
const EXPORT = /^export (?:async |abstract )?(?:const|let|function\*?|class|interface|type|enum) (\w+)/gm;

function importCycles(sources: Sources): string[] {
  const visited = new Set<string>();
  const visit = (file: string, path: string[]): string[] => {
    if (path.includes(file)) return [[...path.slice(path.indexOf(file)), file].join(' -> ')];
    if (visited.has(file)) return [];
    visited.add(file);
    const imports = [...sources.get(file)!.matchAll(IMPORT)].map(([, to]) => posix.join(file, '..', to));
    return imports.flatMap((imported) => visit(imported, [...path, file]));
  };
  return [...sources.keys()].flatMap((file) => visit(file, []));
}

function repeatedExports(sources: Sources): string[] {
  const declared = [...sources].flatMap(([file, text]) =>
    [...new Set([...text.matchAll(EXPORT)].map(([, name]) => name))].map((name) => ({ file, name })),
  );
  return [...groupBy(declared, ({ name }) => name)]
    .filter(([, places]) => places.length > 1)
    .map(([name, places]) => `${name}: ${places.map(({ file }) => file).join(', ')}`);
}

test('src/ has no import cycle, not even among type imports', () => {
  expect(importCycles(SOURCES)).toEqual([]);
});

test('no two files of src/ export the same name', () => {
  expect(repeatedExports(SOURCES)).toEqual([]);
});

test('both checks find what they look for', () => {
  const sources = new Map([
    ['a.ts', "import type { B } from './b/b.tsx';\nexport interface Same {}"],
    ['b/b.tsx', "import {\n  A,\n} from '../a.ts';\nexport async function Same() {}"],
  ]);
  expect(importCycles(sources)).toEqual(['a.ts -> b/b.tsx -> a.ts']);
  expect(repeatedExports(sources)).toEqual(['Same: a.ts, b/b.tsx']);
});
