/** A policy that has been checked and compiled. */
import type { RE2JS } from 're2js';
import type { FieldPath } from '../model/object.ts';
import type { Expression } from './cel/cel.ts';
import type { MatcherSpec } from './schema/matchers.ts';
import type { ObjectSetSpec } from './schema/sets.ts';
import type { LinkType, PolicyDocument, PolicySpec, RuleSpec } from './schema/schema.ts';
import type { Requirement } from './selector.ts';
import type { Template } from './template.ts';

export interface ObjectSet {
  readonly spec: ObjectSetSpec;
  readonly selector: readonly Requirement[];
  readonly namespaceSelector: readonly Requirement[];
  readonly where?: Expression;
  /** Every field that the policy reads on these objects, beyond names, labels and owners. */
  readonly reads: readonly FieldPath[];
}

export type Matcher =
  | ({ readonly type: 'label' | 'annotation' } & NonNullable<MatcherSpec['label']>)
  | { readonly type: 'name'; readonly templates: readonly Template[] }
  | { readonly type: 'claimRef'; readonly path: FieldPath }
  | { readonly type: 'parentField'; readonly field: FieldPath | Expression }
  | { readonly type: 'event'; readonly reason?: string; readonly pattern: RE2JS }
  | { readonly type: 'trackingId' }
  | { readonly type: 'owner' }
  | { readonly type: 'expression'; readonly expression: Expression };

export type MatcherOf<T extends Matcher['type']> = Matcher & { readonly type: T };

export interface RollUp {
  readonly minChildren: number;
  readonly healthy?: Expression;
  readonly degraded?: Expression;
}

export interface Rule {
  readonly name: string;
  readonly policy: string;
  readonly spec: RuleSpec;
  readonly link: LinkType;
  readonly deletes: boolean;
  readonly children: ObjectSet;
  readonly requires?: ObjectSet;
  readonly unless?: ObjectSet;
  readonly matchers: readonly Matcher[];
  readonly rollUp?: RollUp;
}

export interface Policy {
  readonly name: string;
  readonly mode: PolicySpec['mode'];
  readonly document: PolicyDocument;
  readonly parent?: ObjectSet;
  readonly rules: readonly Rule[];
}

export interface Problem {
  readonly path: readonly (string | number)[];
  /** The message is shown after the name of the field, as in "is not valid CEL: …". */
  readonly message: string;
}

export function describeProblem({ path, message }: Problem): string {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`));
  const place = steps.join('').slice(1);
  return place ? `${place}: ${message}` : message;
}

export function setsOf({ parent, rules }: Policy): ObjectSet[] {
  const sets = [parent, ...rules.flatMap((rule) => [rule.children, rule.requires, rule.unless])];
  return sets.filter((set) => set !== undefined);
}

/** What a rule may write, for the generated roles and the check of permissions. Each level includes the levels before it. */
export type Access = 'read' | 'annotate' | 'own';

/** Every type of link needs `own`, because each can fall back to the anchor, which is an ownerReference. */
export function accessToChild({ link, spec: { health } }: Rule, kindId: string | undefined): Access {
  if (link !== 'None') return 'own';
  const annotatesPod = health?.longRunning && health.recognizeBy !== 'Labels' && kindId === 'Pod';
  return annotatesPod || health?.ignore ? 'annotate' : 'read';
}
