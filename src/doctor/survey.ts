/** One look at a whole cluster: what `doctor` and `suggest` both start from. */
import type { Verdict } from '../link/verdict.ts';
import type { Entry } from '../model/entry.ts';
import type { Snapshot } from '../store/snapshot.ts';
import type { Fates } from '../argocd/fate.ts';
import { bearsKeyOf, type Operator } from './operators.ts';
import type { Trace } from './traces.ts';

export interface Survey {
  /** It has every kind, the cluster's policies, and the shipped ones as if they were installed in Audit. */
  readonly snapshot: Snapshot;
  readonly fates: Fates;
  /** The only one that was read. */
  readonly namespace?: string;
  readonly operators: readonly Operator[];
  /** The names of the cluster's policies. */
  readonly installed: ReadonlySet<string>;
  /** The file in policies/, without its extension, of each shipped policy that the snapshot has. */
  readonly shipped: ReadonlyMap<string, string>;
  traceOf(entry: Entry): Trace;
  /** What the policies make of the object, the winner first. */
  verdictsOn(entry: Entry): readonly Verdict[];
}

/** The parent's API group says most: an operator's keys get copied, and one operator installs another's resources. */
export function operatorOf(survey: Survey, child: Entry, parent: Entry | undefined): Operator | undefined {
  const { operators } = survey;
  const serving = (entry: Entry | undefined): Operator | undefined =>
    entry && operators.find(({ recognize }) => recognize.groups.includes(entry.kind.group));
  const { annotations } = survey.traceOf(child);
  const marking = operators.find(
    (operator) =>
      bearsKeyOf(operator, child, annotations) &&
      !(parent && parent.kind !== child.kind && bearsKeyOf(operator, parent, survey.traceOf(parent).annotations)),
  );
  return serving(parent) ?? marking ?? (parent ? undefined : serving(child));
}
