import { toYaml } from '../../src/cli/output.ts';
import { generateConfinement } from '../../src/generate/confinement.ts';

const HEADING = `Generated from src/generate/confinement.ts by \`npm run generate\`.
Confines Kinship's account to ownerReferences and its own annotations, whatever RBAC grants it. See docs/security.md.`;

export function confinementFiles(): Record<string, string> {
  return { 'manifests/confinement.yaml': toYaml(generateConfinement(), HEADING) };
}
