/** The version is set in package.json alone. These files repeat it, in the lines that are rewritten here. */
import { readFileSync } from 'node:fs';
import { VERSION } from '../../src/model/version.ts';

const LINES = {
  'manifests/chart/Chart.yaml': /^(version: |appVersion: ).*$/gm,
  'manifests/deployment.yaml': /^( +image: argocd-kinship:).*$/gm,
};

export function versionFiles(): Record<string, string> {
  return Object.fromEntries(
    Object.entries(LINES).map(([path, line]) => [path, readFileSync(path, 'utf8').replace(line, `$1${VERSION}`)]),
  );
}
