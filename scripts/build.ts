/** Bundles src/ into dist/, a chunk for each command, so that a command loads only what it uses. */
import { build, transform, type Metafile, type Plugin } from 'esbuild';
import { appendFileSync, chmodSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { packProfiles } from '../src/extension/family/profiles.ts';
import { compileProfile } from '../src/policy/profile/compile.ts';
import { shippedProfiles } from '../src/read/profiles.ts';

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

/** Argo CD's page has React as a global, in version 16 or 19. */
const withReactOfThePage: Plugin = {
  name: "the page's React",
  setup(bundler): void {
    bundler.onResolve({ filter: /^react$/ }, ({ path }) => ({ path, namespace: 'page' }));
    bundler.onLoad({ filter: /./, namespace: 'page' }, () => ({ contents: 'export default window.React;' }));
  },
};

/** What src/extension/page/embedded.ts inflates. */
async function embedded(): Promise<Record<string, string>> {
  const deflated = (text: string): string => JSON.stringify(deflateSync(text, { level: 9 }).toString('base64'));
  const { code } = await transform(readFileSync('src/extension/styles.css'), { loader: 'css', minify: true });
  const profiles = shippedProfiles().map((document) => {
    const { profile } = compileProfile(document);
    if (profile) return profile;
    throw new Error(`Profile ${document.metadata.name} is invalid, and \`kinship validate\` says why.`);
  });
  return { 'EMBEDDED.styles': deflated(code), 'EMBEDDED.profiles': deflated(packProfiles(profiles)) };
}

/** The script for Argo CD's page is installed by itself, so it ends with its libraries' licences. */
async function buildExtension(outfile: string): Promise<void> {
  const { metafile } = await build({
    entryPoints: ['src/extension/main.ts'],
    outfile,
    bundle: true,
    format: 'iife',
    target: 'es2022',
    minify: true,
    lineLimit: 200,
    // argocd-server joins all extensions into one script, so a "use strict" at the top would apply to the others too.
    banner: { js: ';(() => {' },
    footer: { js: '})();' },
    define: await embedded(),
    legalComments: 'none',
    metafile: true,
    plugins: [withReactOfThePage],
    logLevel: 'warning',
  });
  appendFileSync(outfile, `/*\nKinship (Apache-2.0), with these libraries:\n\n${notices(metafile)}*/\n`);
}

rmSync('dist', { recursive: true, force: true });
await buildExtension('dist/extension-kinship.js');
const { metafile } = await build({
  entryPoints: ['src/main.ts'],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  // For Node.js, rxjs exports only its CommonJS build, from which no unused operator can be left out.
  alias: { rxjs: './node_modules/rxjs/dist/esm/index.js' },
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
