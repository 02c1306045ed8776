/** What counts as data: that which Git cannot make again. */
import type { Kind } from './kind.ts';

const CROSSPLANE_CATEGORIES = ['managed', 'composite', 'claim'];

/** Whether objects of the kind can hold data: volumes and their claims, snapshots, backups, Secrets and cloud resources. */
export function isDataKind({ id, group, kind, categories }: Kind): boolean {
  if (!group) return id === 'Secret' || id.startsWith('PersistentVolume');
  return (
    /(Backup|Snapshot|SnapshotContent|Volume)$/.test(kind) ||
    categories.some((category) => CROSSPLANE_CATEGORIES.includes(category))
  );
}
