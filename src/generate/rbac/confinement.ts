/** RBAC cannot limit `patch` to some fields. This ValidatingAdmissionPolicy limits it to what Kinship writes. */
import {
  CHILD_ANNOTATIONS,
  EVENTS_NAMESPACE,
  FINALIZER,
  GUARD_KEYS,
  GUARD_MARKER,
  GUARDS,
  HEALTH,
  HEALTH_GENERATION,
  HEALTH_MESSAGE,
  HEALTH_SOURCE,
  HOOK,
  IGNORED_HOOK,
  KOPF_MANAGED,
  LINK_RECORD,
  RESOURCE_POLICY,
  SYNC_OPTIONS,
  TRACKING_ID,
} from '../../model/keys.ts';
import { GUARD_RECORD, LEASE, POLICY } from '../../model/kind.ts';
import type { KubeObject } from '../../model/object.ts';
import { allOf, anyOf, listOf, namedExpressions, quote } from '../../policy/cel/write.ts';
import { HAS_GUARDS, IS_KEPT } from '../admission/exposure.ts';
import { holds, isKinship } from '../admission/git-origin.ts';
import { isBinding, metadataValue, namesItself, recordsTrackingId } from '../admission/object.ts';
import { DEFAULT_ACCOUNT, labelsFor, prefixFor, withBinding, type Account } from '../resources/output.ts';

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
/** Each with the values that are Kinship's own. Releases up to 0.2 wrote the guards without the marker. */
const FIXED_ANNOTATIONS = Object.entries(CHILD_ANNOTATIONS).flatMap(([key, value]) =>
  value === undefined ? [] : `${quote(key)}: ${listOf([value, ...(GUARDS[key] ? [GUARDS[key]] : [])])}`,
);
/** The API server changes these fields on any write. */
const SERVER_FIELDS = ['managedFields', 'resourceVersion', 'generation'];

function isResource(group: string, plural: string): string {
  return allOf([`request.resource.group == ${quote(group)}`, `request.resource.resource == ${quote(plural)}`]);
}

/** CEL for "only the `free` keys changed". It loops over the keys that are present, so it works for any kind. */
function unchangedExcept(free: string, path = ''): string {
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
      isResource(GUARD_RECORD.group, GUARD_RECORD.plural),
      isResource('authorization.k8s.io', 'selfsubjectaccessreviews'),
      allOf([isResource(POLICY.group, POLICY.plural), "request.?subResource.orValue('') == 'status'"]),
      allOf([
        isResource('', 'events'),
        inNamespace(EVENTS_NAMESPACE),
        aboutPolicy('object'),
        anyOf(["request.operation == 'CREATE'", aboutPolicy('oldObject')]),
      ]),
    ]),
  ]);
}

const idOf = (object: string): string => metadataValue('annotations', TRACKING_ID, object);
const hasIgnoredHook = (object: string): string =>
  `${metadataValue('annotations', HOOK, object)} == ${quote(IGNORED_HOOK)}`;

/** Whether the object has a tracking-id that names itself and bears no sign of Kinship, as one from Git has. */
function hasIdFromGit(object: string): string {
  const isKinships = allOf([isKinship("entry.?manager.orValue('')"), holds('annotations', quote(TRACKING_ID))]);
  const signs = [
    recordsTrackingId(object),
    hasIgnoredHook(object),
    `${object}.metadata.?managedFields.orValue([]).exists(entry, ${isKinships})`,
  ];
  return allOf([namesItself(idOf(object)), `!${anyOf(signs)}`]);
}

const VARIABLES = {
  isUpdate: "request.operation == 'UPDATE' && request.?subResource.orValue('') == ''",
  writable: `${isResource(POLICY.group, POLICY.plural)} ? ${listOf([...SERVER_FIELDS, 'finalizers'])} : ${listOf([...SERVER_FIELDS, 'annotations', 'ownerReferences'])}`,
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

/** Whether `longer` is `value` with the guards that it lacks and then the marker, or as it was up to 0.2, without it. */
function isMergeOf(longer: string, value: string): string {
  const missing = `variables.fixed[key][1].split(',').filter(guard, !${value}.split(',').exists(option, option.trim() == guard))`;
  const merged = `((${value} == '' ? [] : [string(${value})]) + ${missing}).join(',')`;
  return `['', ${quote(`,${GUARD_MARKER}`)}].exists(marker, ${longer} == ${merged} + marker)`;
}

const [VALUE, OLD_VALUE] = ['variables.annotations[key]', 'variables.oldAnnotations[key]'];

/** Whether the change of the annotation `key` merges the guards into someone else's options, or takes them out again. */
const MERGES_GUARDS = allOf([
  `key in ${listOf(GUARD_KEYS)}`,
  `${BOTH}.all(side, key in side)`,
  anyOf([isMergeOf(VALUE, OLD_VALUE), isMergeOf(OLD_VALUE, VALUE)]),
]);

const CHANGES_ID = `${quote(TRACKING_ID)} in variables.changed`;

/** Whether the update lends a tracking-id, or changes the protection of one that it leaves on record as lent. */
const LENDS_ID = allOf([
  namesItself(idOf('object')),
  anyOf([
    CHANGES_ID,
    allOf([
      recordsTrackingId(),
      `${listOf([HOOK, SYNC_OPTIONS, RESOURCE_POLICY])}.exists(key, key in variables.changed)`,
    ]),
  ]),
]);

/** The conditions that every update must meet, keyed by the message that the API server refuses it with. */
const LIMITS_OF_AN_UPDATE = {
  'Kinship may change nothing but metadata': unchangedExcept("['metadata']"),
  'Kinship may change no metadata but ownerReferences and annotations, or the finalizers of a LinkagePolicy':
    unchangedExcept('variables.writable', '.metadata'),
  'Kinship may add or remove no finalizer but its own': `${othersFinalizers('object')} == ${othersFinalizers('oldObject')}`,
  'Kinship may change only its own annotations, and only from and to its own values': `variables.changed.all(key, key in ${listOf(FREE_ANNOTATIONS)} || key in variables.fixed && ${BOTH}.all(side, !(key in side) || side[key] in variables.fixed[key]) || ${MERGES_GUARDS})`,
  // Otherwise one update could claim the id, and the next could remove it.
  'Kinship may neither change nor claim a tracking-id that names the object itself, unless it wrote it': `!${hasIdFromGit('oldObject')} || !(${CHANGES_ID}) && ${hasIdFromGit('object')}`,
  'Kinship may lend a tracking-id that names the object itself only with the ignored hook, and the guards or keep': `!${LENDS_ID} || ${allOf([hasIgnoredHook('object'), anyOf([HAS_GUARDS, IS_KEPT])])}`,
  'Kinship may neither write nor remove a reference with controller or blockOwnerDeletion': `${bindingOwners('object')} == ${bindingOwners('oldObject')}`,
};

/** Returns the ValidatingAdmissionPolicy and its binding. */
export function generateConfinement(options: ConfinementOptions = {}): KubeObject[] {
  const { serviceAccount: account = DEFAULT_ACCOUNT, leaseNamespace = account.namespace } = options;
  const apiVersion = 'admissionregistration.k8s.io/v1';
  const metadata = { name: `${prefixFor(account)}-confinement`, labels: labelsFor() };
  const user = `system:serviceaccount:${account.namespace}:${account.name}`;
  const isAccount = `request.userInfo.?username.orValue('') == ${quote(user)}`;
  const spec = {
    failurePolicy: 'Fail',
    matchConstraints: {
      resourceRules: [{ apiGroups: ['*'], apiVersions: ['*'], resources: ['*/*'], operations: ['*'], scope: '*' }],
    },
    // One condition, because the server evaluates every one: anyone else's write must cost a single comparison.
    matchConditions: [
      { name: 'kinship-on-anything-not-its-own', expression: `${isAccount} && !${ownWrites(leaseNamespace)}` },
    ],
    variables: namedExpressions(VARIABLES),
    validations: [
      { message: 'Kinship may not create or delete objects, or use a subresource', expression: 'variables.isUpdate' },
      ...Object.entries(LIMITS_OF_AN_UPDATE).map(([message, limit]) => ({
        message,
        expression: `!variables.isUpdate || ${limit}`,
      })),
    ].map((validation) => ({ ...validation, reason: 'Forbidden' })),
  };
  return withBinding(
    { apiVersion, kind: 'ValidatingAdmissionPolicy', metadata, spec },
    { validationActions: ['Deny'] },
  );
}
