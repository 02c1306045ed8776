import type { InferredParent } from '../../infer/inferred-parent.ts';
import { InspectedObject } from '../../infer/inspected-object.ts';
import type { Inventory } from '../../infer/inventory.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import { objectName, type Finding, type Remedy, type Risk } from './finding.ts';

/** The object that a check looks at, and about which it words its findings. */
export class Subject extends InspectedObject {
  /** @param hasChart Whether the chart installed Kinship, so that remedies speak of its values. */
  constructor(
    entry: CachedObject,
    inventory: Inventory,
    inferred: InferredParent | undefined,
    readonly hasChart: boolean,
  ) {
    super(entry, inventory, inferred);
  }

  finding(risk: Risk, message: string, remedy: Remedy, detail?: string): Finding {
    const { entry, parent, operator, prediction, inventory } = this;
    const { claim, assumes } =
      prediction.claim || !parent ? prediction : { ...inventory.predictor.of(parent), assumes: [] };
    return {
      object: objectName(entry),
      risk,
      message,
      detail,
      family: operator?.name ?? parent?.kind.id ?? prediction.owner?.kindId ?? 'No known parent',
      parent: parent && objectName(parent),
      application: claim?.name,
      ...remedy,
      assumes: assumes.length > 0 ? assumes : undefined,
    };
  }
}
