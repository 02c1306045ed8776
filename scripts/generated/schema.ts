import { stringify } from 'yaml';
import { PROFILE } from '../../src/model/kind.ts';
import { customResourceDefinition, jsonSchema, profileDefinition } from '../../src/policy/schema/crd.ts';

export function schemaFiles(): Record<string, string> {
  const crds = [customResourceDefinition(), profileDefinition()].map((definition) =>
    stringify(definition, { aliasDuplicateObjects: false, lineWidth: 0, version: '1.1' }),
  );
  return {
    'manifests/crd.yaml': `# Generated from the schemas in src/policy/ by \`npm run generate\`.\n${crds.join('---\n')}`,
    'manifests/linkagepolicy.schema.json': `${JSON.stringify(jsonSchema(), null, 2)}\n`,
    'manifests/deletionprofile.schema.json': `${JSON.stringify(jsonSchema(PROFILE), null, 2)}\n`,
  };
}
