import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { output } from './processes.ts';
import { cacheFolder, which } from './programs.ts';

/** Unpacks one file of the distribution's package. It needs no root, and installs no service. */
async function unpack(destination: string): Promise<void> {
  mkdirSync(cacheFolder(), { recursive: true });
  const cwd = mkdtempSync(join(cacheFolder(), 'promtool-'));
  try {
    mkdirSync(join(cwd, 'lists', 'partial'), { recursive: true });
    const apt = ['-qq', '-o', `Dir::State::Lists=${join(cwd, 'lists')}`, '-o', `Dir::Cache=${cwd}`];
    await output('apt-get', [...apt, 'update'], { cwd, seconds: 600 });
    // Later releases have a package for promtool alone.
    const download = (name: string): Promise<string> =>
      output('apt-get', [...apt, 'download', name], { cwd, seconds: 600 });
    await download('promtool').catch(() => download('prometheus'));
    const archive = readdirSync(cwd).find((file) => file.endsWith('.deb')) ?? '';
    await output('dpkg-deb', ['--extract', archive, 'root'], { cwd });
    renameSync(join(cwd, 'root', 'usr', 'bin', 'promtool'), destination);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** The path of promtool, which conda-forge lacks. Undefined where there is none, and no apt to fetch it with. */
export async function promtool(): Promise<string | undefined> {
  const named = process.env.KINSHIP_LAB_PROMTOOL;
  const found = which(named || 'promtool');
  if (named && !found) throw new Error(`KINSHIP_LAB_PROMTOOL is "${named}", which is not an executable file.`);
  if (found) return found;
  const cached = join(cacheFolder(), 'promtool');
  if (!existsSync(cached) && which('apt-get')) await unpack(cached);
  return existsSync(cached) ? cached : undefined;
}
