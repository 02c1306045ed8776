/** The CRD and the editors' JSON Schema, both derived from the zod schema. */
import * as z from 'zod';
import { POLICY, resourceName } from '../../model/kind.ts';
import { LIMITS } from '../limits.ts';
import { statusSchema } from './status.ts';
import { policySchema, specSchema } from './schema.ts';

function structural(schema: z.ZodType): object {
  return z.toJSONSchema(schema, {
    target: 'openapi-3.0',
    io: 'input',
    override: ({ jsonSchema }) => {
      // The API server prunes unknown fields by itself, and refuses a schema that forbids them.
      if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      delete jsonSchema.propertyNames;
      // The API server drops an empty map, which Argo CD would show as a permanent diff.
      if (Object.keys(jsonSchema.properties ?? {}).length === 0) delete jsonSchema.properties;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
}

const READY = '.status.conditions[?(@.type=="Ready")]';

export function customResourceDefinition(): object {
  const openAPIV3Schema = {
    description: 'Links the objects that an operator creates to their parent, so that Argo CD shows and keeps them.',
    type: 'object',
    required: ['spec'],
    properties: {
      apiVersion: { type: 'string' },
      kind: { type: 'string' },
      metadata: { type: 'object', properties: { name: { type: 'string', maxLength: LIMITS.nameLength } } },
      spec: structural(specSchema),
      status: structural(statusSchema),
    },
  };
  const additionalPrinterColumns = [
    { name: 'Mode', type: 'string', jsonPath: '.spec.mode' },
    { name: 'Ready', type: 'string', jsonPath: `${READY}.status` },
    { name: 'Reason', type: 'string', jsonPath: `${READY}.reason` },
    { name: 'Linked', type: 'integer', jsonPath: '.status.counts.Linked' },
    { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
    { name: 'Message', type: 'string', jsonPath: `${READY}.message`, priority: 1 },
  ];
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: resourceName(POLICY) },
    spec: {
      group: POLICY.group,
      scope: 'Cluster',
      names: {
        kind: POLICY.kind,
        listKind: `${POLICY.kind}List`,
        plural: POLICY.plural,
        singular: POLICY.kind.toLowerCase(),
        shortNames: POLICY.shortNames,
      },
      versions: [
        {
          name: POLICY.version,
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns,
          schema: { openAPIV3Schema },
        },
      ],
    },
  };
}

export function jsonSchema(): object {
  const schema = z.toJSONSchema(policySchema, {
    target: 'draft-7',
    io: 'input',
    override: ({ jsonSchema }) => {
      for (const key of Object.keys(jsonSchema)) if (key.startsWith('x-kubernetes-')) delete jsonSchema[key];
    },
  });
  return { title: POLICY.kind, ...schema };
}
