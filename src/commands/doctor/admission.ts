/** Finds Kinship's admission policies in a cluster. They are recognized by what they patch, not by their names. */
import { ApiError } from '../../kube/errors.ts';
import { LINK_RECORD_PATH } from '../../generate/admission/guards.ts';
import { ADMISSION_GROUP, STALE_ANCHOR_CONDITION } from '../../generate/admission/admission.ts';
import { groupBy } from '../../model/group-by.ts';
import { valuesAt, type KubeObject } from '../../model/object.ts';
import { admissionMatcher, type NewObject } from './admission-match.ts';
import { collect, type Cluster } from '../../read/cluster.ts';

export interface Admission {
  /** Whether the cluster has MutatingAdmissionPolicies at all. */
  readonly served: boolean;
  /** Whether the object would get the anchor, or merged guards, if it were created now. */
  readonly anchors: (child: NewObject) => boolean;
  readonly refreshesOperations: boolean;
}

function patches(policy: KubeObject, path: string): boolean {
  const expressions = valuesAt(policy, ['spec', 'mutations', 'jsonPatch', 'expression']);
  return expressions.some((text) => String(text).replaceAll('"', "'").includes(`'${path}'`));
}

function protects(policy: KubeObject): boolean {
  const onlyRenews = valuesAt(policy, ['spec', 'matchConditions', 'name']).includes(STALE_ANCHOR_CONDITION);
  return patches(policy, LINK_RECORD_PATH) || (patches(policy, '/metadata/ownerReferences') && !onlyRenews);
}

export async function readAdmission(cluster: Cluster): Promise<Admission | ApiError> {
  const catalog = await cluster.discover();
  const kind = catalog.find(`MutatingAdmissionPolicy.${ADMISSION_GROUP}`);
  const bindingKind = catalog.find(`MutatingAdmissionPolicyBinding.${ADMISSION_GROUP}`);
  if (!kind || !bindingKind) return { served: false, anchors: () => false, refreshesOperations: false };
  const bindings = await collect(cluster, { kind: bindingKind }, (binding) => binding);
  if (bindings instanceof ApiError) return bindings;
  const bound = groupBy(bindings, (binding) => valuesAt(binding, ['spec', 'policyName'])[0]);
  const policies = await collect(cluster, { kind }, (one) => (bound.has(one.metadata.name) ? one : undefined));
  if (policies instanceof ApiError) return policies;
  const anchoring = policies.filter(protects).map((one) => admissionMatcher(one, bound.get(one.metadata.name) ?? []));
  return {
    served: true,
    anchors: (child) => anchoring.some((matches) => matches(child)),
    refreshesOperations: policies.some((policy) => patches(policy, '/status/operationState')),
  };
}
