/** Builds every file of a release, apart from the image, from a checkout whose dist/ is up to date. */
import { Command, InvalidArgumentError } from 'commander';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { stringify } from 'yaml';
import manifest from '../package.json' with { type: 'json' };
import { program } from '../test/support/programs.ts';
import { generatedFiles } from './generated/index.ts';

interface Flags {
  readonly out: string;
  readonly image: string;
  readonly downloadUrl?: string;
}

/** The image's name in the chart and the Kustomize base of a checkout. */
const LOCAL_IMAGE = 'argocd-kinship';
const TARBALL = `${manifest.name}-${manifest.version}.tgz`;

function run(command: string, ...args: string[]): string {
  return execFileSync(command, args, { encoding: 'utf8', maxBuffer: 2 ** 26, stdio: ['ignore', 'pipe', 'inherit'] });
}

function sha256(path: string): string {
  return createHash('sha256').update(readFileSync(path)).digest('hex');
}

function replaceIn(path: string, text: string, replacement: string): void {
  const content = readFileSync(path, 'utf8');
  if (!content.includes(text)) throw new Error(`${path} does not contain "${text}".`);
  writeFileSync(path, content.replace(text, replacement));
}

/** Copies what the package holds, and points its manifests at the release's image. */
function stagePackage(stage: string, image: string): void {
  for (const path of [...manifest.files, 'LICENSE', 'README.md']) cpSync(path, join(stage, path), { recursive: true });
  // dist/ holds every library, so the package installs without a registry and runs no script.
  const forBuilding = ['scripts', 'dependencies', 'devDependencies', 'overrides'];
  const fields = Object.entries(manifest).filter(([key]) => !forBuilding.includes(key));
  writeFileSync(join(stage, 'package.json'), `${JSON.stringify(Object.fromEntries(fields), null, 2)}\n`);
  replaceIn(join(stage, 'manifests/chart/values.yaml'), `repository: ${LOCAL_IMAGE}`, `repository: ${image}`);
  replaceIn(join(stage, 'manifests/deployment.yaml'), `image: ${LOCAL_IMAGE}:`, `image: ${image}:`);
  run('chmod', '-R', 'u=rwX,go=rX', stage);
}

/** krew unpacks the npm tarball, and links `kubectl-kinship` to the program in it. */
function krewManifest({ out, downloadUrl }: Flags): object {
  const platform = {
    selector: { matchExpressions: [{ key: 'os', operator: 'In', values: ['darwin', 'linux'] }] },
    uri: downloadUrl ? `${downloadUrl}/${TARBALL}` : TARBALL,
    sha256: sha256(join(out, TARBALL)),
    files: [{ from: 'package/*', to: '.' }],
    bin: 'dist/main.js',
  };
  return {
    apiVersion: 'krew.googlecontainertools.github.com/v1alpha2',
    kind: 'Plugin',
    metadata: { name: 'kinship' },
    spec: {
      version: `v${manifest.version}`,
      shortDescription: 'Find what Argo CD would prune or hide by mistake',
      description: `${manifest.description}.`,
      caveats: `This plugin needs Node.js ${manifest.engines.node.replace('>=', '')} or later on your PATH.`,
      platforms: [platform],
    },
  };
}

async function build(flags: Flags, stage: string): Promise<void> {
  const { out, image } = flags;
  const write = (name: string, text: string): void => writeFileSync(join(out, name), text);
  stagePackage(stage, image);
  run('npm', 'pack', stage, `--pack-destination=${out}`, '--loglevel=error');
  run(await program('helm'), 'package', join(stage, 'manifests/chart'), `--destination=${out}`);
  write('install.yaml', run(await program('kustomize'), 'build', join(stage, 'manifests')));
  cpSync(join(stage, 'dist/extension-kinship.js'), join(out, 'extension-kinship.js'));
  write('krew.yaml', stringify(krewManifest(flags)));
  write('sbom.cdx.json', sbom());
  const sums = readdirSync(out).map((name) => `${sha256(join(out, name))}  ${name}\n`);
  write('SHA256SUMS', sums.join(''));
}

/** npm's own SBOM, narrowed to the libraries that the build put into the program and the extension. */
function sbom(): string {
  const notices = ['THIRD-PARTY-NOTICES.txt', 'extension-kinship.js'].map((file) =>
    readFileSync(`dist/${file}`, 'utf8'),
  );
  const bundled = new Set([...notices.join('\n').matchAll(/^(\S+) (\d\S*) \(.*\)$/gm)].map(([, a, b]) => `${a}@${b}`));
  const all = JSON.parse(
    run('npm', 'sbom', '--sbom-format=cyclonedx', '--sbom-type=application', '--package-lock-only'),
  ) as {
    metadata: { component: { 'bom-ref': string } };
    components: { 'bom-ref': string }[];
  };
  const components = all.components
    .filter((component) => bundled.has(component['bom-ref']))
    .map((component) => ({ ...component, scope: 'required', properties: undefined }));
  const component = { ...all.metadata.component, name: manifest.name };
  const dependencies = [{ ref: component['bom-ref'], dependsOn: components.map((one) => one['bom-ref']) }];
  return `${JSON.stringify({ ...all, metadata: { ...all.metadata, component }, components, dependencies }, null, 2)}\n`;
}

function repository(text: string): string {
  if (/^([a-z0-9.-]+(:\d+)?\/)?[a-z0-9][a-z0-9._/-]*$/.test(text)) return text;
  throw new InvalidArgumentError('It must be an image repository in lower case, without a tag or digest.');
}

function folderUrl(text: string): string {
  if (text.startsWith('https://') && URL.canParse(text)) return text.replace(/\/+$/, '');
  throw new InvalidArgumentError('It must be an https URL.');
}

const command = new Command('npm run release --')
  .description('Build the files of a release. Nothing is published.')
  .option('--out <folder>', 'a new or empty folder for them', (path) => resolve(path), resolve('release'))
  .option('--image <repository>', 'the image that the chart and install.yaml name', repository, LOCAL_IMAGE)
  .option('--download-url <url>', 'where the files will be served, for the krew manifest', folderUrl)
  .parse();
const flags = command.opts<Flags>();

const stale = Object.entries(await generatedFiles()).find(
  ([path, text]) => !existsSync(path) || readFileSync(path, 'utf8') !== text,
);
if (stale) command.error(`error: ${stale[0]} is out of date. Run \`npm run generate\`, and commit the result.`);
mkdirSync(flags.out, { recursive: true });
if (readdirSync(flags.out).length > 0) command.error(`error: ${flags.out} is not empty. Remove it, or give --out.`);

const stage = mkdtempSync(join(tmpdir(), 'kinship-release-'));
try {
  await build(flags, stage);
} finally {
  rmSync(stage, { recursive: true, force: true });
}
console.log(`Kinship ${manifest.version} is in ${flags.out}: ${readdirSync(flags.out).join(', ')}`);
