/** Bundles src/ into dist/, a chunk for each command, so that a command loads only what it uses. */
import { build, type Metafile, type Plugin } from 'esbuild';
import { chmodSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** KubeConfig imports the whole generated API, 70 MB and half a second, for two names that live in small files. */
const withoutGeneratedApi: Plugin = {
  name: 'client-node without its generated API',
  setup(bundler): void {
    bundler.onLoad({ filter: /client-node[\\/]dist[\\/]index\.js$/ }, () => ({
      contents: "export * from './config.js'; export * from './config_types.js';",
    }));
    // Only the generated API sends requests with it.
    bundler.onLoad({ filter: /node_modules[\\/]node-fetch[\\/]/ }, () => ({
      contents: 'export default undefined; export const Headers = undefined;',
    }));
    bundler.onLoad({ filter: /client-node[\\/]dist[\\/]gen[\\/]index\.js$/ }, () => ({
      contents: "export { createConfiguration } from './configuration.js'; export * from './servers.js';",
    }));
  },
};

function notices(metafile: Metafile): string {
  const folders = Object.keys(metafile.inputs).flatMap(
    (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
  );
  return [...new Set(folders)]
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Record<
        string,
        string
      >;
      const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
      return [`${name} ${version} (${license})`, ...texts.map((file) => readFileSync(join(folder, file), 'utf8'))].join(
        '\n\n',
      );
    })
    .sort()
    .join(`\n\n${'-'.repeat(80)}\n\n`);
}

rmSync('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints: ['src/main.ts'],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  // V8 keeps a script's source in memory, at two bytes a character if a comment has one that is not ASCII.
  minifyWhitespace: true,
  legalComments: 'none',
  metafile: true,
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  plugins: [withoutGeneratedApi],
  logLevel: 'warning',
});
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', notices(metafile));
chmodSync('dist/main.js', 0o755);
