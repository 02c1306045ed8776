/** Notices links that go without Kinship's doing. Only one that then has to be made again counts against its policy. */
import type { Decision } from '../link/decide.ts';
import { hasAnnotations, isEmpty } from '../link/marks.ts';
import { keyOf, type Entry, type Held, type Marks } from '../model/entry.ts';
import { MANAGER } from '../model/keys.ts';
import type { KubeObject } from '../model/object.ts';
import { isLinked } from '../model/reason.ts';
import type { Change, Store } from '../store/store.ts';

export interface Undoing {
  readonly policy: string;
  readonly parentUid: string | undefined;
  readonly recreated: boolean;
  /** Nothing went but the parent's reference, as when the garbage collector removes it. */
  readonly referenceOnly?: boolean;
  readonly at: number;
  /** The field manager that wrote the object last. */
  by?: string;
}

/** Most deleted children never come back. */
const CAPACITY = 10_000;
const LIFETIME_MS = 3_600_000;

function lostSomething(before: Held, after: (Marks & Pick<Held, 'hasReceipt'>) | undefined): boolean {
  if (!after || (before.anchor && !after.anchor) || (before.hasReceipt && !after.hasReceipt)) return true;
  return (
    after.references.length < before.references.length ||
    Object.keys(before.annotations).some((key) => !(key in after.annotations))
  );
}

function lostOnlyReferences(before: Held, after: Held | undefined): boolean {
  const rest = { ...before, references: [] };
  return isEmpty(rest) || !lostSomething(rest, after);
}

function lastWriter(object: KubeObject | undefined): string | undefined {
  const others = object?.metadata.managedFields?.filter(
    ({ manager, subresource }) => !subresource && !manager?.startsWith(MANAGER),
  );
  return others?.sort((a, b) => (a.time ?? '').localeCompare(b.time ?? '')).at(-1)?.manager;
}

export function describeUndoing({ recreated, by }: Undoing, { verdicts: [verdict] }: Decision): string {
  const what = `${recreated ? 'it was deleted and re-created' : 'its link was stripped'}${by ? ` (last written by ${by.slice(0, 64)})` : ''}`;
  const other = verdict?.link === 'Owner' ? 'link: Tracking' : "the operator's setting for annotations to ignore";
  return `${what}. Try ${other}${recreated ? ', or recreated: Expected if that is routine' : ''}. Any change of the policy starts afresh`;
}

export class Undoings {
  private readonly byKey = new Map<string, Undoing>();
  private readonly relinquished = new WeakSet<Entry>();

  constructor(private readonly store: Store) {}

  /** To be called before a write. What it takes away is no undoing, whatever answer the write gets, or none. */
  expect({ child, marks }: Decision): void {
    this.forget(child);
    if (child.held && lostSomething(child.held, { ...marks, hasReceipt: hasAnnotations(marks) }))
      this.relinquished.add(child);
  }

  note({ previous, next, object }: Change): void {
    if (previous) this.compare(previous, next);
    const undoing = next && this.byKey.size > 0 ? this.byKey.get(keyOf(next)) : undefined;
    if (undoing) undoing.by ??= lastWriter(object);
  }

  add(child: Entry, undoing: Undoing): void {
    if (this.byKey.size >= CAPACITY)
      for (const key of [...this.byKey.keys()].slice(0, CAPACITY / 2)) this.byKey.delete(key);
    this.byKey.set(keyOf(child), undoing);
  }

  forget(child: Entry): void {
    if (this.byKey.size > 0) this.byKey.delete(keyOf(child));
  }

  /** The undoing that the decision's write would mend, if it is one that counts. */
  mendedBy({ child, verdicts: [verdict], policy, patch, marks }: Decision): Undoing | undefined {
    const undoing = patch && this.byKey.size > 0 ? this.byKey.get(keyOf(child)) : undefined;
    if (!undoing || !verdict || undoing.policy !== policy || performance.now() - undoing.at > LIFETIME_MS)
      return undefined;
    if (undoing.recreated && verdict.rule.spec.recreated === 'Expected') return undefined;
    if (verdict.reason === 'Protected' || verdict.reason === 'AlreadyOwned')
      return undoing.referenceOnly || isEmpty(marks) ? undefined : undoing;
    return isLinked(verdict.reason) && (verdict.link === 'None' || verdict.parent?.uid === undoing.parentUid)
      ? undoing
      : undefined;
  }

  private compare(previous: Entry, next: Entry | undefined): void {
    const { held } = previous;
    const recreated = next?.uid !== previous.uid;
    if (held?.policy === undefined) return;
    if (!recreated && (this.relinquished.has(previous) || !lostSomething(held, next?.held))) return;
    const parent = held.parent && this.store.get(held.parent.kindId, held.parent.namespace, held.parent.name);
    this.add(previous, {
      policy: held.policy,
      parentUid: held.references[0]?.uid ?? parent?.uid,
      recreated,
      referenceOnly: !recreated && lostOnlyReferences(held, next?.held),
      at: performance.now(),
    });
  }
}
