/** Notices when an edit of a policy ends most of a rule's links, which is what a typing mistake looks like. */
import type { Decision } from '../../link/decide.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import type { Reason } from '../../model/reason.ts';
import type { RuleCount } from '../../policy/schema/status.ts';
import { endsLink } from '../../evaluator/evaluation.ts';
import { ownReport, type LivePolicy, type PolicyObject, type Shard } from '../../cache/policies.ts';
import { lastReadiness } from './status.ts';

export interface LostLinks {
  /** Absent if the loss cannot be traced to one rule. */
  readonly rule?: string;
  readonly ended: number;
  readonly of: number;
}

interface Edit {
  readonly uid: string | undefined;
  readonly generation: number;
  /** From the status of the generation before, so that an edit made while no controller ran is noticed too. */
  readonly before: readonly RuleCount[];
  readonly writtenKinds: readonly string[];
  /** The UIDs of the children that have been counted. Only the first decision after the edit counts. */
  readonly seen: Set<string>;
  /** By the rule's present name: the links that stay. */
  readonly kept: Map<string, number>;
  ended: number;
  announced: number;
}

/** These reasons end a link whatever the policy says, so they are not blamed on the edit. */
const NOT_THE_EDIT: readonly (Reason | undefined)[] = ['ManagedByGit', 'AlreadyOwned', 'ParentTerminating'];

/**
 * The rules that lost most of their links. A link does not record its rule, so the links that really ended are shared
 * out among the rules whose count fell, the closest fit first.
 */
export function lossesOf(before: readonly RuleCount[], kept: ReadonlyMap<string, number>, ended: number): LostLinks[] {
  const underNewNames = [...kept].filter(([rule]) => !before.some(({ name }) => name === rule)).map(([, n]) => n);
  const fallen: { rule: string; missing: number; of: number }[] = [];
  for (const { name, linked } of before) {
    const renamed = kept.has(name) ? -1 : underNewNames.indexOf(linked);
    const missing = linked - (kept.get(name) ?? 0);
    if (renamed >= 0) underNewNames.splice(renamed, 1);
    else if (missing > 0) fallen.push({ rule: name, missing, of: linked });
  }
  const losses: LostLinks[] = [];
  for (let left = ended; left > 0;) {
    const next = fallen.sort((a, b) => Math.abs(a.missing - left) - Math.abs(b.missing - left)).shift();
    if (!next) break;
    const share = Math.min(next.missing, left);
    if (share * 2 > next.of) losses.push({ rule: next.rule, ended: share, of: next.of });
    left -= share;
  }
  // The last status may be out of date, or from a release that did not count by rule.
  const all = [...kept.values()].reduce((sum, count) => sum + count, ended);
  return losses.length === 0 && ended * 2 > all ? [{ ended, of: all }] : losses;
}

export function describeLosses(generation: number | undefined, losses: readonly LostLinks[]): string {
  const parts = losses.map(
    ({ rule, ended, of }) => `${ended} of the ${of} links of ${rule === undefined ? 'the policy' : `rule ${rule}`}`,
  );
  return `generation ${generation} withdraws ${parts.join(', and ')}. If that is a mistake, undo the edit: new children that no rule matches are not protected`;
}

/** Whether the child is linked by this policy. A link that names no policy is taken for its own on a kind that it wrote. */
function isLinkedBy(policy: string, { writtenKinds }: Edit, { managed, kind }: CachedObject): boolean {
  if (!managed?.parent) return false;
  return managed.policy ? managed.policy === policy : writtenKinds.includes(kind.id);
}

/** A link that stays although no rule gives it is undecided too, as it is while its parent's kind is being listed. */
function isUndecided({ desired, results: [result] }: Decision): boolean {
  return result?.unknown !== undefined || (desired.parent !== undefined && result?.desired.parent === undefined);
}

/** Counts the child's link as ended or as kept by the edit of this policy. */
function countChild(edit: Edit, policy: string, decision: Decision): void {
  const { child, results } = decision;
  const [result] = results;
  const isLinked = isLinkedBy(policy, edit, child);
  const rule = result?.rule.policy === policy && result.reason === 'Linked' ? result.rule : undefined;
  if ((!isLinked && !rule) || edit.seen.has(child.uid)) return;
  edit.seen.add(child.uid);
  const ruleName = rule?.name ?? '';
  if (isLinked && endsLink(decision)) edit.ended += Number(!NOT_THE_EDIT.includes(result?.reason));
  else if (isLinked || rule?.link === 'None') edit.kept.set(ruleName, (edit.kept.get(ruleName) ?? 0) + 1);
}

export class Edits {
  /** By the policy's name: edits whose writes are not done yet. */
  private readonly open = new Map<string, Edit>();

  constructor(private readonly shard: Pick<Shard, 'namespaces'>) {}

  /** Call this when the policies have changed, before any child is decided by them. */
  align(policies: readonly LivePolicy[], leading: boolean): void {
    const earlier = new Map(this.open);
    this.open.clear();
    for (const { object, mine } of policies) {
      const { name, uid, generation = 1, deletionTimestamp } = object.metadata;
      if (!mine || deletionTimestamp || generation === 1) continue;
      const last = lastReadiness(object.status, this.shard.namespaces);
      const reported = (last?.observedGeneration ?? object.status?.observedGeneration) === generation;
      const edit = earlier.get(name);
      if (edit && edit.uid === uid && edit.generation === generation) {
        // A standby leaves the warning to the leader that has reported on this generation.
        if (!reported || (leading && last?.reason !== 'Ready')) this.open.set(name, edit);
      } else if (!reported) {
        const { rules: before = [], writtenKinds = [] } = ownReport(object.status, this.shard);
        const counts = { seen: new Set<string>(), kept: new Map<string, number>(), ended: 0, announced: 0 };
        this.open.set(name, { uid, generation, before, writtenKinds, ...counts });
      }
    }
  }

  note(decision: Decision): void {
    if (this.open.size === 0 || isUndecided(decision)) return;
    for (const [name, edit] of this.open) countChild(edit, name, decision);
  }

  /** The losses of the policy's last edit, and how many of those links no earlier call has returned. */
  takeLosses({ metadata }: PolicyObject): { losses: LostLinks[]; added: number } | undefined {
    const edit = this.open.get(metadata.name);
    if (!edit || edit.generation !== metadata.generation) return undefined;
    const losses = lossesOf(edit.before, edit.kept, edit.ended);
    const added = losses.reduce((sum, { ended }) => sum + ended, 0) - edit.announced;
    if (added <= 0) return undefined;
    edit.announced += added;
    return { losses, added };
  }
}
