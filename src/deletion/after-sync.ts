/** What an object will be once a sync has applied its manifest. That is seldom just the manifest. */
import { ignoredIn, type IgnoredFields } from '../argocd/ignored-differences.ts';
import { objectOf } from '../model/cached-object.ts';
import { ARGOCD_MANAGERS, LAST_APPLIED, optionsOf, SYNC_OPTIONS } from '../model/keys.ts';
import { isPrefix, isRecord, own, parseJson, valuesAt, type FieldPath, type KubeObject } from '../model/object.ts';
import { FIELD_MANAGERS, stringAt } from './fields.ts';
import type { Applied } from './run.ts';

type ApplyMethod = 'Replace' | 'ServerSide' | 'ClientSide';

/** The answer to each question that what was read leaves open. */
interface Guess {
  readonly removes: boolean;
  readonly ignores: boolean;
}

const GUESSES = [true, false].flatMap((removes) => [false, true].map((ignores): Guess => ({ removes, ignores })));

function fieldAt(value: unknown, path: FieldPath): unknown {
  return path.reduce((inner, field) => (isRecord(inner) ? own(inner, field) : undefined), value);
}

/** The status, and the metadata other than labels and annotations, count as unchanged. */
function isTheServers([top, field]: FieldPath): boolean {
  return top === 'status' || (top === 'metadata' && field !== undefined && !['labels', 'annotations'].includes(field));
}

/** How a sync with these options of the Application applies the manifest. */
export function applyMethodOf(syncOptions: readonly string[], manifest: KubeObject, live: KubeObject): ApplyMethod {
  const ofManifest = optionsOf(manifest.metadata.annotations?.[SYNC_OPTIONS]);
  const options = [...syncOptions, ...ofManifest];
  if ([...options, ...optionsOf(live.metadata.annotations?.[SYNC_OPTIONS])].includes('Replace=true')) return 'Replace';
  return options.includes('ServerSideApply=true') && !ofManifest.includes('ServerSideApply=false')
    ? 'ServerSide'
    : 'ClientSide';
}

class Apply {
  private readonly method: ApplyMethod;
  private readonly writers: readonly unknown[];
  private readonly lastApplied: unknown;
  private readonly ignored: IgnoredFields;

  constructor(before: KubeObject, { application, cluster, key, manifest }: Applied) {
    this.method = applyMethodOf(application.syncOptions, manifest, before);
    this.writers = valuesAt(before, FIELD_MANAGERS);
    this.lastApplied = parseJson(before.metadata.annotations?.[LAST_APPLIED]);
    this.ignored = ignoredIn(application, cluster.contents.argocd, key);
  }

  merge(path: FieldPath, live: unknown, wanted: unknown, guess: Guess): unknown {
    if (isTheServers(path) || (live !== undefined && this.isIgnored(path, live, guess))) return live;
    // A null removes a field, but one that the object was created with is stored, as among a chart's values.
    if (wanted === null) return live === null ? null : undefined;
    if (!isRecord(live) || (wanted !== undefined && !isRecord(wanted)))
      return wanted ?? (this.removes(path, guess) ? undefined : live);
    // Client-side apply removes a mapping as a whole, with the fields that others have added to it.
    const holdsIgnored = this.ignored.paths.some((ignored) => isPrefix(path, ignored));
    if (!wanted && !holdsIgnored && this.method === 'ClientSide' && this.removes(path, guess)) return undefined;
    const fields = Object.keys({ ...live, ...wanted })
      .map((field) => [field, this.merge([...path, field], own(live, field), wanted && own(wanted, field), guess)])
      .filter(([, value]) => value !== undefined);
    return wanted || fields.length > 0 ? Object.fromEntries(fields) : undefined;
  }

  private isIgnored(path: FieldPath, live: unknown, guess: Guess): boolean {
    const { paths, managers, mayIgnoreMore } = this.ignored;
    if (mayIgnoreMore && guess.ignores) return true;
    if (paths.some((ignored) => ignored.length === path.length && isPrefix(path, ignored))) return true;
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
