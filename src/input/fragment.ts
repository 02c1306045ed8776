/** A piece of a file that parses on its own. Its errors name a place, and never quote the text: that may be a Secret. */
import { CORE_SCHEMA, FAILSAFE_SCHEMA, load, Type, YAMLException, type Schema } from 'js-yaml';
import { UsageError } from '../model/errors.ts';
import { harmless } from '../model/text.ts';
import type { Span } from './cut.ts';
import type { Source } from './files.ts';
import { inMebibytes, INPUT_LIMITS } from './limits.ts';
import { describePlace, offsetOf, placeAt, type Part, type Path, type Place } from './place.ts';

export class BadInput extends UsageError {
  constructor(
    readonly place: Place,
    readonly fault: string,
  ) {
    super(harmless(`${describePlace(place)}: ${fault}`));
  }
}

function scalar(tag: string, pattern: RegExp, construct?: (text: string) => unknown): Type {
  const resolve = (text: string | null): boolean => pattern.test(text ?? '');
  return new Type(`tag:yaml.org,2002:${tag}`, { kind: 'scalar', resolve, construct });
}

const MERGE = scalar('merge', /^<<$/);
const BINARY = scalar('binary', /^/);
const TRUE = 'y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE';
const FALSE = 'n|N|no|No|NO|off|Off|OFF|false|False|FALSE';
const OLD_BOOLEAN = scalar('bool', new RegExp(`^(${TRUE}|${FALSE})$`), (text) => TRUE.split('|').includes(text));

const SCHEMAS = {
  /** A date stays text, as in Kubernetes. */
  objects: CORE_SCHEMA.extend({ implicit: [MERGE], explicit: [BINARY] }),
  /** As `kubectl apply` will read them: `yes` and `off` are booleans. */
  policies: CORE_SCHEMA.extend({ implicit: [MERGE, OLD_BOOLEAN], explicit: [BINARY] }),
  /** `1.10` and `true` stay as they were typed. */
  spelling: FAILSAFE_SCHEMA.extend({
    implicit: [MERGE, scalar('null', /^(~|null|Null|NULL|)$/, () => null)],
    explicit: [BINARY, ...['bool', 'int', 'float'].map((tag) => scalar(tag, /^/))],
  }),
} satisfies Record<string, Schema>;

export type Reading = keyof typeof SCHEMAS;

export const TOO_DEEP = `it is nested deeper than the limit of ${INPUT_LIMITS.nesting}`;
export const UNKNOWN_ALIAS = 'an alias has no anchor before it: quote a value that starts with *';
const TOO_ALIASED = `its aliases expand it past the limit of ${INPUT_LIMITS.aliasGrowth} times its size`;

/** What pasting and templating leave in a file. The parser stumbles over each only later, and says little. */
const LITTER: readonly (readonly [RegExp, string])[] = [
  [/^```/m, 'remove the Markdown fence'],
  [/^[ \w-]*:?\u00a0/m, 'a no-break space stands for a space'],
  [/^\s*\/[/*]/m, 'a comment starts with #'],
  [/\{\{[- ]/, 'render the template first'],
  [/^<{7} /m, 'resolve the merge conflict'],
];

function describeFault(reason: string, near: string): string {
  if (reason.includes('maxDepth')) return TOO_DEEP;
  if (reason.includes('maxTotalMergeKeys')) return TOO_ALIASED;
  if (reason.startsWith('unidentified alias')) return UNKNOWN_ALIAS;
  if (reason.startsWith('duplicated mapping key')) return 'a key is repeated: remove one, or put --- between documents';
  // Apart from aliases, only the parser's words about tags repeat the text.
  if (/\btag\b/i.test(reason)) return 'a tag cannot be read: quote a value that starts with !';
  const hint = LITTER.find(([pattern]) => pattern.test(near))?.[1];
  return `not valid YAML or JSON: ${reason}${hint ? `; ${hint}` : ''}`;
}

/** What is left of the room after the value, with its aliases expanded. It stops as soon as there is none. */
function roomAfter(value: unknown, room: number, depth: number): number {
  if (typeof value !== 'object' || value === null) return room - (typeof value === 'string' ? value.length : 0);
  if (depth > INPUT_LIMITS.nesting) return -1;
  let left = room;
  for (const [key, inner] of Object.entries(value))
    if ((left = roomAfter(inner, left - key.length - 4, depth + 1)) < 0) break;
  return left;
}

export class Fragment {
  readonly text: string;
  private spelling: unknown;

  constructor(
    readonly source: Source,
    private readonly span: Span,
    text?: string,
  ) {
    if (text === undefined && span.end - span.start > INPUT_LIMITS.documentBytes) {
      const fault = `the document is larger than the limit of ${inMebibytes(INPUT_LIMITS.documentBytes)}`;
      throw new BadInput(placeAt(source, span.start, ''), `${fault}, and is no List that can be read item by item`);
    }
    this.text = text ?? source.bytes.toString('utf8', span.start, span.end);
  }

  /** @param json Try the quick parser first. It overlooks a repeated key, and its errors quote the text. */
  parse(reading: Reading, json = false): unknown {
    try {
      if (json) return JSON.parse(this.text);
    } catch {
      return this.parse(reading);
    }
    const room = this.text.length * INPUT_LIMITS.aliasGrowth + INPUT_LIMITS.aliasAllowance;
    const options = { schema: SCHEMAS[reading], maxDepth: INPUT_LIMITS.nesting, maxTotalMergeKeys: room / 8 };
    let value: unknown;
    try {
      value = load(this.text, options);
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      const at = error.mark?.position ?? 0;
      throw new BadInput(
        this.placeAt(at),
        describeFault(error.reason, this.text.slice(Math.max(0, at - 200), at + 40)),
      );
    }
    if (this.text.includes('*') && this.text.includes('&') && roomAfter(value, room, 0) < 0)
      throw new BadInput(this.placeAt(0), TOO_ALIASED);
    return value;
  }

  /** The value at the path, with every scalar as it was typed. */
  spelled(path: Path): unknown {
    this.spelling ??= this.parse('spelling');
    return path.reduce((value, step) => (value as Record<string, unknown> | undefined)?.[step], this.spelling);
  }

  placeOf(path: Path, part: Part = 'value'): Place {
    return this.placeAt(offsetOf(this, path, part));
  }

  private placeAt(offset: number): Place {
    return placeAt(this.source, this.span.start, this.text.slice(0, offset));
  }
}
