/** Everything that the chart shares with policies/, the generators and the Kustomize base. */
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { fixedGuardRules, guardAdmission, OTHER_GROUPS, recordDefinition } from '../../src/generate/guard.ts';
import { generateConfinement } from '../../src/generate/rbac/confinement.ts';
import { generateDoctorRbac } from '../../src/generate/rbac/doctor.ts';
import { KNOWN_KINDS } from '../../src/model/known-kinds.ts';
import { prefixFor } from '../../src/generate/resources/output.ts';
import { readPolicies } from '../../src/read/files/policies.ts';
import { readOperators } from '../../src/read/operators.ts';
import { DEFAULT_INSTANCE_LABELS } from '../../src/model/keys.ts';
import type { KubeObject } from '../../src/model/object.ts';
import { customResourceDefinition, profileDefinition } from '../../src/policy/schema/crd.ts';
import { sharedAdmission, shippedEntry } from './chart-policies.ts';
import { LABEL_KEY, valuesSchema } from './chart-schema.ts';
import { generatedYaml } from './chart-yaml.ts';

const CHART = 'manifests/chart';
/** The container's fields that come from the values. */
const VALUED = ['name', 'image', 'args', 'resources', 'securityContext'];

function objectsIn(path: string): KubeObject[] {
  return parseAllDocuments(readFileSync(path, 'utf8')).map((document) => document.toJS() as KubeObject);
}

function fromBase(): object {
  const roles = objectsIn('manifests/rbac.yaml').filter(({ rules }) => rules);
  const [deployment] = objectsIn('manifests/deployment.yaml');
  const [container] = (deployment?.spec as { template: { spec: { containers: [object] } } }).template.spec.containers;
  return {
    rules: Object.fromEntries(roles.map(({ metadata, rules }) => [metadata.name, rules])),
    container: Object.fromEntries(Object.entries(container).filter(([field]) => !VALUED.includes(field))),
    instanceLabels: DEFAULT_INSTANCE_LABELS,
    labelKeyPattern: LABEL_KEY.source,
  };
}

/** The confinement policy, with placeholders that the Helm template replaces. */
function confinement(): unknown {
  const serviceAccount = { namespace: 'ACCOUNT_NAMESPACE', name: 'ACCOUNT_ID' };
  const text = JSON.stringify(generateConfinement({ serviceAccount }));
  return JSON.parse(text.replaceAll(`${prefixFor(serviceAccount)}-confinement`, 'OBJECT_NAME'));
}

/** By the name of a shipped policy, what a cluster serves if it has that policy's operator. */
function operatorSigns(): object {
  const operators = readOperators('data/operators.yaml');
  return Object.fromEntries(operators.flatMap(({ policy, serves }) => (policy ? [[policy, serves] as const] : [])));
}

export async function chartFiles(): Promise<Record<string, string>> {
  const names = readdirSync('policies').flatMap((file) => (file.endsWith('.yaml') ? basename(file, '.yaml') : []));
  const doctorRules = generateDoctorRbac(KNOWN_KINDS, {}).objects[0]?.rules;
  const base = { ...fromBase(), doctorRules, admission: sharedAdmission(await readPolicies(['policies'])) };
  const files: Record<string, string> = {
    [`${CHART}/crds/deletionprofiles.yaml`]: generatedYaml('src/policy/profile/schema.ts', profileDefinition()),
    [`${CHART}/crds/linkagepolicies.yaml`]: generatedYaml('src/policy/schema/schema.ts', customResourceDefinition()),
    [`${CHART}/values.schema.json`]: `${JSON.stringify(valuesSchema(names.sort()), null, 2)}\n`,
    [`${CHART}/files/base.yaml`]: generatedYaml('manifests/ and src/generate/', base),
    [`${CHART}/files/operators.yaml`]: generatedYaml('data/operators.yaml', operatorSigns()),
    [`${CHART}/files/guard.yaml`]: generatedYaml('src/generate/guard.ts', {
      objects: [recordDefinition(), ...guardAdmission()],
      rules: fixedGuardRules(),
      otherGroups: OTHER_GROUPS,
    }),
    [`${CHART}/files/confinement.yaml`]: generatedYaml('src/generate/rbac/confinement.ts', confinement()),
  };
  for (const name of names) {
    const path = `policies/${name}.yaml`;
    files[`${CHART}/files/${path}`] = generatedYaml(path, (await readPolicies([path])).map(shippedEntry));
  }
  return files;
}
