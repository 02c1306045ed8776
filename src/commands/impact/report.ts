/** Turns the effects of a deletion into what `impact` prints: a tree with data first, and one row for each object. */
import { ANY_OBJECT, labelOfKey, mayGo, type Effect, type Outcome } from '../../deletion/effects.ts';
import { holdsData, kindOfEffect } from '../../deletion/data.ts';
import { groupBy } from '../../model/group-by.ts';
import { HOOK } from '../../model/keys.ts';
import { splitKindId } from '../../model/kind.ts';
import { counted, listed } from '../../model/text.ts';
import type { ObjectReference } from '../../evaluator/changes.ts';
import { acceptanceOf } from './accepted.ts';

/** One item of `-o json`. */
export interface ImpactRow {
  readonly object: ObjectReference;
  readonly outcome: Outcome;
  readonly data: boolean;
  readonly reason: string;
  readonly remedy?: string;
  /** The object through which the deletion reaches this one. */
  readonly via?: ObjectReference;
  readonly notes?: readonly string[];
  readonly needsConfirmation?: boolean;
  readonly recreated?: boolean;
  readonly waitsForSync?: boolean;
  readonly alreadyPending?: boolean;
  /** Its deletion is meant, so it fails no check. */
  readonly accepted?: boolean;
  /** Its manifest has Kinship's ignored hook, so a sync never applies it. */
  readonly notApplied?: boolean;
  /** The context of `--argocd-context`, if the object is in that cluster. */
  readonly context?: string;
}

export interface ImpactNode {
  readonly row: ImpactRow;
  readonly label: string;
  readonly parent?: ImpactNode;
  readonly depth: number;
  /** Lower is worse: deleted data comes first. */
  readonly rank: number;
}

export interface ImpactReport {
  /** The whole answer in a sentence or two. */
  readonly summary: string;
  /** The tree in the order of printing. The named object is at its top; a change in a clone has several tops. */
  readonly nodes: readonly ImpactNode[];
  /** The worst first. The named object is among them only if it goes. */
  readonly rows: readonly ImpactRow[];
  /** Warnings about the question. */
  readonly notes: readonly string[];
}

function referenceOf(effect: Effect): ObjectReference {
  const { apiVersion, kind } = kindOfEffect(effect);
  return { apiVersion, kind, namespace: effect.key.namespace, name: effect.key.name };
}

function rowOf(effect: Effect, accepted: ReadonlySet<Effect>): ImpactRow {
  const { outcome, reason, remedy, notes, needsConfirmation, recreated, notApplied } = effect.consequence;
  const { waitsForSync, alreadyPending } = effect.consequence;
  return {
    object: referenceOf(effect),
    outcome,
    data: holdsData(effect),
    reason,
    remedy,
    via: effect.cause && referenceOf(effect.cause),
    notes,
    needsConfirmation,
    recreated: recreated || undefined,
    waitsForSync,
    alreadyPending,
    accepted: accepted.has(effect) || undefined,
    notApplied,
    context: effect.cluster.contents.context,
  };
}

/** @param alike Effects that share a line with the first. */
function labelOf({ key, cluster }: Effect, alike: readonly Effect[]): string {
  const kinds = alike.map((one) => splitKindId(one.key.kindId).kind.replace(ANY_OBJECT, 'object')).sort();
  const any = `Any ${listed(new Set(kinds), 'or')}${key.namespace ? ` in ${key.namespace}` : ''}`;
  const { context } = cluster.contents;
  return (key.name === ANY_OBJECT ? any : labelOfKey(key)) + (context ? ` (${context})` : '');
}

/** The kinds that were not read for the same reason share a line, so that dozens of them do not bury the answer. */
function linesOf(effects: readonly Effect[]): Effect[][] {
  const sameLine = (effect: Effect): unknown =>
    effect.key.name === ANY_OBJECT
      ? `${effect.key.namespace} ${holdsData(effect)} ${effect.consequence.reason}`
      : effect;
  return [...groupBy(effects, ({ cause }) => cause).values()].flatMap((siblings) => [
    ...groupBy(siblings, sameLine).values(),
  ]);
}

function rankOf({ outcome, data, notApplied }: ImpactRow): number {
  if (notApplied && outcome === 'Kept') return 1;
  return { Deleted: [2, 0], Unknown: [3, 1], Kept: [5, 4] }[outcome][Number(data)] ?? 0;
}

/** What goes and what may go. While anything is unknown, it never says that nothing goes, or that no data does. */
function lossesOf(action: string, deleted: readonly ImpactRow[], unknown: readonly ImpactRow[]): string[] {
  const count = (rows: readonly ImpactRow[], noun: string): string => {
    const data = rows.filter((row) => row.data).length;
    if (data > 0) return `${counted(rows.length, noun)}, ${data.toLocaleString('en')} with data`;
    return counted(rows.length, noun) + (unknown.length > 0 ? '' : ', none with data');
  };
  const doubtful = unknown.filter(({ object }) => object.name !== ANY_OBJECT);
  const [first = 'deletes nothing', ...rest] = [
    deleted.length > 0 && `deletes ${count(deleted, 'object')}`,
    doubtful.length > 0 && `may delete ${count(doubtful, deleted.length > 0 ? 'other' : 'object')}`,
    unknown.length > doubtful.length &&
      `may ${deleted.length + doubtful.length > 0 ? 'also ' : ''}delete objects that could not be read`,
  ].filter((clause) => clause !== false);
  return [`${action} ${first}.`, ...rest.map((clause) => `It ${clause}.`)];
}

function summaryOf(action: string, rows: readonly ImpactRow[]): string {
  const of = (outcome: Outcome): ImpactRow[] => rows.filter((row) => row.outcome === outcome);
  const kept = of('Kept').filter(({ notApplied }) => !notApplied).length;
  const ignored = rows.filter(({ notApplied }) => notApplied).length;
  const accepted = rows.filter((row) => row.accepted).length;
  const waiting = rows.filter((row) => row.waitsForSync).length;
  const pending = rows.filter((row) => row.alreadyPending).length;
  return [
    ...lossesOf(action, of('Deleted'), of('Unknown')),
    ...(waiting > 0 ? [`${counted(waiting, 'deletion waits', 'deletions wait')} for a manual sync.`] : []),
    ...(pending > 0 ? [`${counted(pending, 'object was', 'objects were')} already waiting to be pruned.`] : []),
    ...(accepted > 0 ? [`${counted(accepted, 'deletion is', 'deletions are')} accepted.`] : []),
    ...(ignored > 0 ? [`It never applies ${counted(ignored, 'manifest')} with Kinship's annotation ${HOOK}.`] : []),
    ...(kept > 0 ? [`${counted(kept, 'related object stays', 'related objects stay')}.`] : []),
  ].join(' ');
}

/**
 * @param effects The first is that on the named object.
 * @param accept The arguments of `--accept`.
 */
export function impactReport(
  effects: readonly Effect[],
  verb: 'Deleting' | 'Syncing',
  accept?: readonly string[],
): ImpactReport {
  return reportOn(effects, [verb, ...effects.slice(0, 1).map((named) => labelOf(named, [named]))].join(' '), accept);
}

/** @param action The subject of the summary, such as "Merging into main". */
export function reportOn(effects: readonly Effect[], action: string, accept?: readonly string[]): ImpactReport {
  const { accepted, notes } = acceptanceOf(effects, accept);
  const items = linesOf(effects).flatMap((alike) =>
    alike.slice(0, 1).map((effect) => {
      const row = rowOf(effect, accepted);
      return { effect, alike, row, label: labelOf(effect, alike), rank: rankOf(row) };
    }),
  );
  const byLabel = new Intl.Collator('en', { numeric: true });
  const worstFirst = [...items].sort((a, b) => a.rank - b.rank || byLabel.compare(a.label, b.label));
  // A branch takes the place of the worst object in it.
  const places = new Map<Effect, number>();
  worstFirst.forEach(({ effect }, place) => {
    for (let step: Effect | undefined = effect; step && !places.has(step); step = step.cause) places.set(step, place);
  });
  const lastFirst = [...items].sort((a, b) => (places.get(b.effect) ?? 0) - (places.get(a.effect) ?? 0));
  const below = groupBy(lastFirst, ({ effect }) => effect.cause);

  const nodes: ImpactNode[] = [];
  const stack = (below.get(undefined) ?? []).map((item) => ({ item, parent: undefined as ImpactNode | undefined }));
  for (let next; (next = stack.pop());) {
    const { effect, row, label, rank } = next.item;
    const node = { row, label, rank, parent: next.parent, depth: (next.parent?.depth ?? -1) + 1 };
    nodes.push(node);
    for (const item of below.get(effect) ?? []) stack.push({ item, parent: node });
  }
  const rows = worstFirst.flatMap(({ alike }) =>
    alike.filter((effect) => effect.cause ?? mayGo(effect)).map((effect) => rowOf(effect, accepted)),
  );
  return { summary: summaryOf(action, rows), nodes, rows, notes };
}

/** The worst nodes that fit the budget, with the nodes above them, in the order of printing. */
export function worstNodes(
  nodes: readonly ImpactNode[],
  budget: number,
  costOf: (node: ImpactNode) => number,
): ImpactNode[] {
  const chosen = new Set<ImpactNode>();
  let left = budget;
  for (const node of [...nodes].sort((a, b) => Number(a !== nodes[0]) - Number(b !== nodes[0]) || a.rank - b.rank)) {
    const path: ImpactNode[] = [];
    for (let step: ImpactNode | undefined = node; step && !chosen.has(step); step = step.parent) path.push(step);
    left -= path.reduce((sum, step) => sum + costOf(step), 0);
    if (left < 0) break;
    for (const step of path) chosen.add(step);
  }
  return nodes.filter((node) => chosen.has(node));
}

/**
 * What is unknown fails at either level, because an object that was not read may hold data or own some. So does a
 * manifest that is never applied, because nothing else would tell its author. An accepted deletion passes.
 */
export function failsOn(level: 'data' | 'any', rows: readonly ImpactRow[]): boolean {
  return rows.some(
    ({ outcome, data, notApplied, accepted }) =>
      notApplied || (!accepted && (outcome === 'Unknown' || (outcome === 'Deleted' && (data || level === 'any')))),
  );
}
