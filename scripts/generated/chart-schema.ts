/** The chart's values.schema.json. Its objects are closed, so that a misspelt key is refused and not ignored. */
import { z } from 'zod';
import { RISKS } from '../../src/commands/doctor/finding.ts';
import { GUARD_ACTIONS } from '../../src/generate/guard.ts';
import { ADMISSION_VERSIONS } from '../../src/generate/admission/admission.ts';

/** It allows the empty string. */
export const LABEL_KEY = /^(([-.a-z0-9]+\/)?[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$/;

const open = z.record(z.string(), z.unknown());
const strings = z.record(z.string(), z.string());
const count = z.int().min(0).max(100);
const dnsLabel = z.string().regex(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/);
const optionalName = z.string().regex(/^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$/);

function set(item: z.ZodType): z.ZodType {
  return z.array(item).meta({ uniqueItems: true });
}

/** One word, or a list. Of a union, Helm would report the failure of both halves. */
function orList(word: string, item: z.ZodType): z.ZodType {
  const items = z.toJSONSchema(item, { target: 'draft-7' });
  delete items.$schema;
  return z.unknown().meta({ type: ['string', 'array'], pattern: `^${word}$`, items, uniqueItems: true });
}

/** Helm removes a key that is set to null, so every key is optional unless it is listed as required. */
function fields(shape: Record<string, z.ZodType>, ...required: string[]): z.ZodType {
  const entries = Object.entries(shape).map(([key, type]) => [key, required.includes(key) ? type : type.optional()]);
  return z.strictObject(Object.fromEntries(entries) as z.ZodRawShape);
}

function feature(shape: Record<string, z.ZodType> = {}, ...required: string[]): z.ZodType {
  return fields({ enabled: z.boolean(), ...shape }, ...required);
}

export function valuesSchema(policyNames: readonly string[]): object {
  const words = z.array(z.string()).min(1);
  const resources = fields({ requests: open, limits: open, claims: z.array(open) });
  const rule = { apiGroups: words, resources: words, resourceNames: words, verbs: words };
  const shard = {
    name: dnsLabel.max(20),
    namespaces: set(dnsLabel),
    policySelector: z.string(),
    replicaCount: count,
    resources,
  };
  const image = {
    repository: z.string().min(1),
    // --set reads a tag such as 7 as a number.
    tag: z.unknown().meta({ type: ['string', 'integer'] }),
    digest: z.string().regex(/^(sha256:[0-9a-f]{64})?$/),
    pullPolicy: z.enum(['', 'Always', 'IfNotPresent', 'Never']),
  };
  const mode = z.enum(['Enforce', 'Audit']);
  const rules = z.array(fields(rule, 'apiGroups', 'resources', 'verbs'));
  const entry = {
    name: z.string(),
    spec: z.looseObject({ mode }),
    gated: z.boolean(),
    rules: fields({ Namespaced: rules, Cluster: rules }, 'Namespaced', 'Cluster'),
    aggregationRule: open,
    admission: open,
    labels: strings,
    annotations: strings,
  };
  const doctor = {
    schedule: z.string().min(1),
    failOn: z.array(z.enum([...RISKS, 'any', 'none'])).min(1),
    strict: z.boolean(),
    baseline: z.array(open),
    extraArgs: z.array(z.string()),
    resources,
  };
  const sections = {
    audit: z.boolean(),
    openshift: z.boolean(),
    replicaCount: count,
    admission: fields({ enabled: z.literal([true, false, 'auto']), apiVersion: z.enum(['', ...ADMISSION_VERSIONS]) }),
    confinement: feature(),
    guard: feature({ action: z.enum(GUARD_ACTIONS), apiGroups: set(z.string().regex(/^[-a-z0-9]+(\.[-a-z0-9]+)+$/)) }),
    rbac: fields({
      create: z.boolean(),
      extraRules: rules,
      patchInAudit: z.boolean(),
    }),
    serviceAccount: fields({ create: z.boolean(), name: optionalName, annotations: strings }),
    image: fields(image, 'repository'),
    podDisruptionBudget: feature(),
    networkPolicy: feature({ metricsFrom: z.array(open), egress: z.array(open).min(1) }, 'egress'),
    serviceMonitor: feature({ labels: strings, interval: z.string().regex(/^(\d+(ms|s|m|h))*$/) }),
    prometheusRule: feature({ labels: strings, runbookUrl: z.string(), clusters: set(z.string().min(1)) }),
    dashboard: feature({ labels: strings, annotations: strings }),
  };
  const values = {
    // --set 'policies={}' gives one empty string.
    policies: orList('auto', z.enum([...policyNames, 'auto', ''])),
    customPolicies: z.record(z.string(), z.array(fields(entry, 'name', 'spec', 'rules')).max(1)),
    modes: z.record(z.string(), mode),
    namespaces: set(dnsLabel),
    // --set 'instanceLabels={}' gives one empty string.
    instanceLabels: z.union([z.literal('auto'), set(z.string().regex(LABEL_KEY))]),
    categoryGroups: orList('none', z.string().regex(/^[a-z0-9][-a-z0-9]*(\.[a-z0-9][-a-z0-9]*)+$/)),
    shards: z.array(fields(shard, 'name')),
    ...sections,
    // It is optional, because `helm upgrade --reuse-values` does not add the defaults of a newer chart.
    doctor: feature(doctor, 'schedule', 'failOn'),
    imagePullSecrets: z.array(fields({ name: z.string() }, 'name')),
    extraArgs: z.array(z.string()),
    extraEnv: z.array(fields({ name: z.string(), value: z.string(), valueFrom: open }, 'name')),
    resources,
    nodeSelector: strings,
    tolerations: z.array(open),
    affinity: fields({ nodeAffinity: open, podAffinity: open, podAntiAffinity: open }),
    topologySpreadConstraints: z.array(open),
    priorityClassName: optionalName,
    podSecurityContext: open,
    securityContext: open,
    fullnameOverride: optionalName,
    commonLabels: strings,
    podLabels: strings,
    podAnnotations: strings,
    // For use as a subchart: Helm passes the first, and a parent chart's `condition` often reads the second.
    global: open,
    enabled: z.boolean(),
  };
  return z.toJSONSchema(fields(values, ...Object.keys(sections)), { target: 'draft-7' });
}
