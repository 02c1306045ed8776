/** Finds the objects on which Helm 4 fails with a conflict as soon as their chart sets an annotation that Kinship holds. */
import type { Inspection } from '../../../read/read-inventory.ts';
import type { Finding } from '../finding.ts';
import type { Subject } from '../subject.ts';

const MESSAGE =
  'Helm applies it on the server. An upgrade fails with a conflict if its chart starts to set an annotation that Kinship holds.';
const REMEDY =
  "Nothing is wrong until then. Run that upgrade with `--force-conflicts`: the chart's value wins, and Kinship keeps the object safe in another way.";

function heldKeysOf({ entry }: Subject): string[] {
  return Object.keys(entry.managed?.annotations ?? {});
}

/** Helm 3 sends updates, which never conflict. So does Helm 4 for a release that Helm 3 installed. */
export function helmRisks(subject: Subject, { appliedByHelm }: Inspection): Finding[] {
  const isShared = appliedByHelm.has(subject.entry) && heldKeysOf(subject).length > 0;
  return isShared ? [subject.finding('HelmConflict', MESSAGE, { remedy: REMEDY })] : [];
}
