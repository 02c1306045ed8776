/** Compiles and runs users' CEL, with limits on its size and on the work of each evaluation. `matches` uses RE2. */
import { Environment, type ParseResult } from '@marcbachmann/cel-js';
import { LRUCache } from 'lru-cache';
import type { RE2JS } from 're2js';
import { messageOf } from '../../model/errors.ts';
import { isRecord, type FieldPath } from '../../model/object.ts';
import { estimatedCost, literalPatterns, loopNesting, metered, pathsRead } from './syntax.ts';
import { LIMITS } from '../limits.ts';
import { compilePattern } from '../pattern.ts';

export interface Expression {
  readonly source: string;
  readonly reads: readonly FieldPath[];
  /** Throws if the expression fails or exceeds its budget. */
  evaluate(object: object): unknown;
}

/** An expression on several variables. */
export interface Formula {
  readonly source: string;
  readsOf(variable: string): readonly FieldPath[];
  /** Throws if the expression fails or exceeds its budget. */
  evaluate(values: Readonly<Record<string, unknown>>): unknown;
}

const CHARACTERS_PER_UNIT = 64;
const TOO_COSTLY = `costs more than the limit of ${LIMITS.expressionCost}`;
const patterns = new LRUCache<string, RE2JS>({ max: 256, memoMethod: (source) => compilePattern(source) });
/** Evaluation is synchronous, so one budget serves all expressions. */
let budget = 0;

function spend(units: number): void {
  budget -= units;
  if (budget < 0) throw new Error(TOO_COSTLY);
}

function charge(value: unknown): unknown {
  if (typeof value === 'string' || value instanceof Uint8Array) spend(value.length / CHARACTERS_PER_UNIT);
  else if (typeof value === 'object' && value !== null) {
    const items: unknown[] = Object.values(value);
    spend(items.length);
    items.forEach(charge);
  }
  return value;
}

function chargeLoop(list: unknown, nodes: bigint): unknown {
  if (typeof list === 'object' && list !== null) spend(Object.keys(list).length * Number(nodes));
  return list;
}

function boundedMatches(text: string, source: string): boolean {
  const pattern = patterns.memo(source);
  spend((text.length * pattern.programSize()) / CHARACTERS_PER_UNIT);
  return pattern.test(text);
}

function boundedJoin(list: string[], separator: string): string {
  spend((list.length * separator.length) / CHARACTERS_PER_UNIT);
  return list.join(separator);
}

/** The environments for an expression as written and as metered. */
type Environments = readonly [asWritten: Environment, asMetered: Environment];

/** By the names of the variables. They are created on first use, to start faster. */
const environments = new Map<string, Environments>();

function environmentsFor(variables: readonly string[]): Environments {
  const create = (maxAstNodes: number, maxDepth: number): Environment => {
    const options = {
      enableOptionalTypes: true,
      homogeneousAggregateLiterals: false,
      limits: { maxAstNodes, maxDepth },
    };
    return variables.reduce((environment, name) => environment.registerVariable(name, 'dyn'), new Environment(options));
  };
  const pair = environments.get(variables.join()) ?? [
    create(LIMITS.expressionNodes, 100),
    create(4 * LIMITS.expressionNodes, 2000)
      .registerFunction('charge(dyn): dyn', charge)
      .registerFunction('chargeLoop(dyn, int): dyn', chargeLoop)
      .registerFunction('boundedMatches(string, string): bool', boundedMatches)
      .registerFunction('boundedJoin(list, string): string', boundedJoin),
  ];
  environments.set(variables.join(), pair);
  return pair;
}

/** The library would read every JSON number as a double, and then refuse `replicas + 1`. */
function withIntegers(value: unknown): unknown {
  if (typeof value === 'number') return Number.isInteger(value) ? BigInt(value) : value;
  if (Array.isArray(value)) return value.map(withIntegers);
  if (!isRecord(value)) return value;
  // Most mappings have no number, and need no copy.
  let copy: Record<string, unknown> | undefined;
  for (const key of Object.keys(value)) {
    const item = withIntegers(value[key]);
    if (item !== value[key]) (copy ??= { ...value })[key] = item;
  }
  return copy ?? value;
}

/** Returns the error's first line, without the excerpt of the source that the library appends. */
function summaryOf(error: unknown): string {
  return messageOf(error).replace(/\n[^]*/, '');
}

function parseChecked(environment: Environment, source: string, types: RegExp, wanted: string): ParseResult {
  let parsed: ParseResult;
  try {
    parsed = environment.parse(source);
  } catch (error) {
    throw new Error(`is not valid CEL: ${summaryOf(error)}`, { cause: error });
  }
  if (loopNesting(parsed.ast) > LIMITS.expressionNesting)
    throw new Error(`nests more than ${LIMITS.expressionNesting} loops`);
  if (estimatedCost(parsed.ast) > LIMITS.expressionCost) throw new Error(TOO_COSTLY);
  literalPatterns(parsed.ast).forEach(compilePattern);
  const { valid, type = 'dyn', error } = environment.check(source);
  if (!valid) throw new Error(`is not valid CEL: ${summaryOf(error)}`);
  if (type !== 'dyn' && !types.test(type)) throw new Error(`must give ${wanted}, not ${type}`);
  return parsed;
}

const RESULTS = {
  condition: [/^bool$/, 'true or false'],
  reference: [/^(string|map)/, 'a name or a map'],
  references: [/^(string|map|list)/, 'a name, a map or a list of either'],
} as const;

/** Throws an Error whose message is written to follow the name of the field. */
export function compileFormula(source: string, result: keyof typeof RESULTS, variables: readonly string[]): Formula {
  const [asWritten, asMetered] = environmentsFor(variables);
  const [types, wanted] = RESULTS[result];
  const { ast } = parseChecked(asWritten, source, types, wanted);
  const run = asMetered.parse(metered(ast));
  return {
    source,
    readsOf: (variable) => pathsRead(ast, variable),
    evaluate(values) {
      budget = LIMITS.expressionCost;
      try {
        const value: unknown = run(withIntegers(values) as Record<string, unknown>);
        // `||` and `exists` can swallow the error of an exceeded budget, so the budget is checked again.
        spend(0);
        if (result === 'condition' && typeof value !== 'boolean') throw new Error(`must give ${wanted}`);
        return value;
      } catch (error) {
        throw new Error(summaryOf(error), { cause: error });
      }
    },
  };
}

/** Compiles an expression on the one variable `object`. It throws as `compileFormula` does. */
export function compileExpression(source: string, result: keyof typeof RESULTS): Expression {
  const formula = compileFormula(source, result, ['object']);
  return { source, reads: formula.readsOf('object'), evaluate: (object) => formula.evaluate({ object }) };
}
