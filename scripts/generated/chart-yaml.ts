import { toYaml } from '../../src/cli/render/output.ts';

export function generatedYaml(source: string, content: unknown): string {
  return toYaml([content], `Generated from ${source} by \`npm run generate\`.`);
}
