/** Crossplane's profiles name kinds by their API category. The page has no discovery, so it goes by the objects. */
import { stringAt } from '../../deletion/fields.ts';
import { kindIdOf } from '../../model/kind.ts';
import type { KubeObject } from '../../model/object.ts';
import type { TreeResource } from './resources.ts';
import { CROSSPLANE_FINALIZERS } from '../../deletion/data.ts';

function kindIn(object: KubeObject, reference: string): string | undefined {
  const [apiVersion, kind] = ['apiVersion', 'kind'].map((field) => stringAt(object, ['spec', reference, field]));
  return apiVersion && kind && kindIdOf({ apiVersion, kind });
}

/**
 * The category of each kind that has one.
 *
 * @param byShape Whether fields that are only typical of Crossplane count too, and not just its finalizers.
 */
export function categoriesOf(resources: readonly TreeResource[], byShape: boolean): Map<string, string> {
  const categories = new Map<string, string>();
  for (const { kindId, live } of resources) {
    if (!live || !kindId.includes('.')) continue;
    const [category] =
      live.metadata.finalizers?.flatMap((finalizer) => CROSSPLANE_FINALIZERS.get(finalizer) ?? []) ?? [];
    const [claim, composite] = [kindIn(live, 'claimRef'), kindIn(live, 'resourceRef')];
    if (category) categories.set(kindId, category);
    if (category === 'claim' && composite) categories.set(composite, 'composite');
    if (claim?.includes('.') && (byShape || category === 'composite'))
      categories.set(kindId, 'composite').set(claim, 'claim');
  }
  return categories;
}
