/** Users' CEL: checked and bounded when compiled, metered when run, with `matches` on RE2. */
import { Environment, type ParseResult } from '@marcbachmann/cel-js';
import type { RE2JS } from 're2js';
import { messageOf } from '../../model/errors.ts';
import { isRecord, type FieldPath } from '../../model/object.ts';
import { estimatedCost, literalPatterns, loopNesting, metered, pathsRead } from './syntax.ts';
import { LIMITS } from '../limits.ts';
import { compilePattern } from '../pattern.ts';

export interface Expression {
  readonly source: string;
  readonly reads: readonly FieldPath[];
  /** Throws what the expression throws. */
  evaluate(object: object): unknown;
}

const CHARACTERS_A_UNIT = 64;
const TOO_COSTLY = `costs more than the limit of ${LIMITS.expressionCost}`;
const patterns = new Map<string, RE2JS>();
/** Evaluation is synchronous, so one budget serves all expressions. */
let budget = 0;

function spend(units: number): void {
  budget -= units;
  if (budget < 0) throw new Error(TOO_COSTLY);
}

function charge(value: unknown): unknown {
  if (typeof value === 'string' || value instanceof Uint8Array) spend(value.length / CHARACTERS_A_UNIT);
  else if (typeof value === 'object' && value !== null) {
    const items: unknown[] = Object.values(value);
    spend(items.length);
    items.forEach(charge);
  }
  return value;
}

function chargeTurns(list: unknown, nodes: bigint): unknown {
  if (typeof list === 'object' && list !== null) spend(Object.keys(list).length * Number(nodes));
  return list;
}

function boundedMatches(text: string, source: string): boolean {
  let pattern = patterns.get(source);
  if (!pattern) {
    if (patterns.size >= 256) patterns.clear();
    patterns.set(source, (pattern = compilePattern(source)));
  }
  spend((text.length * pattern.programSize()) / CHARACTERS_A_UNIT);
  return pattern.test(text);
}

function boundedJoin(list: string[], separator: string): string {
  spend((list.length * separator.length) / CHARACTERS_A_UNIT);
  return list.join(separator);
}

let environments: { asWritten: Environment; asRun: Environment } | undefined;

function createEnvironments(): NonNullable<typeof environments> {
  const create = (maxAstNodes: number, maxDepth: number): Environment =>
    new Environment({
      enableOptionalTypes: true,
      homogeneousAggregateLiterals: false,
      limits: { maxAstNodes, maxDepth },
    }).registerVariable('object', 'dyn');
  return {
    asWritten: create(LIMITS.expressionNodes, 100),
    asRun: create(4 * LIMITS.expressionNodes, 2000)
      .registerFunction('charge(dyn): dyn', charge)
      .registerFunction('chargeTurns(dyn, int): dyn', chargeTurns)
      .registerFunction('boundedMatches(string, string): bool', boundedMatches)
      .registerFunction('boundedJoin(list, string): string', boundedJoin),
  };
}

/** The library would read every JSON number as a double, and then refuse `replicas + 1`. */
function withIntegers(value: unknown): unknown {
  if (typeof value === 'number') return Number.isInteger(value) ? BigInt(value) : value;
  if (Array.isArray(value)) return value.map(withIntegers);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withIntegers(item)]));
}

/** Without the excerpt of the source that the library appends on further lines. */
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

/** Throws an Error whose message continues the name of the field. */
export function compileExpression(source: string, result: keyof typeof RESULTS): Expression {
  environments ??= createEnvironments();
  const [types, wanted] = RESULTS[result];
  const { ast } = parseChecked(environments.asWritten, source, types, wanted);
  const run = environments.asRun.parse(metered(ast));
  return {
    source,
    reads: pathsRead(ast),
    evaluate(object) {
      budget = LIMITS.expressionCost;
      try {
        const value: unknown = run({ object: withIntegers(object) });
        // `||` and `exists` swallow errors, that of the budget too.
        spend(0);
        if (result === 'condition' && typeof value !== 'boolean') throw new Error(`must give ${wanted}`);
        return value;
      } catch (error) {
        throw new Error(summaryOf(error), { cause: error });
      }
    },
  };
}
