/** What an object will be once a sync has applied its manifest. That is seldom just the manifest. */
import { ignoredIn, type IgnoredFields } from '../argocd/ignored-differences.ts';
import { objectOf } from '../model/cached-object.ts';
import { ARGOCD_MANAGERS, LAST_APPLIED, optionsOf, SYNC_OPTIONS } from '../model/keys.ts';
import { isRecord, own, valuesAt, type FieldPath, type KubeObject } from '../model/object.ts';
import { FIELD_MANAGERS, stringAt } from './fields.ts';
import type { Applied } from './run.ts';

/** The answer to each question that what was read leaves open. */
interface Guess {
  readonly removes: boolean;
  readonly ignores: boolean;
}

const GUESSES = [true, false].flatMap((removes) => [false, true].map((ignores): Guess => ({ removes, ignores })));

function fieldAt(value: unknown, path: FieldPath): unknown {
  return path.reduce((inner, field) => (isRecord(inner) ? own(inner, field) : undefined), value);
}

function startsWith(path: FieldPath, start: FieldPath): boolean {
  return start.every((field, at) => path[at] === field);
}

/** The status, and the metadata other than labels and annotations, count as unchanged. */
function isTheServers([top, field]: FieldPath): boolean {
  return top === 'status' || (top === 'metadata' && field !== undefined && !['labels', 'annotations'].includes(field));
}

function parsed(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? '');
  } catch {
    return undefined;
  }
}

class Apply {
  private readonly method: 'Replace' | 'ServerSide' | 'ClientSide';
  private readonly writers: readonly unknown[];
  private readonly lastApplied: unknown;
  private readonly ignored: IgnoredFields;

  constructor(before: KubeObject, { application, cluster, key, manifest }: Applied) {
    const ofManifest = optionsOf(manifest.metadata.annotations?.[SYNC_OPTIONS]);
    const options = [...application.syncOptions, ...ofManifest];
    const isServerSide = options.includes('ServerSideApply=true') && !ofManifest.includes('ServerSideApply=false');
    const replaces = [...options, ...optionsOf(before.metadata.annotations?.[SYNC_OPTIONS])].includes('Replace=true');
    this.method = replaces ? 'Replace' : isServerSide ? 'ServerSide' : 'ClientSide';
    this.writers = valuesAt(before, FIELD_MANAGERS);
    this.lastApplied = parsed(before.metadata.annotations?.[LAST_APPLIED]);
    this.ignored = ignoredIn(application, cluster.contents.argocd, key);
  }

  merge(path: FieldPath, live: unknown, wanted: unknown, guess: Guess): unknown {
    if (isTheServers(path) || (live !== undefined && this.isIgnored(path, live, guess))) return live;
    // A null removes a field, but one that the object was created with is stored, as among a chart's values.
    if (wanted === null) return live === null ? null : undefined;
    if (!isRecord(live) || (wanted !== undefined && !isRecord(wanted)))
      return wanted ?? (this.removes(path, guess) ? undefined : live);
    // Client-side apply removes a mapping as a whole, with the fields that others have added to it.
    const holdsIgnored = this.ignored.paths.some((ignored) => startsWith(ignored, path));
    if (!wanted && !holdsIgnored && this.method === 'ClientSide' && this.removes(path, guess)) return undefined;
    const fields = Object.keys({ ...live, ...wanted })
      .map((field) => [field, this.merge([...path, field], own(live, field), wanted && own(wanted, field), guess)])
      .filter(([, value]) => value !== undefined);
    return wanted || fields.length > 0 ? Object.fromEntries(fields) : undefined;
  }

  private isIgnored(path: FieldPath, live: unknown, guess: Guess): boolean {
    const { paths, managers, mayIgnoreMore } = this.ignored;
    if (mayIgnoreMore && guess.ignores) return true;
    if (paths.some((ignored) => ignored.length === path.length && startsWith(ignored, path))) return true;
    return !isRecord(live) && this.managersOf(path).some((manager) => managers.includes(manager));
  }

  /** Whether a live field goes that the manifest does not have. */
  private removes(path: FieldPath, guess: Guess): boolean {
    if (this.method === 'Replace') return true;
    // It goes by the last-applied configuration alone, whoever has changed the field since.
    if (this.method === 'ClientSide' && this.lastApplied) return fieldAt(this.lastApplied, path) !== undefined;
    if (this.writers.length === 0) return guess.removes;
    if (this.method === 'ClientSide')
      return this.managersOf(['metadata', 'annotations', LAST_APPLIED]).length > 0 && guess.removes;
    const owners = this.writersOf(path);
    const isArgoCds = (writer: unknown): boolean => ARGOCD_MANAGERS.includes(stringAt(writer, ['manager']) ?? '');
    // Some releases take over what a client-side apply wrote.
    const mayBeArgoCds = (writer: unknown): boolean =>
      isArgoCds(writer) || stringAt(writer, ['manager']) === 'kubectl-client-side-apply';
    if (owners.length === 0 || !owners.every(mayBeArgoCds)) return false;
    return owners.every((writer) => isArgoCds(writer) && stringAt(writer, ['operation']) === 'Apply') || guess.removes;
  }

  private writersOf(path: FieldPath): unknown[] {
    const field = ['fieldsV1', ...path.map((step) => `f:${step}`)];
    return this.writers.filter((writer) => fieldAt(writer, field) !== undefined);
  }

  private managersOf(path: FieldPath): string[] {
    return this.writersOf(path).map((writer) => stringAt(writer, ['manager']) ?? '');
  }
}

/**
 * The object after the sync, before the API server fills in defaults. There are several if what was read leaves the
 * result open, and a rule is certain only of what holds for all. The cache must keep `APPLY_PATHS` of the kind.
 */
export function afterSync(applied: Applied): KubeObject[] {
  const { live, manifest } = applied;
  if (!live || live.unreadable !== undefined) return [manifest];
  const before = objectOf(live);
  const apply = new Apply(before, applied);
  const results = GUESSES.map((guess) => apply.merge([], before, manifest, guess) as KubeObject);
  return [...new Map(results.map((result) => [JSON.stringify(result), result])).values()];
}
