import { InspectedObject } from '../../infer/inspected-object.ts';
import { objectName, type Finding, type Remedy, type Risk } from './finding.ts';

/** The object that a check looks at, and about which it words its findings. */
export class Subject extends InspectedObject {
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
