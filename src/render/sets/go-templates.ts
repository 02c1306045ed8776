/** Fills Go templates with Helm, which has Go's engine and Sprig. All that are asked for together take one run. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Programs } from '../programs.ts';
import type { Fields } from '../spec.ts';
import { Unrenderable } from '../unrenderable.ts';
import { firstDocument, textsAt } from '../yaml.ts';

/** Helm rewrites and parses what a chart prints, so each result is encoded, after a letter that keeps it a string. */
const DRIVER = `{{- $batch := .Files.Get "batch.json" | fromJson }}
results:
{{- range $batch.jobs }}
- x{{ include (printf "set/templates/_%d.tpl" (int .text)) (index $batch.parameters (int .parameters)) | b64enc }}
{{- end }}
`;

const NORMALIZE = `{{ define "normalize" }}{{ trimAll "-." (trunc 253 (regexReplaceAll "[^-a-z0-9.]" (lower .) "-")) }}{{ end }}`;

/** A slug that is too long is cut at the last dash that fits, unless `smart` is false. */
function slugify(name: string, length: number, smart: boolean): string {
  const dashed = (text: string): string => `trimAll "-" (regexReplaceAll "[-.]+" ${text} "-")`;
  const cut = `{{ if gt (len $slug) ${length} }}{{ $slug = regexFind "^.*-" (trunc ${length + 1} $slug) | trimSuffix "-" | default (trunc ${length} $slug) }}{{ end }}`;
  const body = smart
    ? `{{ $slug := ${dashed('(include "normalize" .)')} }}${length > 0 ? cut : ''}{{ $slug }}`
    : `{{ ${dashed(`(trunc ${length} (include "normalize" .))`)} }}`;
  return `{{ define "${name}" }}${body}{{ end }}`;
}

const ACTION = /\{\{(?:"(?:\\.|[^"\\])*"|`[^`]*`|[^"`])*?\}\}/gs;
const OWN_FUNCTION =
  /"(?:\\.|[^"\\])*"|`[^`]*`|(?<![\w.$])(normalize|slugify(?:\s+(\d+)(?:\s+(true|false))?)?)(?!\w)/gs;

/** Argo CD adds two functions that Helm lacks. Each call becomes an `include` of a template that does the same. */
function forHelm(text: string, helpers: Set<string>): string {
  return text.replace(ACTION, (action) =>
    action.replace(OWN_FUNCTION, (match, call?: string, length: string = '50', smart: string = 'true') => {
      if (call === undefined) return match;
      const name = call === 'normalize' ? call : `slugify ${length} ${smart}`;
      if (name !== 'normalize') helpers.add(slugify(name, Number(length), smart === 'true'));
      return `include "${name}"`;
    }),
  );
}

/** Numbers each distinct key. */
function indexIn<K>(indexes: Map<K, number>, key: K): number {
  const index = indexes.get(key) ?? indexes.size;
  indexes.set(key, index);
  return index;
}

class Batch {
  readonly results: Promise<string[]>;
  started = false;
  private readonly texts = new Map<string, number>();
  private readonly parameters = new Map<Fields, number>();
  private readonly jobs: { text: number; parameters: number }[] = [];

  constructor(programs: Programs) {
    this.results = setImmediate().then(() => this.run(programs));
  }

  /** Returns the place of the result. */
  add(text: string, parameters: Fields): number {
    return this.jobs.push({ text: indexIn(this.texts, text), parameters: indexIn(this.parameters, parameters) }) - 1;
  }

  private async run(programs: Programs): Promise<string[]> {
    this.started = true;
    const chart = programs.newFolder();
    const write = (name: string, content: string): void => writeFileSync(join(chart, name), content);
    const helpers = new Set([NORMALIZE]);
    mkdirSync(join(chart, 'templates'));
    for (const [text, index] of this.texts) write(`templates/_${index}.tpl`, forHelm(text, helpers));
    write('templates/_helpers.tpl', [...helpers].join('\n'));
    write('templates/results.yaml', DRIVER);
    write('Chart.yaml', JSON.stringify({ apiVersion: 'v2', name: 'set', version: '1.0.0' }));
    write('batch.json', JSON.stringify({ jobs: this.jobs, parameters: [...this.parameters.keys()] }));
    const output = await programs
      .output('helm', ['template', '.'], chart, programs.isolated())
      .catch((error: Error) => {
        if (!(error instanceof Unrenderable)) throw error;
        throw new Unrenderable(
          `Helm could not fill its Go templates. ${error.message.replace(/ at set\/\S+?(?=: |\. )| Run it .*/g, '')}`,
        );
      });
    const results = textsAt(firstDocument(output, "Helm's output"), 'results');
    if (results.length !== this.jobs.length) throw new Unrenderable('Helm did not fill all of its Go templates.');
    return results.map((result) => Buffer.from(result.slice(1), 'base64').toString());
  }
}

export function goTemplates(programs: Programs): (text: string, parameters: Fields) => Promise<string> {
  let batch: Batch | undefined;
  return async (text, parameters) => {
    if (!batch || batch.started) batch = new Batch(programs);
    const index = batch.add(text, parameters);
    const result = (await batch.results)[index] ?? '';
    // Argo CD then prints these words, prints nothing or fails, by its options and by Go types that JSON does not have.
    if (/<no value>|%!\w\(<nil>\)/.test(result))
      throw new Unrenderable(
        'One of its Go templates prints a parameter that is not set. Give that parameter a default.',
      );
    return result;
  };
}
