/** What the deletion guard needs in a cluster: the records' CRD, the policy that reads them, its binding, and a role. */
import { APPLICATION } from '../argocd/application.ts';
import { BUILTIN_GROUPS, BUILTIN_KINDS } from '../model/builtin-kinds.ts';
import type { Catalog } from '../model/catalog.ts';
import { CONFIRM_DELETION } from '../model/keys.ts';
import { CRD, GUARD_RECORD, PROFILE, resourceName, type Kind } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import { anyOf, namedExpressions, quote } from '../policy/cel/write.ts';
import { bindingObject, roleObject, type PolicyRule } from './rbac/rbac.ts';
import {
  DEFAULT_ACCOUNT,
  labelsFor,
  prefixFor,
  withBinding,
  type Account,
  type Generated,
} from './resources/output.ts';
import { resourcesByGroup } from './resources/resources.ts';

export const GUARD_ACTIONS = ['Deny', 'Warn'] as const;
/** The name of the admission policy and of its binding. A cluster has one guard. */
const GUARD_NAME = 'kinship-guard';

export interface GuardOptions {
  /** Default: Deny. */
  readonly action?: (typeof GUARD_ACTIONS)[number];
  /** Default: kinship-system/kinship. */
  readonly serviceAccount?: Account;
  /** The API groups of operators that the cluster does not have yet. */
  readonly apiGroups?: readonly string[];
}

/** Disks, what contains them, what commonly owns them, and what holds an operator's settings. Never Secrets or Pods. */
const BUILTIN_READS = [
  ...['PersistentVolumeClaim', 'PersistentVolume', 'Namespace', CRD.id],
  ...['StatefulSet.apps', 'Deployment.apps', 'ConfigMap', 'StorageClass.storage.k8s.io'],
];
const READ = ['list', 'watch'];

/** Whether the guard watches the kind. Any custom resource may own a disk, or stand for data. */
export function isReadByGuard({ id, group }: Kind): boolean {
  if (BUILTIN_GROUPS.has(group)) return BUILTIN_READS.includes(id);
  return id === PROFILE.id || !OTHER_GROUPS.includes(group);
}

export function recordDefinition(): KubeObject {
  const { group, version, kind, plural } = GUARD_RECORD;
  const roots = {
    description: 'By the UID of each guarded object, what its deletion would destroy.',
    type: 'object',
    additionalProperties: { type: 'string' },
    // Otherwise managedFields would repeat every key.
    'x-kubernetes-map-type': 'atomic',
  };
  const openAPIV3Schema = {
    description: 'Objects whose deletion must be confirmed. `kinship run --guard` writes these records.',
    type: 'object',
    properties: { roots },
  };
  return {
    apiVersion: CRD.apiVersion,
    kind: CRD.kind,
    metadata: { name: resourceName(GUARD_RECORD), labels: labelsFor() },
    spec: {
      group,
      scope: 'Cluster',
      names: { kind, plural, singular: kind.toLowerCase(), listKind: `${kind}List` },
      versions: [{ name: version, served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
}

const VARIABLES = {
  name: 'string(oldObject.metadata.name)',
  home: "string(oldObject.metadata.?namespace.orValue(''))",
  confirmation: `oldObject.metadata.?annotations[?${quote(CONFIRM_DELETION)}].orValue('')`,
  // The names of a few kinds may hold any character, and the message has a command that people paste into a shell.
  word: `variables.name.matches('^[a-zA-Z0-9][-.:a-zA-Z0-9]*$') ? variables.name : ${quote("'")} + variables.name.replace(${quote("'")}, ${quote("'\\''")}) + ${quote("'")}`,
};

/** The API server drops a message that has a line break. */
const MESSAGE = [
  "'Deleting ' + request.kind.kind + ' ' + (variables.home == '' ? '' : variables.home + '/') + variables.name",
  "' ' + string(params.roots[oldObject.metadata.uid]) + '. To go on: kubectl annotate ' + request.resource.resource",
  "(request.resource.group == '' ? '' : '.' + request.resource.group) + ' ' + variables.word",
  "(variables.home == '' ? '' : ' -n ' + variables.home) + (variables.confirmation == '' ? '' : ' --overwrite')",
  `${quote(` ${CONFIRM_DELETION}=`)} + variables.word`,
].join(' + ');

/** A deletion that is under way is never held up, even while no controller is there to release its records. */
const MAY_GO = anyOf([
  'variables.confirmation == variables.name',
  'has(oldObject.metadata.deletionTimestamp)',
  "variables.home != '' && has(namespaceObject.metadata.deletionTimestamp)",
  "request.userInfo.?username.orValue('') == 'system:serviceaccount:kube-system:generic-garbage-collector'",
]);

/** Returns the ValidatingAdmissionPolicy and its binding. */
export function guardAdmission(action: GuardOptions['action'] = 'Deny'): KubeObject[] {
  const neverRecorded = BUILTIN_KINDS.kinds.filter((kind) => !isReadByGuard(kind));
  const spec = {
    // This policy sees most kinds' DELETEs, so a fault in it must not stop them.
    failurePolicy: 'Ignore',
    paramKind: { apiVersion: GUARD_RECORD.apiVersion, kind: GUARD_RECORD.kind },
    matchConstraints: {
      resourceRules: [{ apiGroups: ['*'], apiVersions: ['*'], resources: ['*'], operations: ['DELETE'], scope: '*' }],
      // Most deletions are of Pods, Events and the like. They are never recorded, and so need not pay for a look-up.
      excludeResourceRules: resourcesByGroup(neverRecorded).map((rule) => ({
        ...rule,
        apiVersions: ['*'],
        operations: ['DELETE'],
        scope: '*',
      })),
    },
    matchConditions: namedExpressions({ 'is-recorded': 'has(params.roots) && oldObject.metadata.uid in params.roots' }),
    variables: namedExpressions(VARIABLES),
    validations: [
      {
        expression: MAY_GO,
        reason: 'Forbidden',
        messageExpression: MESSAGE,
        message: `This deletion destroys stored data. To go on, annotate the object with ${CONFIRM_DELETION}=<its name>`,
      },
    ],
  };
  const metadata = { name: GUARD_NAME, labels: labelsFor() };
  return withBinding(
    { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingAdmissionPolicy', metadata, spec },
    { validationActions: [action], paramRef: { selector: {}, parameterNotFoundAction: 'Allow' } },
  );
}

/** The rules that are the same in every cluster. */
export function fixedGuardRules(): PolicyRule[] {
  const named = [...BUILTIN_KINDS.kinds.filter(isReadByGuard), PROFILE];
  return [
    { apiGroups: [GUARD_RECORD.group], resources: [GUARD_RECORD.plural], verbs: [...READ, 'create', 'update'] },
    ...resourcesByGroup(named).map((rule) => ({ ...rule, verbs: READ })),
  ];
}

/** The role names every API group but these as a whole. A wildcard for all groups would include Secrets. */
export const OTHER_GROUPS: readonly string[] = [
  ...BUILTIN_GROUPS,
  PROFILE.group,
  ...['authentication.k8s.io', 'authorization.k8s.io', 'internal.apiserver.k8s.io', 'metrics.k8s.io'],
];

export function generateGuard(catalog: Catalog, options: GuardOptions = {}): Generated {
  const { action, serviceAccount: account = DEFAULT_ACCOUNT, apiGroups: later = [] } = options;
  const served = catalog.watchable().filter(isReadByGuard);
  const groups = [APPLICATION.group, ...served.map(({ group }) => group), ...catalog.doubtful, ...later];
  const apiGroups = [...new Set(groups)].filter((group) => !OTHER_GROUPS.includes(group)).sort();
  const rules = [...fixedGuardRules(), { apiGroups, resources: ['*'], verbs: READ }];
  const role = roleObject(undefined, `${prefixFor(account)}:guard`, undefined, { rules });
  return {
    objects: [recordDefinition(), role, bindingObject(role, account), ...guardAdmission(action)],
    notes: [{ message: 'the role names the API groups that are known now: generate again after adding an operator' }],
  };
}
