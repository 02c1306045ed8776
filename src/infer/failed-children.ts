/** Finds children that have failed while their Application is Healthy. Argo CD does not count a child's health. */
import { healthOf } from '../health/builtin/builtin.ts';
import type { CachedObject } from '../model/cached-object.ts';
import { groupBy } from '../model/group-by.ts';
import { kindIdOf } from '../model/kind.ts';
import { valuesAt, type KubeObject } from '../model/object.ts';
import { compileExpression, type Expression } from '../policy/cel/cel.ts';
import { ownersAbove, soleParent, type InferredParent } from './inferred-parent.ts';
import { resultWithParent, type Inventory, type ObjectReader } from './inventory.ts';
import { isCustom } from '../model/builtin-kinds.ts';
import { listOf } from '../policy/cel/write.ts';

export interface FailedChild {
  readonly child: CachedObject;
  /** The custom resource or CronJob whose health Argo CD counts. */
  readonly parent: CachedObject;
  /** Such as "failed: BackoffLimitExceeded". */
  readonly cause: string;
  /** The CEL that says so, for a kind whose health Kinship cannot otherwise tell. */
  readonly degraded?: string;
}

const CONDITIONS = 'object.?status.?conditions.orValue([])';
/** The usual ways in which a custom resource says that it has failed. */
const SIGNS_OF_FAILURE = Object.entries({
  ...Object.fromEntries(
    ['phase', 'state', 'status'].map((field) => [
      `its status.${field} says that it failed`,
      `object.?status.?${field}.orValue('').lowerAscii() in ['failed', 'failure', 'error', 'degraded']`,
    ]),
  ),
  'a condition says that it failed': `${CONDITIONS}.exists(c, c.type in ['Failed', 'Error', 'Degraded'] && c.status == 'True')`,
  'it is not ready, because of an error': `${CONDITIONS}.exists(c, c.type in ['Ready', 'Available', 'Synced', 'Succeeded'] && c.status == 'False' && c.?reason.orValue('').matches('Fail|Error'))`,
});
const JUDGED_KINDS = ['Job.batch', 'Deployment.apps', 'Pod', 'PersistentVolumeClaim'];
/** These owners retry what fails, and keep it as history. */
const RETRYING_OWNERS = ['Job.batch', 'CronJob.batch'];

const CANNOT_START = [
  'ImagePullBackOff',
  'ErrImagePull',
  'ErrImageNeverPull',
  'InvalidImageName',
  'CreateContainerConfigError',
  'CreateContainerError',
];
const CONTAINER_STATUSES = ['initContainerStatuses', 'containerStatuses'];
/** Such a Pod never ends, so its Job never fails. Argo CD calls it Progressing, because it is not restarted. */
const IS_STUCK = CONTAINER_STATUSES.map(
  (list) =>
    `object.?status.?${list}.orValue([]).exists(c, c.?state.?waiting.?reason.orValue('') in ${listOf(CANNOT_START)})`,
).join(' || ');

function isPodOfJob({ kind, owners }: CachedObject): boolean {
  return kind.id === 'Pod' && owners.some((owner) => kindIdOf(owner) === 'Job.batch');
}

/** The object at the top level of the Application that the given one is drawn under, or that object itself. */
function topOf(entry: CachedObject | undefined, inventory: Inventory): CachedObject | undefined {
  const chain = entry ? [entry, ...ownersAbove(entry, inventory)] : [];
  const top = chain.find((one) => inventory.predictor.of(one).drawn !== 'under');
  return top && inventory.predictor.of(top).drawn === 'top' ? top : undefined;
}

function healthyParentOf(
  child: CachedObject,
  inferred: InferredParent | undefined,
  inventory: Inventory,
): CachedObject | undefined {
  if (child.deleting || !(isCustom(child.kind) || JUDGED_KINDS.includes(child.kind.id))) return undefined;
  const isRetried = child.owners.some((owner) => RETRYING_OWNERS.includes(kindIdOf(owner)));
  if (child.gitOrigin !== 'No' || (isRetried && !isPodOfJob(child))) return undefined;
  const matched = resultWithParent(inventory, child)?.parent;
  const isOwned = child.owners.length > 0 && inventory.predictor.of(child).drawn === 'under';
  const parent = topOf(isOwned ? child : (matched ?? soleParent(inferred)), inventory);
  const isHealthy = parent && inventory.predictor.of(parent).claim?.application?.health === 'Healthy';
  return isHealthy && (isRetried ? parent.kind.id === 'CronJob.batch' : isCustom(parent.kind)) ? parent : undefined;
}

const expressions = new Map<string, Expression>();

/** A status of another shape than the expression expects shows no failure. */
function shows(source: string, { status }: KubeObject): boolean {
  const expression = expressions.get(source) ?? compileExpression(source, 'condition');
  expressions.set(source, expression);
  try {
    return expression.evaluate({ status: status ?? {} }) === true;
  } catch {
    return false;
  }
}

function whyStuck(pod: KubeObject): string {
  const reasons = CONTAINER_STATUSES.flatMap((list) =>
    valuesAt(pod, ['status', list, 'state', 'waiting', 'reason']),
  ).map(String);
  return `a container cannot start: ${reasons.find((reason) => CANNOT_START.includes(reason))}`;
}

function failureOf(child: CachedObject, object: KubeObject): Pick<FailedChild, 'cause' | 'degraded'> | undefined {
  const { kind, owners } = child;
  if (isPodOfJob(child)) return shows(IS_STUCK, object) ? { cause: whyStuck(object), degraded: IS_STUCK } : undefined;
  // A ReplicaSet replaces a Pod that has ended, such as one that was evicted.
  const isReplaced = owners[0]?.kind === 'ReplicaSet' && valuesAt(object, ['status', 'phase']).includes('Failed');
  const { status, message } = healthOf(kind.id, object, false);
  if (status === 'Degraded') return isReplaced ? undefined : { cause: message };
  const sign = isCustom(kind) ? SIGNS_OF_FAILURE.find(([, source]) => shows(source, object)) : undefined;
  return sign && { cause: sign[0], degraded: sign[1] };
}

/** A run that failed is history once a later one of the same name, apart from its suffix, has not. */
function seriesOf({ kind, name, owners }: CachedObject, parent: CachedObject): string {
  const isRun = kind.id === 'Job.batch' || isCustom(kind);
  return `${owners[0]?.uid ?? parent.uid} ${kind.id} ${isRun ? name.replace(/-([a-z0-9]{5}|[a-z]*\d[a-z0-9]*)$/, '') : name}`;
}

export async function failedChildren(
  inventory: Inventory,
  reader: ObjectReader,
  inferred: ReadonlyMap<CachedObject, InferredParent>,
): Promise<FailedChild[]> {
  const { snapshot, namespace } = inventory;
  const parents = new Map<CachedObject, CachedObject>();
  for (const entry of snapshot.store.entries()) {
    const parent = healthyParentOf(entry, inferred.get(entry), inventory);
    if (parent) parents.set(entry, parent);
  }
  const [failed, latestSuccess] = [new Map<FailedChild, string>(), new Map<string, string>()];
  // Most Pods are running or have ended, and a Job's Pod is judged only by whether it can start.
  const selectorFor = (alike: CachedObject[]): string | undefined =>
    alike.every(isPodOfJob) ? 'status.phase=Pending' : undefined;
  const reads = [...groupBy([...parents.keys()], ({ kind }) => kind)].map(([kind, alike]) =>
    reader.each({ kind, namespace, fieldSelector: selectorFor(alike) }, 'the health of', (object) => {
      const { name, creationTimestamp: created = '' } = object.metadata;
      const child = snapshot.store.get(kind.id, object.metadata.namespace ?? '', name);
      const parent = child && parents.get(child);
      if (!parent) return;
      const [failure, series] = [failureOf(child, object), seriesOf(child, parent)];
      if (failure) failed.set({ child, parent, ...failure }, created);
      else if (created > (latestSuccess.get(series) ?? '')) latestSuccess.set(series, created);
    }),
  );
  await Promise.all(reads);
  return [...failed]
    .filter(([{ child, parent }, created]) => created >= (latestSuccess.get(seriesOf(child, parent)) ?? ''))
    .map(([one]) => one);
}
