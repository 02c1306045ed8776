/** Analyses a CEL expression without running it, and rewrites it so that its work is charged to a budget. */
import type { ASTNode } from '@marcbachmann/cel-js';
import type { FieldPath } from '../../model/object.ts';

const LOOPS = new Set(['all', 'exists', 'exists_one', 'filter', 'map']);
/** Methods whose receiver must keep its static type, and which do constant work. */
const UNMETERED = new Set(['bind', 'or', 'orValue', 'hasValue', 'value', 'of', 'none', 'size']);
/** Methods that a bounded version replaces. */
const REPLACED: Readonly<Record<string, string>> = { matches: 'boundedMatches', join: 'boundedJoin' };
/** The assumed length of a list that comes from the object. */
const ASSUMED_LIST_LENGTH = 8;

function operands(node: ASTNode): ASTNode[] {
  switch (node.op) {
    case 'value':
    case 'id':
      return [];
    case '.':
    case '.?':
      return [node.args[0]];
    case '!_':
    case '-_':
      return [node.args];
    case 'call':
      return node.args[1];
    case 'rcall':
      return [node.args[1], ...node.args[2]];
    case 'map':
      return node.args.flat();
    default:
      return node.args;
  }
}

function sum(numbers: number[]): number {
  return numbers.reduce((a, b) => a + b, 0);
}

function loopOf(node: ASTNode): { list: ASTNode; body: ASTNode[] } | undefined {
  return node.op === 'rcall' && LOOPS.has(node.args[0]) ? { list: node.args[1], body: node.args[2] } : undefined;
}

function stringOf(node: ASTNode | undefined): string | undefined {
  return node?.op === 'value' && typeof node.args === 'string' ? node.args : undefined;
}

function pathOf(node: ASTNode | undefined, root: string): FieldPath | undefined {
  if (node?.op === 'id') return node.args === root ? [] : undefined;
  if (node?.op !== '.' && node?.op !== '.?' && node?.op !== '[]' && node?.op !== '[?]') return undefined;
  const [from, step] = node.args;
  const [base, field] = [pathOf(from, root), typeof step === 'string' ? step : stringOf(step)];
  return base && field !== undefined ? [...base, field] : undefined;
}

function fieldsRead(node: ASTNode, variable: string): FieldPath[] {
  const path = pathOf(node, variable);
  return path ? [path] : operands(node).flatMap((operand) => fieldsRead(operand, variable));
}

/**
 * If a loop over a list of the object reads only some fields of each item, this lists what the loop reads. The result of
 * `filter` holds the items themselves, so it needs them whole.
 */
function pathsReadByLoop(node: ASTNode, root: string): FieldPath[] | undefined {
  const loop = loopOf(node);
  if (!loop || (node.op === 'rcall' && node.args[0] === 'filter')) return undefined;
  const { list } = loop;
  const [variable, ...body] = loop.body;
  const [source, ...fallback] = list.op === 'rcall' && list.args[0] === 'orValue' ? operands(list) : [list];
  const path = pathOf(source, root);
  if (!path || variable?.op !== 'id') return undefined;
  const fields = body.flatMap((part) => fieldsRead(part, variable.args));
  if (fields.length === 0) return undefined;
  return [
    ...fields.map((field) => [...path, ...field]),
    ...[...fallback, ...body].flatMap((part) => pathsRead(part, root)),
  ];
}

/** Lists the fields of a variable that the expression reads. A last step of '' means that only presence is tested. */
export function pathsRead(node: ASTNode, root = 'object'): FieldPath[] {
  const path = pathOf(node, root);
  if (path) return [path];
  const inLoop = pathsReadByLoop(node, root);
  if (inLoop) return inLoop;
  const tested = node.op === 'call' && node.args[0] === 'has' && pathOf(node.args[1][0], root);
  if (tested) return [[...tested, '']];
  const [key, map] = node.op === 'in' ? [stringOf(node.args[0]), pathOf(node.args[1], root)] : [];
  // `in` reads a single key only if its operand is a map, and only labels and annotations are known to be maps.
  const isMap = map?.length === 2 && map[0] === 'metadata' && (map[1] === 'annotations' || map[1] === 'labels');
  return isMap && key !== undefined ? [[...map, key]] : operands(node).flatMap((operand) => pathsRead(operand, root));
}

export function literalPatterns(node: ASTNode): string[] {
  const pattern = node.op === 'rcall' && node.args[0] === 'matches' ? stringOf(node.args[2][0]) : undefined;
  return [...(pattern === undefined ? [] : [pattern]), ...operands(node).flatMap(literalPatterns)];
}

export function loopNesting(node: ASTNode): number {
  const loop = loopOf(node);
  if (loop) return Math.max(loopNesting(loop.list), 1 + Math.max(0, ...loop.body.map(loopNesting)));
  return Math.max(0, ...operands(node).map(loopNesting));
}

export function estimatedCost(node: ASTNode): number {
  const loop = loopOf(node);
  if (!loop) return 1 + sum(operands(node).map(estimatedCost));
  const iterations = loop.list.op === 'list' ? loop.list.args.length : ASSUMED_LIST_LENGTH;
  return estimatedCost(loop.list) + iterations * sum(loop.body.map(estimatedCost));
}

function nodeCount(node: ASTNode): number {
  return 1 + sum(operands(node).map(nodeCount));
}

function charged(node: ASTNode): string {
  return node.op === 'value' ? metered(node) : `charge(${metered(node)})`;
}

function meteredMethod(name: string, receiver: ASTNode, args: ASTNode[]): string {
  const rest = args.map(metered).join(', ');
  if (LOOPS.has(name)) return `chargeLoop(${metered(receiver)}, ${sum(args.map(nodeCount))}).${name}(${rest})`;
  if (UNMETERED.has(name)) return `${metered(receiver)}.${name}(${rest})`;
  if (Object.hasOwn(REPLACED, name)) return `${REPLACED[name]}(${charged(receiver)}, ${rest || '""'})`;
  return `${charged(receiver)}.${name}(${rest})`;
}

/** The same expression, with every step whose work depends on the data charged to a budget. */
export function metered(node: ASTNode): string {
  switch (node.op) {
    case 'value':
      return `(${node.input.slice(node.start, node.end)})`;
    case 'id':
      return node.args;
    case '.':
    case '.?':
      return `${metered(node.args[0])}${node.op}${node.args[1]}`;
    case '[]':
    case '[?]':
      return `${metered(node.args[0])}${node.op.slice(0, -1)}${metered(node.args[1])}]`;
    case '!_':
    case '-_':
      return `(${node.op.charAt(0)}${metered(node.args)})`;
    case 'call':
      return `${node.args[0]}(${node.args[1].map(node.args[0] === 'has' ? metered : charged).join(', ')})`;
    case 'rcall':
      return meteredMethod(...node.args);
    case 'list':
      return `[${node.args.map(metered).join(', ')}]`;
    case 'map':
      return `{${node.args.map((entry) => entry.map(metered).join(': ')).join(', ')}}`;
    case '?:':
      return `(${metered(node.args[0])} ? ${metered(node.args[1])} : ${metered(node.args[2])})`;
    case '+':
    case '==':
    case '!=':
    case 'in':
      return `(${node.args.map(charged).join(` ${node.op} `)})`;
    default:
      return `(${node.args.map(metered).join(` ${node.op} `)})`;
  }
}
