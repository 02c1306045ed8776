import { toYaml } from '../../src/cli/render/output.ts';
import { generateConfinement } from '../../src/generate/rbac/confinement.ts';

const HEADING = `Generated from src/generate/rbac/confinement.ts by \`npm run generate\`.
Confines Kinship's account to ownerReferences and its own annotations, whatever RBAC grants it. See docs/security.md.`;

export function confinementFiles(): Record<string, string> {
  return { 'manifests/confinement.yaml': toYaml(generateConfinement(), HEADING) };
}
