import { stringify } from 'yaml';
import { customResourceDefinition, jsonSchema } from '../../src/policy/schema/crd.ts';

export function schemaFiles(): Record<string, string> {
  const crd = stringify(customResourceDefinition(), { aliasDuplicateObjects: false, lineWidth: 0, version: '1.1' });
  return {
    'manifests/crd.yaml': `# Generated from src/policy/schema/schema.ts by \`npm run generate\`.\n${crd}`,
    'manifests/linkagepolicy.schema.json': `${JSON.stringify(jsonSchema(), null, 2)}\n`,
  };
}
