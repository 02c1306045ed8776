/** An object with all that is known of it, and the findings made from that. */
import type { Verdict } from '../link/verdict.ts';
import { ancestry } from '../match/ancestry.ts';
import { allOwners, type Entry } from '../model/entry.ts';
import { isGap } from '../model/reason.ts';
import type { Rule } from '../policy/policy.ts';
import type { Fate } from '../argocd/fate.ts';
import { objectName, type Finding, type Remedy, type Risk } from './finding.ts';
import { soleParent, type Kin } from './kin.ts';
import { isCustom } from './kinds.ts';
import type { Operator } from './operators.ts';
import { operatorOf, type Survey } from './survey.ts';

export class Patient {
  readonly fate: Fate;

  constructor(
    readonly entry: Entry,
    readonly survey: Survey,
    readonly kin: Kin | undefined,
  ) {
    this.fate = survey.fates.of(entry);
  }

  /** That of the first policy which has found its parent, or else of one that would protect it. */
  get verdict(): Verdict | undefined {
    const verdicts = this.survey.verdictsOn(this.entry);
    return (
      verdicts.find(({ parent }) => parent) ?? verdicts.find(({ named, reason }) => named ?? reason === 'Protected')
    );
  }

  get parent(): Entry | undefined {
    const linked = this.entry.held?.parent;
    return (
      (linked && this.survey.snapshot.store.get(linked.kindId, linked.namespace, linked.name)) ??
      this.verdict?.parent ??
      soleParent(this.kin) ??
      this.customOwner()
    );
  }

  get operator(): Operator | undefined {
    const file = this.survey.shipped.get(this.verdict?.rule.policy ?? '');
    const byPolicy = file === undefined ? undefined : this.survey.operators.find(({ policy }) => policy === file);
    return byPolicy ?? operatorOf(this.survey, this.entry, this.parent);
  }

  /** Those of the operator's shipped policy, whether or not it is installed. None if the cluster lacks its parents. */
  get operatorRules(): Rule[] {
    const [{ snapshot, shipped }, file] = [this.survey, this.operator?.policy];
    const isOperators = (name: string): boolean => file !== undefined && (shipped.get(name) ?? name) === file;
    return snapshot.store.plan.standings.flatMap(({ name, policy }) => (isOperators(name) && policy?.rules) || []);
  }

  finding(risk: Risk, message: string, remedy: Remedy, detail?: string): Finding {
    const { entry, parent, operator, fate, survey } = this;
    const { claim, assumes } = fate.claim || !parent ? fate : { ...survey.fates.of(parent), assumes: [] };
    return {
      object: objectName(entry),
      risk,
      message,
      detail,
      family: operator?.name ?? parent?.kind.id ?? fate.owner?.kindId ?? 'No known parent',
      parent: parent && objectName(parent),
      application: claim?.name,
      ...remedy,
      assumes: assumes.length > 0 ? assumes : undefined,
    };
  }

  private customOwner(): Entry | undefined {
    const { world } = this.survey.snapshot;
    for (const edges of ancestry(this.entry, allOwners(this.entry), world)) {
      for (const { from, reference } of isGap(edges) ? [] : edges) {
        const owner = world.owner(from, reference);
        if (owner && !isGap(owner) && isCustom(owner.kind)) return owner;
      }
    }
    return undefined;
  }
}
