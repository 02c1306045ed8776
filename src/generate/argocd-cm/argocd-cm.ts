/** The entries of argocd-cm that make Argo CD read what Kinship writes about health. */
import { BUILTIN_KINDS } from '../../model/builtin-kinds.ts';
import { Catalog } from '../../model/catalog.ts';
import { UsageError } from '../../model/errors.ts';
import { kindId, POLICY, splitKindId } from '../../model/kind.ts';
import type { Dictionary, KubeObject } from '../../model/object.ts';
import { parseKindName, resolveKinds } from '../../policy/kinds.ts';
import type { ObjectSet, Policy, Rule } from '../../policy/policy.ts';
import { builtinCheck, POLICY_CHECK } from './builtin.ts';
import { luaMembership } from './lua.ts';
import { podCheck } from './pod.ts';
import { rollUpCheck } from './roll-up.ts';
import { SETTINGS_NAME } from '../../model/keys.ts';

export interface ArgoCdCmOptions {
  /** Argo CD's namespace. Default: none is named. */
  readonly namespace?: string;
  /** Needed only for `*.group`, `categories` and a custom kind without its group. See `needsCatalog`. */
  readonly catalog?: Catalog;
  /** Lua checks for a parent's own health, by `Kind.group`. A built-in kind defaults to Argo CD's check. */
  readonly ownChecks?: ReadonlyMap<string, string>;
}

export interface ArgoCdCm {
  readonly configMap: KubeObject & { readonly data: Dictionary };
  /** What the user should know before merging the ConfigMap. */
  readonly notes: readonly string[];
  /** Where the checks do less than a policy says. */
  readonly warnings: readonly string[];
}

/** Splits a set's kinds into those that it names in full and those that only a cluster can resolve. */
function splitKinds({ spec }: ObjectSet): { named: string[]; open: string[]; categories: string[] } {
  const named: string[] = [];
  const open: string[] = [];
  for (const text of spec.kinds ?? []) {
    const { kind, group } = parseKindName(text);
    const id = group === undefined ? resolveKinds({ kinds: [text] }, BUILTIN_KINDS).kinds[0]?.id : kindId(kind, group);
    if (kind === '*' || id === undefined) open.push(text);
    else named.push(id);
  }
  return { named, open, categories: spec.categories ?? [] };
}

const rollsUp = (rule: Rule): boolean => rule.rollUp !== undefined;
const isLongRunning = (rule: Rule): boolean => rule.spec.health?.longRunning === true;

export function needsCatalog({ mode, parent, rules }: Policy): boolean {
  if (mode === 'Audit' || !parent || !rules.some(rollsUp)) return false;
  const { open, categories } = splitKinds(parent);
  return open.length + categories.length > 0;
}

function parentKinds(name: string, parent: ObjectSet, catalog: Catalog | undefined, warnings: string[]): string[] {
  const { named, open, categories } = splitKinds(parent);
  const { kinds, missing, unknown } = resolveKinds({ kinds: open, categories }, catalog ?? new Catalog([]));
  if (unknown) warnings.push(`${name}: ${unknown.message}.`);
  if (missing.length > 0) {
    warnings.push(`${name}: no check for ${missing.join(', ')}, as no such kind is known. Name each as Kind.group.`);
  }
  if (kinds.length > 0 && (categories.length > 0 || open.some((text) => text.startsWith('*')))) {
    warnings.push(`${name}: only the parent kinds that the cluster serves today have a check.`);
  }
  return [...named, ...kinds.map(({ id }) => id)];
}

type Parents = Map<string, { awaited: string[]; possible: string[] }>;

function parentsOf(policies: readonly Policy[], catalog: Catalog | undefined, warnings: string[]): Parents {
  const parents: Parents = new Map();
  for (const { name, parent, rules } of policies) {
    if (!parent || !rules.some(rollsUp)) continue;
    const { condition, unsupported } = luaMembership(parent);
    const gated = rules.filter(rollsUp).every((rule) => rule.requires ?? rule.unless);
    const unknown = [...unsupported.map((field) => `parent.${field}`), ...(gated ? ['requires and unless'] : [])];
    if (unknown.length > 0) {
      warnings.push(
        `${name}: Lua cannot evaluate ${unknown.join(' or ')}, so a parent without a verdict counts as Healthy, ` +
          'and a sync wave may start before the first one is written. With parent.selector alone, it would wait.',
      );
    }
    for (const kind of parentKinds(name, parent, catalog, warnings)) {
      const conditions = parents.get(kind) ?? { awaited: [], possible: [] };
      conditions[unknown.length > 0 ? 'possible' : 'awaited'].push(condition);
      parents.set(kind, conditions);
    }
  }
  return parents;
}

function recognizedPods(rules: readonly Rule[], warnings: string[]): string[] {
  return rules
    .filter((rule) => rule.spec.health?.recognizeBy === 'Labels')
    .map((rule) => {
      const { condition, unsupported } = luaMembership(rule.children);
      const unknown = [
        ...unsupported.map((field) => `children.${field}`),
        ...(['requires', 'unless'] as const).filter((field) => rule[field]),
      ];
      if (unknown.length > 0) {
        warnings.push(
          `${rule.policy}: Lua cannot evaluate ${unknown.join(' or ')}, so every Pod with the labels of rule ${rule.name} counts as long-running.`,
        );
      }
      return condition;
    });
}

function customizationKey(setting: 'health' | 'useOpenLibs', id: string): string {
  const { kind, group } = splitKindId(id);
  return `resource.customizations.${setting}.${group ? `${group}_${kind}` : kind}`;
}

function notesFor(kinds: readonly string[], alwaysHealthy: readonly string[], rolledUp: boolean): string[] {
  return [
    "Merge these keys into Argo CD's argocd-cm, for example with `kubectl patch configmap argocd-cm --patch-file`. Do not apply this over it.",
    `The checks apply to every cluster that this Argo CD manages, and each replaces any bundled or built-in check for its kind: ${kinds.join(', ')}.`,
    ...(rolledUp
      ? [
          'While Kinship is down, and in a cluster without it, verdicts do not change: a selected parent that is new or changed is Progressing, and its sync wave waits. Use parent.selector to let teams opt in.',
        ]
      : []),
    ...(alwaysHealthy.length > 0
      ? [
          `An object of ${alwaysHealthy.join(', ')} that no policy selects is Healthy. To keep a check that Argo CD has for the kind, pass it with --own-check.`,
        ]
      : []),
    ...(kinds.includes('Pod')
      ? ['While Kinship is down, a new Pod that needs its annotation stays Progressing. Other Pods are not affected.']
      : []),
  ];
}

export function generateArgoCdCm(policies: readonly Policy[], options: ArgoCdCmOptions = {}): ArgoCdCm {
  const { namespace, catalog, ownChecks = new Map<string, string>() } = options;
  const warnings = policies
    .filter(({ mode, rules }) => mode === 'Audit' && rules.some((rule) => rollsUp(rule) || isLongRunning(rule)))
    .map(({ name }) => `${name}: left out, as Audit changes no health. Generate again when it is Enforce.`);
  const enforced = policies.filter(({ mode }) => mode === 'Enforce');
  const longRunning = enforced.flatMap(({ rules }) => rules.filter(isLongRunning));
  const parents = parentsOf(enforced, catalog, warnings);
  for (const kind of ownChecks.keys()) {
    if (!parents.has(kind)) throw new UsageError(`--own-check ${kind}: no Enforce policy rolls health up to that kind`);
  }

  const checks = new Map([[POLICY.id, POLICY_CHECK]]);
  if (longRunning.length > 0 || parents.has('Pod')) checks.set('Pod', podCheck(recognizedPods(longRunning, warnings)));
  const alwaysHealthy: string[] = [];
  for (const [kind, conditions] of parents) {
    const own = ownChecks.get(kind) ?? checks.get(kind) ?? builtinCheck(kind);
    if (own === undefined && !conditions.awaited.includes('true')) alwaysHealthy.push(kind);
    checks.set(kind, rollUpCheck({ ...conditions, own }));
  }

  const data: Record<string, string> = {};
  const kinds = [...checks.keys()].sort();
  for (const kind of kinds) {
    data[customizationKey('health', kind)] = `-- Generated by \`kinship generate argocd-cm\`.\n${checks.get(kind)}`;
    // Argo CD runs its bundled checks with the standard library, so one that is kept may need it.
    if (kind === 'Pod' || ownChecks.has(kind)) data[customizationKey('useOpenLibs', kind)] = 'true';
  }
  const metadata = { name: SETTINGS_NAME, ...(namespace && { namespace }) };
  const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data };
  return { configMap, notes: notesFor(kinds, alwaysHealthy, parents.size > 0), warnings };
}
