/** Tells from the Leases whether Kinship's controllers are at work. */
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { ApiError } from '../kube/errors.ts';
import { KINSHIP_NAMESPACE } from '../model/keys.ts';
import { LEASE } from '../model/kind.ts';
import type { KubeObject } from '../model/object.ts';
import { collect } from './cluster.ts';
import type { Reader } from './reader.ts';
import type { InstalledController } from './controllers.ts';

export interface IdleLease {
  readonly namespace: string;
  readonly name: string;
  /** Such as "was last renewed at 2026-01-01T00:00:00Z". */
  readonly state: string;
}

/** The names that `kinship run` gives a Lease by default. */
const DEFAULT_NAME = /^kinship(-[0-9a-f]{8})?$/;
/** A leader renews every two seconds. */
const SECOND_LOOK_MS = 2500;

const specSchema = z
  .object({
    holderIdentity: z.string().optional(),
    renewTime: z.string().optional(),
    leaseDurationSeconds: z.number().optional(),
  })
  .catch({});

/** Nothing says when saved objects were saved, so their Lease is idle only if it was given up. */
function idleness({ metadata: { namespace = '', name }, spec }: KubeObject, saved: boolean): IdleLease | undefined {
  const { holderIdentity, renewTime = '', leaseDurationSeconds = 0 } = specSchema.parse(spec);
  const time = renewTime.replace(/\.\d+/, '');
  if (!holderIdentity) return { namespace, name, state: `was given up${time && ` at ${time}`}` };
  const hasExpired = !saved && Date.parse(renewTime) + leaseDurationSeconds * 1000 < Date.now();
  return hasExpired ? { namespace, name, state: `has expired: it was last renewed at ${time}` } : undefined;
}

async function listIdle({ cluster, controllers }: Reader): Promise<IdleLease[] | ApiError> {
  // Without a Deployment to go by, the controller may run outside the cluster.
  const wanted: NonNullable<InstalledController['lease']>[] =
    controllers.length > 0 ? controllers.flatMap(({ lease }) => lease ?? []) : [{ namespace: KINSHIP_NAMESPACE }];
  const isWanted = ({ metadata }: KubeObject): boolean =>
    wanted.some(
      ({ namespace, name }) =>
        namespace === metadata.namespace && (name ? name === metadata.name : DEFAULT_NAME.test(metadata.name)),
    );
  const idle: IdleLease[] = [];
  for (const namespace of new Set(wanted.map((one) => one.namespace))) {
    const found = await collect(cluster, { kind: LEASE, namespace }, (lease) =>
      isWanted(lease) ? idleness(lease, cluster.saved) : undefined,
    );
    if (found instanceof ApiError) return found;
    idle.push(...found);
  }
  return idle;
}

/** The Leases that no controller holds. It looks twice, so that neither a wrong clock nor a handover counts. */
export async function readIdleLeases(reader: Reader): Promise<IdleLease[] | ApiError> {
  const first = await listIdle(reader);
  if (first instanceof ApiError || first.length === 0 || reader.cluster.saved) return first;
  await sleep(SECOND_LOOK_MS);
  const second = await listIdle(reader);
  if (second instanceof ApiError) return second;
  const seen = new Set(first.map((one) => JSON.stringify(one)));
  return second.filter((one) => seen.has(JSON.stringify(one)));
}

export function howToRevive({ namespace }: IdleLease): string {
  return `\`kubectl get pods,events -n ${namespace}\` shows why the controller does not run.`;
}
