/**
 * Policies with their RBAC and admission, in sync waves. Argo CD creates by rising wave and removes by falling wave, so a
 * policy has its RBAC from its first link to its last withdrawal, and admission acts only while the policy is there.
 */
import type { Catalog } from '../../model/catalog.ts';
import { UsageError } from '../../model/errors.ts';
import { INSTALLATION_ID, LAST_APPLIED, TRACKING_ID } from '../../model/keys.ts';
import { POLICY } from '../../model/kind.ts';
import type { KubeObject } from '../../model/object.ts';
import type { Policy } from '../../policy/policy.ts';
import { generateAdmission, type AdmissionOptions } from '../admission/admission.ts';
import { generateRbac, type RbacOptions } from '../rbac/rbac.ts';
import { combined, type Generated } from '../resources/output.ts';

export interface BundleOptions {
  readonly rbac: RbacOptions;
  /** Default: no admission. */
  readonly admission?: AdmissionOptions;
}

export const SYNC_WAVE = 'argocd.argoproj.io/sync-wave';
/** Policies come after the controller, which is in wave 0, so that it still runs when their links are withdrawn. */
const POLICY_WAVE = 1;
/** The annotations that kubectl or Argo CD added when it applied the policy. */
export const APPLIED_ANNOTATIONS = [LAST_APPLIED, TRACKING_ID, INSTALLATION_ID];

/** If the policy has a sync wave of its own, its RBAC and admission objects are placed around that wave. */
function waveOf({ name, document }: Policy): number {
  const text = document.metadata.annotations?.[SYNC_WAVE] ?? String(POLICY_WAVE);
  if (/^[-+]?\d{1,9}$/.test(text)) return Number(text);
  throw new UsageError(`policy ${name}: ${SYNC_WAVE} must be a whole number, not ${JSON.stringify(text)}`);
}

function inWave(wave: number, objects: readonly KubeObject[]): KubeObject[] {
  return objects.map((object) => ({
    ...object,
    metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, [SYNC_WAVE]: String(wave) } },
  }));
}

/** Returns the policy as it belongs in Git, without its status and the metadata that a cluster adds. */
function manifestOf({ name, document: { metadata, spec } }: Policy): KubeObject {
  const { labels, annotations = {} } = metadata;
  const own = Object.entries(annotations).filter(([key]) => !APPLIED_ANNOTATIONS.includes(key));
  return {
    apiVersion: POLICY.apiVersion,
    kind: POLICY.kind,
    metadata: { name, ...(labels && { labels }), annotations: Object.fromEntries(own) },
    spec,
  };
}

function bundleFor(policy: Policy, catalog: Catalog, options: BundleOptions): Generated {
  const wave = waveOf(policy);
  const rbac = generateRbac([policy], catalog, options.rbac);
  const admission = options.admission && generateAdmission([policy], catalog, options.admission);
  const notes = [...rbac.notes, ...(admission?.notes ?? [])];
  if (wave < POLICY_WAVE) {
    const message = `in wave ${wave} it must not share an Application with the controller, which would come after it or go with it`;
    notes.push({ policy: policy.name, message });
  }
  return {
    objects: [
      ...inWave(wave - 1, rbac.objects),
      ...inWave(wave, [manifestOf(policy)]),
      ...inWave(wave + 1, admission?.objects ?? []),
    ],
    notes,
  };
}

/** The objects are also in a safe order for `kubectl apply`. */
export function generateBundle(policies: readonly Policy[], catalog: Catalog, options: BundleOptions): Generated {
  return combined(policies.map((policy) => bundleFor(policy, catalog, options)));
}
