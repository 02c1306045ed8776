// npm runs this after `npm install` in a checkout, before it packs one, and when it installs from a Git URL.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ensureBuilt, ensureDependencies, root } from './ensure.mjs';

/**
 * For `npm install --global GIT-URL`, npm clones into a temporary folder and runs `npm install` there, by mistake also
 * with --global. That installs no build tools, and replaces the package's destination with a link to the clone, which
 * npm then deletes. This puts the destination back.
 */
function undoLinkToClone() {
  const { _PACOTE_NO_PREPARE_: inClone, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
  if (!inClone || !prefix || !name) return;
  const destination = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', name);
  if (!existsSync(destination) || !lstatSync(destination).isSymbolicLink()) return;
  if (realpathSync(destination) !== realpathSync(root)) return;
  unlinkSync(destination);
  mkdirSync(destination, { recursive: true });
}

undoLinkToClone();
if (!existsSync(join(root, 'node_modules/esbuild'))) ensureDependencies();
ensureBuilt();
