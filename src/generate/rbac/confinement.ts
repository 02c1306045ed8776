/** RBAC's `patch` is all or nothing. This ValidatingAdmissionPolicy cuts it down to what Kinship writes. */
import {
  CHILD_ANNOTATIONS,
  COMPARE_OPTIONS,
  FINALIZER,
  HEALTH,
  HEALTH_GENERATION,
  HEALTH_MESSAGE,
  HEALTH_SOURCE,
  KOPF_MANAGED,
  LINK_RECORD,
  SYNC_OPTIONS,
  TRACKING_ID,
} from '../../model/keys.ts';
import { LEASE, POLICY } from '../../model/kind.ts';
import type { KubeObject } from '../../model/object.ts';
import { allOf, anyOf, isBinding, listOf, namesItself, quote } from '../admission/cel.ts';
import { DEFAULT_ACCOUNT, labelsFor, prefixFor, type Account } from '../resources/output.ts';

export interface ConfinementOptions {
  /** Default: kinship-system/kinship. */
  readonly serviceAccount?: Account;
  /** As `run --leader-elect-namespace`. Default: the account's namespace. */
  readonly leaseNamespace?: string;
}

const FREE_ANNOTATIONS = [
  ...Object.keys(CHILD_ANNOTATIONS).filter((key) => CHILD_ANNOTATIONS[key] === undefined),
  ...[LINK_RECORD, HEALTH, HEALTH_MESSAGE, HEALTH_GENERATION, HEALTH_SOURCE, KOPF_MANAGED],
];
const FIXED_ANNOTATIONS = Object.entries(CHILD_ANNOTATIONS).flatMap(([key, value]) =>
  value === undefined ? [] : `${quote(key)}: ${quote(value)}`,
);
/** The server moves these with any write. */
const BOOKKEEPING = ['managedFields', 'resourceVersion', 'generation'];

function isResource(group: string, plural: string): string {
  return allOf([`request.resource.group == ${quote(group)}`, `request.resource.resource == ${quote(plural)}`]);
}

/** It loops over the keys that are there, and so holds for a kind of any shape. */
function sameBut(free: string, path = ''): string {
  const [after, before] = [`object${path}`, `oldObject${path}`];
  return `${after}.all(key, key in ${free} || key in ${before} && ${after}[key] == ${before}[key]) && ${before}.all(key, key in ${free} || key in ${after})`;
}

function ownWrites(leaseNamespace: string): string {
  const inNamespace = (name: string): string => `request.?namespace.orValue('') == ${quote(name)}`;
  const aboutPolicy = (event: string): string => `${event}.?involvedObject.?kind.orValue('') == ${quote(POLICY.kind)}`;
  return allOf([
    "request.operation in ['CREATE', 'UPDATE']",
    anyOf([
      allOf([isResource(LEASE.group, LEASE.plural), inNamespace(leaseNamespace)]),
      isResource('authorization.k8s.io', 'selfsubjectaccessreviews'),
      allOf([isResource(POLICY.group, POLICY.plural), "request.?subResource.orValue('') == 'status'"]),
      allOf([
        isResource('', 'events'),
        inNamespace('default'),
        aboutPolicy('object'),
        anyOf(["request.operation == 'CREATE'", aboutPolicy('oldObject')]),
      ]),
    ]),
  ]);
}

const VARIABLES = {
  isUpdate: "request.operation == 'UPDATE' && request.?subResource.orValue('') == ''",
  writable: `${isResource(POLICY.group, POLICY.plural)} ? ${listOf([...BOOKKEEPING, 'finalizers'])} : ${listOf([...BOOKKEEPING, 'annotations', 'ownerReferences'])}`,
  annotations: 'object.metadata.?annotations.orValue({})',
  oldAnnotations: 'oldObject.metadata.?annotations.orValue({})',
  changed:
    'variables.annotations.filter(key, !(key in variables.oldAnnotations) || variables.annotations[key] != variables.oldAnnotations[key]) + variables.oldAnnotations.filter(key, !(key in variables.annotations))',
  fixed: `{${FIXED_ANNOTATIONS.join(', ')}}`,
};

function othersFinalizers(object: string): string {
  return `${object}.metadata.?finalizers.orValue([]).filter(name, name != ${quote(FINALIZER)})`;
}

function bindingOwners(object: string): string {
  return `${object}.metadata.?ownerReferences.orValue([]).filter(owner, ${isBinding('owner')})`;
}

const BOTH = '[variables.annotations, variables.oldAnnotations]';

/** The value with the guards that it lacks appended, as `onGuardTaken: Merge` writes it. */
function merged(value: string): string {
  const missing = `variables.fixed[key].split(',').filter(guard, !${value}.split(',').exists(option, option.trim() == guard))`;
  return `(${value} == '' ? variables.fixed[key] : ([string(${value})] + ${missing}).join(','))`;
}

const [VALUE, OLD_VALUE] = ['variables.annotations[key]', 'variables.oldAnnotations[key]'];

/** Whether the change of the annotation `key` merges the guards into someone else's options, or takes them out again. */
const MERGES_GUARDS = allOf([
  `key in ${listOf([SYNC_OPTIONS, COMPARE_OPTIONS])}`,
  `${BOTH}.all(side, key in side)`,
  anyOf([`${VALUE} == ${merged(OLD_VALUE)}`, `${OLD_VALUE} == ${merged(VALUE)}`]),
]);

/** What each update must keep to, by the message that refuses it. */
const LIMITS_OF_AN_UPDATE = {
  'Kinship may change nothing but metadata': sameBut("['metadata']"),
  'Kinship may change no metadata but ownerReferences and annotations, or the finalizers of a LinkagePolicy': sameBut(
    'variables.writable',
    '.metadata',
  ),
  'Kinship may add or remove no finalizer but its own': `${othersFinalizers('object')} == ${othersFinalizers('oldObject')}`,
  'Kinship may change only its own annotations, and only from and to its own values': `variables.changed.all(key, key in ${listOf(FREE_ANNOTATIONS)} || key in variables.fixed && ${BOTH}.all(side, !(key in side) || side[key] == variables.fixed[key]) || ${MERGES_GUARDS})`,
  'Kinship may neither write nor change a tracking-id that names the object itself': `!(${quote(TRACKING_ID)} in variables.changed) || ${BOTH}.all(side, !${namesItself(`side[?${quote(TRACKING_ID)}].orValue('')`)})`,
  'Kinship may neither write nor remove a reference with controller or blockOwnerDeletion': `${bindingOwners('object')} == ${bindingOwners('oldObject')}`,
};

/** The policy and its binding. */
export function generateConfinement(options: ConfinementOptions = {}): KubeObject[] {
  const { serviceAccount: account = DEFAULT_ACCOUNT, leaseNamespace = account.namespace } = options;
  const name = `${prefixFor(account)}-confinement`;
  const head = (kind: string): KubeObject => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind,
    metadata: { name, labels: labelsFor() },
  });
  const user = `system:serviceaccount:${account.namespace}:${account.name}`;
  const isKinship = `request.userInfo.?username.orValue('') == ${quote(user)}`;
  const spec = {
    failurePolicy: 'Fail',
    matchConstraints: {
      resourceRules: [{ apiGroups: ['*'], apiVersions: ['*'], resources: ['*/*'], operations: ['*'], scope: '*' }],
    },
    // One condition, because the server evaluates every one: anyone else's write must cost a single comparison.
    matchConditions: [
      { name: 'kinship-on-anything-not-its-own', expression: `${isKinship} && !${ownWrites(leaseNamespace)}` },
    ],
    variables: Object.entries(VARIABLES).map(([name, expression]) => ({ name, expression })),
    validations: [
      { message: 'Kinship may not create or delete objects, or use a subresource', expression: 'variables.isUpdate' },
      ...Object.entries(LIMITS_OF_AN_UPDATE).map(([message, limit]) => ({
        message,
        expression: `!variables.isUpdate || ${limit}`,
      })),
    ].map((validation) => ({ ...validation, reason: 'Forbidden' })),
  };
  return [
    { ...head('ValidatingAdmissionPolicy'), spec },
    { ...head('ValidatingAdmissionPolicyBinding'), spec: { policyName: name, validationActions: ['Deny'] } },
  ];
}
