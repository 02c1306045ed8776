/**
 * Parses one document, or one item of a List. No error quotes the text, because it may be a Secret.
 *
 * Kinship has two YAML libraries and a splitter, and needs all three. js-yaml is about ten times as fast as `yaml`, so
 * it reads saved objects and writes long lists. Only `yaml` knows where each field is and can write comments, so it
 * reads policies and writes what people edit. Neither can parse a List one item at a time, which split.ts makes
 * possible, so that a large dump is never held whole.
 */
import { CORE_SCHEMA, FAILSAFE_SCHEMA, load, Type, YAMLException } from 'js-yaml';
import { isAlias, isCollection, LineCounter, parseDocument, visit, type Document, type ScalarTag } from 'yaml';
import { messageOf, UsageError } from '../../model/errors.ts';
import { harmless } from '../../model/text.ts';
import type { Span } from './split.ts';
import { inMebibytes, INPUT_LIMITS, type Source } from './files.ts';
import { describePlace, offsetOf, placeAt, type Part, type Path, type Place } from './place.ts';

export type Content = 'policies' | 'objects';

export class BadInput extends UsageError {
  constructor(
    readonly place: Place,
    readonly reason: string,
  ) {
    super(harmless(`${describePlace(place)}: ${reason}`));
  }
}

/** `kubectl apply` reads `yes` and `off` as booleans, so policies are read that way too. */
const YAML_1_1_BOOLEAN: ScalarTag = {
  tag: 'tag:yaml.org,2002:bool',
  default: true,
  test: /^(y|Y|yes|Yes|YES|on|On|ON|n|N|no|No|NO|off|Off|OFF)$/,
  resolve: (text) => /^(y|on)/i.test(text),
};

export function scalar(tag: string, pattern: RegExp, construct?: (text: string) => unknown): Type {
  const resolve = (text: string | null): boolean => pattern.test(text ?? '');
  return new Type(`tag:yaml.org,2002:${tag}`, { kind: 'scalar', resolve, construct });
}

/** A date stays a string, as in Kubernetes. */
const OBJECT_SCHEMA = CORE_SCHEMA.extend({ implicit: [scalar('merge', /^<<$/)], explicit: [scalar('binary', /^/)] });
/** Leaves `1.10` and `true` as the strings that were typed. */
const STRING_SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [scalar('merge', /^<<$/), scalar('null', /^(~|null|Null|NULL|)$/, () => null)],
  explicit: ['binary', 'bool', 'int', 'float'].map((tag) => scalar(tag, /^/)),
});

export const TOO_DEEP = `it is nested deeper than the limit of ${INPUT_LIMITS.nesting}`;
export const UNKNOWN_ALIAS = 'an alias has no anchor before it: quote a value that starts with *';
const TOO_ALIASED = `its aliases expand it past the limit of ${INPUT_LIMITS.aliasGrowth} times its size`;

/** Text that pasting and templating leave in a file. The parser fails only further on, with an unhelpful message. */
const HINTS: readonly (readonly [RegExp, string])[] = [
  [/^```/m, 'remove the Markdown fence'],
  [/^[ \w-]*:?\u00a0/m, 'a no-break space stands for a space'],
  [/^\s*\/[/*]/m, 'a comment starts with #'],
  [/\{\{[- ]/, 'render the template first'],
  [/^<{7} /m, 'resolve the merge conflict'],
];

function describeSyntaxError(reason: string, text: string, offset: number): string {
  if (/maxDepth|call stack/.test(reason)) return TOO_DEEP;
  if (/maxTotalMergeKeys|^Excessive alias/.test(reason)) return TOO_ALIASED;
  if (reason.startsWith('unidentified alias')) return UNKNOWN_ALIAS;
  if (/^(duplicated mapping key|Map keys must be unique)/.test(reason))
    return 'a key is repeated: remove one, or put --- between documents';
  if (/\btags?\b/i.test(reason)) return 'a tag cannot be read: quote a value that starts with !';
  const hint = HINTS.find(([pattern]) => pattern.test(text.slice(Math.max(0, offset - 200), offset + 40)))?.[1];
  // Where a parser's other messages quote the text, they do so after a colon or from a backslash on.
  return `not valid YAML or JSON: ${reason.replace(/(\b: | \\).*/s, '')}${hint ? `; ${hint}` : ''}`;
}

/** Subtracts the size of the value, with its aliases expanded, from `room`. Stops as soon as the result is negative. */
function roomAfter(value: unknown, room: number, depth: number): number {
  if (typeof value !== 'object' || value === null) return room - (typeof value === 'string' ? value.length : 0);
  if (depth > INPUT_LIMITS.nesting) return -1;
  let left = room;
  for (const [key, inner] of Object.entries(value))
    if ((left = roomAfter(inner, left - key.length - 4, depth + 1)) < 0) break;
  return left;
}

export class Fragment {
  private readonly text: string;
  private readonly maxExpandedSize: number;
  private tree?: { document: Document; lineCounter: LineCounter };
  private strings: unknown;

  constructor(
    private readonly source: Source,
    private readonly span: Span,
    private readonly content: Content,
    text?: string,
  ) {
    const limit = INPUT_LIMITS.documentBytes[content];
    if (text === undefined && span.end - span.start > limit) {
      const reason = `the document is larger than the limit of ${inMebibytes(limit)}`;
      throw new BadInput(placeAt(source, span.start), `${reason}, and is not a List that can be read item by item`);
    }
    this.text = text ?? source.bytes.toString('utf8', span.start, span.end);
    this.maxExpandedSize = this.text.length * INPUT_LIMITS.aliasGrowth + INPUT_LIMITS.aliasAllowance;
  }

  /** @param maybeJson Tries JSON.parse on objects first. Its errors quote the text, so they are not shown. */
  parse(maybeJson: boolean): unknown {
    try {
      if (maybeJson && this.content === 'objects') return JSON.parse(this.text);
    } catch {
      return this.parse(false);
    }
    const value = this.content === 'objects' ? this.parseObjects(OBJECT_SCHEMA) : this.parsePolicies();
    if (this.text.includes('*') && this.text.includes('&') && roomAfter(value, this.maxExpandedSize, 0) < 0)
      throw new BadInput(placeAt(this.source, this.span.start), TOO_ALIASED);
    return value;
  }

  /** The value at the path, with every scalar as the string that was typed. */
  asTyped(path: Path): unknown {
    this.strings ??= this.parseObjects(STRING_SCHEMA);
    return path.reduce((value, step) => (value as Record<string, unknown> | undefined)?.[step], this.strings);
  }

  /** Finding a field in a very large object would take seconds, so its place is the start of the object. */
  placeOf(path: Path, part: Part = 'value'): Place {
    if (this.text.length > INPUT_LIMITS.documentBytes.policies) return placeAt(this.source, this.span.start);
    return this.placeAt(offsetOf(this.syntaxTree().document, path, part));
  }

  private parseObjects(schema: typeof OBJECT_SCHEMA): unknown {
    // Argo CD and kubectl take the last of a repeated key. But two objects with no --- between them would lose one.
    const json = !(/^kind:[^]*^kind:/m.test(this.text) && /^metadata:[^]*^metadata:/m.test(this.text));
    const options = { schema, json, maxDepth: INPUT_LIMITS.nesting, maxTotalMergeKeys: this.maxExpandedSize / 8 };
    try {
      return load(this.text, options);
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      // js-yaml appends a line break to the text, and may report a place behind it.
      const position = Math.min(error.mark?.position ?? 0, this.text.length);
      const lines = this.text.slice(0, position).split('\n');
      const place = placeAt(this.source, this.span.start, { line: lines.length, col: (lines.at(-1)?.length ?? 0) + 1 });
      throw new BadInput(place, describeSyntaxError(error.reason, this.text, position));
    }
  }

  private parsePolicies(): unknown {
    try {
      const { document } = this.syntaxTree();
      // An unknown tag is only a warning to the parser, which would drop the first term of `where: !has(…) || …`.
      const error = document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
      if (error)
        throw new BadInput(this.placeAt(error.pos[0]), describeSyntaxError(error.message, this.text, error.pos[0]));
      const anchors = new Set<string | undefined>();
      visit(document, {
        Node: (_key, node, ancestors) => {
          const unknown = isAlias(node) && !anchors.has(node.source);
          if (unknown || ancestors.filter(isCollection).length > INPUT_LIMITS.nesting)
            throw new BadInput(this.placeAt(node.range?.[0] ?? 0), unknown ? UNKNOWN_ALIAS : TOO_DEEP);
          anchors.add(node.anchor);
        },
      });
      return document.toJS({ maxAliasCount: INPUT_LIMITS.aliasUses });
    } catch (error) {
      if (error instanceof BadInput) throw error;
      throw new BadInput(placeAt(this.source, this.span.start), describeSyntaxError(messageOf(error), '', 0));
    }
  }

  private syntaxTree(): NonNullable<Fragment['tree']> {
    const lineCounter = new LineCounter();
    const options = { lineCounter, merge: true, customTags: [YAML_1_1_BOOLEAN], prettyErrors: false };
    return (this.tree ??= { lineCounter, document: parseDocument(this.text, { ...options, logLevel: 'error' }) });
  }

  private placeAt(offset: number): Place {
    return placeAt(this.source, this.span.start, this.syntaxTree().lineCounter.linePos(offset));
  }
}
