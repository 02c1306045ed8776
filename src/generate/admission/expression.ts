/**
 * Translates a user's CEL for the API server. No text is copied: the expression is printed from its syntax tree, using
 * only constructs that mean the same on the server and that its stricter type checker is sure to accept.
 */
import { Environment, type ASTNode } from '@marcbachmann/cel-js';
import type { Expression } from '../../policy/cel/cel.ts';
import { quote } from '../../policy/cel/write.ts';
import { ANNOTATIONS, LABELS } from './object.ts';

type Type = 'bool' | 'string' | 'int' | 'optional' | 'dyn';

/** A translated expression. Its text can be used anywhere without parentheses. */
interface Term {
  readonly text: string;
  readonly type: Type;
}

/** The loop variables in scope, outermost first. */
type Scope = readonly string[];

class Untranslatable extends Error {}

/** The types of the receiver and the arguments, and then of the result. */
const METHODS: readonly (readonly [string, readonly Type[], Type])[] = [
  ['contains', ['string', 'string'], 'bool'],
  ['startsWith', ['string', 'string'], 'bool'],
  ['endsWith', ['string', 'string'], 'bool'],
  ['matches', ['string', 'string'], 'bool'],
  ['lowerAscii', ['string'], 'string'],
  ['upperAscii', ['string'], 'string'],
  ['trim', ['string'], 'string'],
  ['split', ['string', 'string'], 'dyn'],
  ['substring', ['string', 'int'], 'string'],
  ['substring', ['string', 'int', 'int'], 'string'],
  ['size', ['dyn'], 'int'],
  ['hasValue', ['optional'], 'bool'],
  ['value', ['optional'], 'dyn'],
  ['orValue', ['optional', 'dyn'], 'dyn'],
  ['or', ['optional', 'optional'], 'optional'],
];
const LOOPS = new Map<string, Type>([
  ['all', 'bool'],
  ['exists', 'bool'],
  ['exists_one', 'bool'],
  ['filter', 'dyn'],
  ['map', 'dyn'],
]);
const COMPARISONS = ['==', '!=', '<', '<=', '>', '>=', 'in'];
const KEYWORDS = ['in', 'true', 'false', 'null'];
const MAX_DEPTH = 24;
const MAX_LENGTH = 20_000;

function refuse(what: string): never {
  throw new Untranslatable(what);
}

function dynamic(text: string): Term {
  return { text: `dyn(${text})`, type: 'dyn' };
}

/** Returns the term's text in a form that the server's type checker accepts as the wanted type. */
function as(wanted: Type, { text, type }: Term): string {
  if (type === wanted) return text;
  if (wanted === 'optional' || type === 'optional') refuse('this use of an optional value');
  return type === 'dyn' ? text : `dyn(${text})`;
}

function literal(value: unknown): Term {
  if (typeof value === 'string') return { text: quote(value), type: 'string' };
  if (typeof value === 'boolean') return { text: String(value), type: 'bool' };
  if (typeof value === 'bigint' && value >= 0n && value < 2n ** 63n) return { text: String(value), type: 'int' };
  if (typeof value === 'number' && Number.isFinite(value)) return dynamic(value.toExponential());
  return value === null ? dynamic('null') : refuse('bytes, or an unsigned or oversized number');
}

function select(from: Term, operator: '.' | '.?', field: string): Term {
  if (KEYWORDS.includes(field) || !/^[A-Za-z_]\w*$/.test(field)) refuse(`a field named ${field}`);
  const text = `${from.type === 'optional' ? from.text : as('dyn', from)}${operator}${field}`;
  // In the controller these two maps always exist, so they default to empty here too.
  if (text === 'object.metadata.labels') return { text: LABELS, type: 'dyn' };
  if (text === 'object.metadata.annotations') return { text: ANNOTATIONS, type: 'dyn' };
  return { text, type: from.type === 'optional' || operator === '.?' ? 'optional' : 'dyn' };
}

function call(name: string, args: readonly ASTNode[], scope: Scope): Term {
  const [argument] = args;
  if (!argument || args.length > 1) return refuse(`${name}()`);
  if (name === 'size') return { text: `size(${as('dyn', print(argument, scope))})`, type: 'int' };
  if (name === 'has' && argument.op === '.') {
    const from = print(argument.args[0], scope);
    const { text } = select({ text: as('dyn', from), type: 'dyn' }, '.', argument.args[1]);
    return { text: text === LABELS || text === ANNOTATIONS ? 'true' : `has(${text})`, type: 'bool' };
  }
  // The server converts a constant when it compiles, and would refuse the whole policy for a bad one.
  if ((name === 'int' || name === 'string') && (argument.op === '.' || argument.op === '[]'))
    return { text: `${name}(${as('dyn', print(argument, scope))})`, type: name };
  return refuse(`${name}()`);
}

function method(name: string, receiver: ASTNode, args: readonly ASTNode[], scope: Scope): Term {
  const [first, body] = args;
  const loop = LOOPS.get(name);
  if (loop && first?.op === 'id' && body && args.length === 2) {
    const step = as(name === 'map' ? 'dyn' : 'bool', print(body, [...scope, first.args]));
    const text = `${as('dyn', print(receiver, scope))}.${name}(x${scope.length}, ${step})`;
    return loop === 'dyn' ? dynamic(text) : { text, type: loop };
  }
  const [, types, type] =
    METHODS.find((known) => known[0] === name && known[1].length === args.length + 1) ?? refuse(`${name}()`);
  if (name === 'matches' && first?.op !== 'value') refuse('a computed pattern');
  const [self, ...rest] = [receiver, ...args].map((node, i) => {
    const term = print(node, scope);
    return name === 'orValue' && i === 1 && term.type !== 'optional' ? term.text : as(types[i] ?? 'dyn', term);
  });
  const text = `${self}.${name}(${rest.join(', ')})`;
  // The server gives these results a narrower type, and would then refuse a map that has one beside another value.
  return name === 'split' || name === 'orValue' ? dynamic(text) : { text, type };
}

/** Gives the items of a list or the values of a map one type, as the API server requires. */
function uniform(terms: readonly Term[]): string[] {
  const [first] = terms;
  const alike = first && first.type !== 'optional' && terms.every(({ type }) => type === first.type);
  return terms.map((term) => as(alike ? first.type : 'dyn', term));
}

function map(entries: readonly (readonly [ASTNode, ASTNode])[], scope: Scope): Term {
  const keys = entries.map(([key]) =>
    key.op === 'value' && typeof key.args === 'string' ? quote(key.args) : refuse('a map key that is no plain string'),
  );
  if (new Set(keys).size < keys.length) refuse('a map with a repeated key');
  const values = uniform(entries.map(([, value]) => print(value, scope)));
  return dynamic(`{${keys.map((key, i) => `${key}: ${values[i]}`).join(', ')}}`);
}

/** `a && b && c` as one list, so that a long chain does not nest. */
function chain(node: ASTNode, operator: '&&' | '||'): ASTNode[] {
  return node.op === operator ? node.args.flatMap((side) => chain(side, operator)) : [node];
}

function binary(operator: string, left: Term, right: Term): Term {
  if (!COMPARISONS.includes(operator)) return dynamic(`${as('dyn', left)} ${operator} ${as('dyn', right)}`);
  const sure = operator !== 'in' && (left.type === right.type || left.type === 'dyn' || right.type === 'dyn');
  if (left.type === 'optional' || right.type === 'optional') refuse('a comparison of an optional value');
  return { text: `(${left.text} ${operator} ${sure ? right.text : as('dyn', right)})`, type: 'bool' };
}

function print(node: ASTNode, scope: Scope): Term {
  const inner = (operand: ASTNode): Term => print(operand, scope);
  switch (node.op) {
    case 'value':
      return literal(node.args);
    case 'id':
      if (scope.includes(node.args)) return { text: `x${scope.lastIndexOf(node.args)}`, type: 'dyn' };
      return node.args === 'object' ? { text: 'object', type: 'dyn' } : refuse(node.args);
    case '.':
    case '.?':
      return select(inner(node.args[0]), node.op, node.args[1]);
    case '[]':
    case '[?]': {
      const [from, key] = [inner(node.args[0]), inner(node.args[1])];
      const base = from.type === 'optional' ? from.text : as('dyn', from);
      const text = `${base}${node.op.slice(0, -1)}${key.type === 'string' ? key.text : as('int', key)}]`;
      return { text, type: from.type === 'optional' || node.op === '[?]' ? 'optional' : 'dyn' };
    }
    case '!_':
      return { text: `(!${as('bool', inner(node.args))})`, type: 'bool' };
    case '-_':
      return dynamic(`-${as('dyn', inner(node.args))}`);
    case 'call':
      return call(...node.args, scope);
    case 'rcall':
      return method(...node.args, scope);
    case 'list':
      return dynamic(`[${uniform(node.args.map(inner)).join(', ')}]`);
    case 'map':
      return map(node.args, scope);
    case '?:': {
      const [then, otherwise] = uniform([inner(node.args[1]), inner(node.args[2])]);
      return dynamic(`${as('bool', inner(node.args[0]))} ? ${then} : ${otherwise}`);
    }
    case '&&':
    case '||': {
      const terms = chain(node, node.op).map((operand) => as('bool', inner(operand)));
      return { text: `(${terms.join(` ${node.op} `)})`, type: 'bool' };
    }
    default:
      return binary(node.op, inner(node.args[0]), inner(node.args[1]));
  }
}

function depthOf(text: string): number {
  let [depth, deepest] = [0, 0];
  for (const character of text.replace(/'(?:[^'\\]|\\.)*'/g, '')) {
    if ('([{'.includes(character)) deepest = Math.max(deepest, ++depth);
    else if (')]}'.includes(character)) depth--;
  }
  return deepest;
}

export type Translation = { readonly text: string; readonly obstacle?: undefined } | { readonly obstacle: string };

/** A condition becomes a `bool`, and a value a `dyn`. An `obstacle` names a construct that cannot be translated. */
export function translate({ source }: Expression, result: 'condition' | 'value'): Translation {
  const { ast } = new Environment({ enableOptionalTypes: true }).parse(source);
  try {
    const term = print(ast, []);
    const text =
      result === 'value' ? as('dyn', term) : term.type === 'bool' ? term.text : `(${as('dyn', term)} == true)`;
    if (depthOf(text) > MAX_DEPTH || text.length > MAX_LENGTH) refuse('too much nesting or text');
    return { text };
  } catch (error) {
    if (error instanceof Untranslatable) return { obstacle: error.message };
    throw error;
  }
}
