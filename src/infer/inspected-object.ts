/** One object of the inventory, with its parent, its operator and what Argo CD will do to it. */
import type { Prediction } from '../deletion/predictor.ts';
import type { PolicyResult } from '../link/context.ts';
import { ancestry } from '../match/ancestry.ts';
import { allOwners, type CachedObject } from '../model/cached-object.ts';
import { isUnknown } from '../model/reason.ts';
import type { Rule } from '../policy/policy.ts';
import { soleParent, type InferredParent } from './inferred-parent.ts';
import { objectAt, operatorOf, resultWithParent, type Operator, type Inventory } from './inventory.ts';
import { isCustom } from '../model/builtin-kinds.ts';

export class InspectedObject {
  readonly prediction: Prediction;

  constructor(
    readonly entry: CachedObject,
    readonly inventory: Inventory,
    readonly inferred: InferredParent | undefined,
  ) {
    this.prediction = inventory.predictor.of(entry);
  }

  /** The result of the first policy that found a parent, or else of one that would protect the object. */
  get result(): PolicyResult | undefined {
    return (
      resultWithParent(this.inventory, this.entry) ??
      this.inventory.resultsFor(this.entry).find(({ named, reason }) => named ?? reason === 'Protected')
    );
  }

  get parent(): CachedObject | undefined {
    const linked = objectAt(this.inventory, this.entry.managed?.parent);
    return linked ?? this.result?.parent ?? soleParent(this.inferred) ?? this.customOwner();
  }

  /** A cluster-scoped object concerns a namespace if its parent is there, or its Application deploys there. */
  get isInScope(): boolean {
    const { namespace } = this.inventory;
    if (namespace === undefined || this.entry.namespace) return true;
    return [this.parent?.namespace, this.prediction.claim?.application?.destination.namespace].includes(namespace);
  }

  get operator(): Operator | undefined {
    const file = this.inventory.shipped.get(this.result?.rule.policy ?? '');
    const byPolicy = file === undefined ? undefined : this.inventory.operators.find(({ policy }) => policy === file);
    return byPolicy ?? operatorOf(this.inventory, this.entry, this.parent);
  }

  /** The rules of the operator's shipped policy, installed or not. Empty if its parent kinds are not served. */
  get operatorRules(): Rule[] {
    const [{ snapshot, shipped }, file] = [this.inventory, this.operator?.policy];
    const isOperators = (name: string): boolean => file !== undefined && (shipped.get(name) ?? name) === file;
    return snapshot.store.plan.policyStates.flatMap(({ name, policy }) => (isOperators(name) && policy?.rules) || []);
  }

  private customOwner(): CachedObject | undefined {
    const { cache } = this.inventory.snapshot;
    for (const edges of ancestry(this.entry, allOwners(this.entry), cache)) {
      for (const { from, reference } of isUnknown(edges) ? [] : edges) {
        const owner = cache.owner(from, reference);
        if (owner && !isUnknown(owner) && isCustom(owner.kind)) return owner;
      }
    }
    return undefined;
  }
}
