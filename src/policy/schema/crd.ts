/** The CRD and the editors' JSON Schema, both derived from the zod schema. */
import * as z from 'zod';
import { POLICY, PROFILE, resourceName, type Kind } from '../../model/kind.ts';
import { profileSchema, profileSpecSchema } from '../profile/schema.ts';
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

function definitionOf(kind: Kind, description: string, properties: object, more: object): object {
  const openAPIV3Schema = {
    description,
    type: 'object',
    required: ['spec'],
    properties: {
      apiVersion: { type: 'string' },
      kind: { type: 'string' },
      metadata: { type: 'object', properties: { name: { type: 'string', maxLength: LIMITS.nameLength } } },
      ...properties,
    },
  };
  const { group, plural, shortNames, version } = kind;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: resourceName(kind) },
    spec: {
      group,
      scope: 'Cluster',
      names: {
        kind: kind.kind,
        listKind: `${kind.kind}List`,
        plural,
        singular: kind.kind.toLowerCase(),
        ...(shortNames.length > 0 && { shortNames }),
      },
      versions: [{ name: version, served: true, storage: true, ...more, schema: { openAPIV3Schema } }],
    },
  };
}

const AGE = { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' };

export function customResourceDefinition(): object {
  const additionalPrinterColumns = [
    { name: 'Mode', type: 'string', jsonPath: '.spec.mode' },
    { name: 'Ready', type: 'string', jsonPath: `${READY}.status` },
    { name: 'Reason', type: 'string', jsonPath: `${READY}.reason` },
    { name: 'Linked', type: 'integer', jsonPath: '.status.counts.Linked' },
    AGE,
    { name: 'Message', type: 'string', jsonPath: `${READY}.message`, priority: 1 },
  ];
  return definitionOf(
    POLICY,
    'Links the objects that an operator creates to their parent, so that Argo CD shows and keeps them.',
    { spec: structural(specSchema), status: structural(statusSchema) },
    { subresources: { status: {} }, additionalPrinterColumns },
  );
}

export function profileDefinition(): object {
  const additionalPrinterColumns = [
    { name: 'Operator', type: 'string', jsonPath: '.spec.describes.operator' },
    { name: 'Release', type: 'string', jsonPath: '.spec.describes.release' },
    AGE,
  ];
  return definitionOf(
    PROFILE,
    'Says what an operator deletes when its resource is deleted or edited, so that Kinship can predict it.',
    { spec: structural(profileSpecSchema) },
    { additionalPrinterColumns },
  );
}

export function jsonSchema(kind = POLICY): object {
  const schema = z.toJSONSchema(kind === PROFILE ? profileSchema : policySchema, {
    target: 'draft-7',
    io: 'input',
    override: ({ jsonSchema }) => {
      for (const key of Object.keys(jsonSchema)) if (key.startsWith('x-kubernetes-')) delete jsonSchema[key];
    },
  });
  return { title: kind.kind, ...schema };
}
