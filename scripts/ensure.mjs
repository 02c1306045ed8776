// Plain JavaScript without dependencies, because this runs before any is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));
const readJson = (path) => JSON.parse(readFileSync(join(root, path), 'utf8'));

function npm(...args) {
  const { status, error } = spawnSync('npm', args, { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) throw new Error(`npm ${args.join(' ')} failed${error ? `: ${error.message}` : '.'}`);
}

export function ensureNodeVersion() {
  const needed = readJson('package.json').engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(needed, 'en', { numeric: true }) < 0) {
    throw new Error(`Kinship needs Node.js ${needed} or later, and this is ${process.versions.node}.`);
  }
}

/** Compares versions and not times, since a checkout or a rebase touches a lock file without changing it. */
function dependenciesMatchLock() {
  if (!existsSync(join(root, 'node_modules/.package-lock.json'))) return false;
  const installed = readJson('node_modules/.package-lock.json').packages;
  return Object.entries(readJson('package-lock.json').packages).every(
    ([path, { version, optional }]) => !path || (installed[path] ? installed[path].version === version : optional),
  );
}

export function ensureDependencies() {
  if (dependenciesMatchLock()) return;
  console.error('Installing dependencies with npm ci');
  // During a global install, npm's variables would make this one global too.
  const here = ['--global=false', '--location=project'];
  npm('ci', ...here, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error');
}

function lastChange(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  const inside = stats?.isDirectory() ? readdirSync(path).map((name) => lastChange(join(path, name))) : [];
  return Math.max(stats?.mtimeMs ?? 0, ...inside);
}

export function ensureBuilt() {
  const inputs = [
    'src',
    'data',
    'policies',
    'profiles',
    'manifests',
    'scripts',
    'package.json',
    'node_modules/.package-lock.json',
  ];
  const built = lastChange(join(root, 'dist/main.js'));
  if (inputs.some((input) => lastChange(join(root, input)) >= built)) npm('run', '--silent', 'build');
}
