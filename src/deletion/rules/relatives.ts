/** Objects that are tied to one that goes, though not by an ownerReference. */
import { STATEFUL_SET } from '../../argocd/inferred-owners.ts';
import type { Consequence } from '../effects.ts';
import type { DeletionRule } from '../run.ts';

/** Kubernetes' own controllers delete a Service's Endpoints and a ServiceAccount's token Secrets. */
const CLEANED_UP_AFTER = ['Service', 'ServiceAccount'];
const NOT_OWNED: Consequence = { outcome: 'Kept', reason: 'Its parent goes, but is not its owner.' };

export const relatives: DeletionRule = ({ effects, notify }) => ({
  onRemoval(effect) {
    const { cluster, key } = effect;
    for (const entry of CLEANED_UP_AFTER.includes(key.kindId) ? cluster.having('inferredOwner', key) : []) {
      const reason = `Kubernetes deletes it with its ${key.kindId}.`;
      effects.add(effect, cluster, entry, {
        outcome: 'Deleted',
        by: 'Owner',
        reason,
        remedy: `Keep the ${key.kindId}.`,
      });
    }
    for (const entry of key.kindId === STATEFUL_SET ? cluster.having('inferredOwner', key) : [])
      notify.onUncovered(
        effect,
        entry,
        'Its StatefulSet goes but does not own it, as under the retention policy Retain.',
      );
    for (const entry of cluster.having('parent', key)) {
      // A child that is already kept for another reason moves under its parent, and keeps that reason.
      const { consequence } = effects.of(cluster, entry) ?? {};
      effects.add(effect, cluster, entry, consequence?.outcome === 'Kept' ? consequence : NOT_OWNED, true);
    }
  },
});
