/** Headless Chromium for the tests of the web extension. conda-forge has none, so it comes from PATH or from apt. */
import { chromium, type Browser } from 'playwright-core';
import { output } from './processes.ts';
import { which } from './programs.ts';

/** Ubuntu's `chromium` is only a pointer to a snap, and its machines for CI have Google Chrome. */
const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** Without these, Chromium calls Google's servers at every start. */
const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

async function installFromApt(): Promise<void> {
  process.stderr.write('Installing chromium with apt-get\n');
  const options = { env: { DEBIAN_FRONTEND: 'noninteractive' }, seconds: 900 };
  const apt = ['-qq', '-o', 'DPkg::Lock::Timeout=600'];
  await output('apt-get', [...apt, 'update'], options);
  await output('apt-get', [...apt, 'install', '--no-install-recommends', 'chromium', 'fonts-dejavu-core'], options);
}

/** The path of Chromium. A test calls this at its top level, where no time-out counts. */
export async function chromiumPath(): Promise<string> {
  const named = process.env.KINSHIP_LAB_CHROMIUM;
  const find = (): string | undefined => (named ? [named] : NAMES).map((name) => which(name)).find(Boolean);
  if (!named && !find() && process.getuid?.() === 0 && which('apt-get')) await installFromApt();
  const path = find();
  if (path) return path;
  if (named) throw new Error(`KINSHIP_LAB_CHROMIUM is "${named}", which is not an executable file.`);
  throw new Error(
    'The tests of the web extension need Chromium, and only root can install it. Run `sudo apt-get install chromium`, ' +
      'or set KINSHIP_LAB_CHROMIUM to a Chromium or Chrome that you have.',
  );
}

export function launchBrowser(executablePath: string): Promise<Browser> {
  return chromium.launch({ executablePath, args: FLAGS });
}

/** The contrast of two colours such as `rgb(1, 2, 3)`, by the formula of WCAG 2, which asks for 4.5 in small text. */
export function contrastOf(colours: string[]): number {
  const linear = (value: number): number => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  const luminances = colours.map((colour) => {
    const [red = 0, green = 0, blue = 0] = (colour.match(/\d+/g) ?? []).map((value) => linear(Number(value) / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  });
  return Math.max(...luminances) / Math.min(...luminances);
}
