/** Finds the objects on which Helm 4 fails with a conflict as soon as their chart sets an annotation that Kinship holds. */
import type { Inspection } from '../../../read/inference.ts';
import { collect } from '../../../read/cluster.ts';
import { ApiError } from '../../../kube/errors.ts';
import { groupBy } from '../../../model/group-by.ts';
import type { KubeObject } from '../../../model/object.ts';
import type { Finding } from '../finding.ts';
import type { Subject } from '../subject.ts';

const HELM = 'helm';
const MESSAGE =
  'Helm applies it on the server. An upgrade fails with a conflict if its chart starts to set an annotation that Kinship holds.';
const REMEDY =
  "Nothing is wrong until then. Run that upgrade with `--force-conflicts`: the chart's value wins, and Kinship keeps the object safe in another way.";

function heldKeysOf({ entry }: Subject): string[] {
  return Object.keys(entry.managed?.annotations ?? {});
}

export function isSharedWithHelm(subject: Subject): boolean {
  return subject.inventory.traceOf(subject.entry).writers.includes(HELM) && heldKeysOf(subject).length > 0;
}

/** Helm 3 sends updates, which never conflict. So does Helm 4 for a release that Helm 3 installed. */
function isAppliedByHelm({ metadata: { managedFields = [] } }: KubeObject): boolean {
  return managedFields.some(({ manager, operation }) => manager === HELM && operation === 'Apply');
}

/** The cache does not keep how each writer writes, so this lists the metadata of these kinds again. */
export async function helmRisks(
  shared: readonly Subject[],
  { inventory, client, onSkip }: Inspection,
): Promise<Finding[]> {
  const applied = new Set<string>();
  for (const kind of groupBy(shared, ({ entry }) => entry.kind).keys()) {
    const namespace = kind.namespaced ? inventory.namespace : undefined;
    const uids = await collect(client, { kind, namespace, metadataOnly: true }, (object) =>
      isAppliedByHelm(object) ? object.metadata.uid : undefined,
    );
    if (uids instanceof ApiError) onSkip(`skipped the check for conflicts with Helm: ${uids.message}`);
    else for (const uid of uids) applied.add(uid);
  }
  return shared
    .filter(({ entry }) => applied.has(entry.uid))
    .map((subject) => subject.finding('HelmConflict', MESSAGE, { remedy: REMEDY }));
}
