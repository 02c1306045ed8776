/** The findings that a team has accepted. The file is what `doctor -o json` or `-o yaml` prints, or a part of it. */
import * as z from 'zod';
import { globMatches } from '../../argocd/glob.ts';
import { itemsIn, type Item } from '../../read/files/documents.ts';
import { sourcesIn } from '../../read/files/files.ts';
import { BadInput } from '../../read/files/fragment.ts';
import { describePlace } from '../../read/files/place.ts';
import { groupBy } from '../../model/group-by.ts';
import { groupOf } from '../../model/kind.ts';
import { describeProblem } from '../../policy/policy.ts';
import { RISKS, type Finding } from './finding.ts';

const text = z
  .string({ error: ({ input }) => (input === undefined ? 'is required' : 'must be text: put it in quotes') })
  .min(1, 'is empty');
const optionalText = text.or(z.literal('')).nullish();
const entrySchema = z.object(
  {
    risk: z.enum(RISKS, `must be one of ${RISKS.join(', ')}`),
    object: z.strictObject(
      { apiVersion: optionalText, kind: text, namespace: optionalText, name: text },
      'must be a mapping of kind, name, and optionally namespace and apiVersion',
    ),
    detail: optionalText,
    context: optionalText,
  },
  'this is not a finding: give the output of `kinship doctor -o yaml`',
);

export type BaselineEntry = z.infer<typeof entrySchema> & { readonly item: Item };

function entryOf(item: Item | BadInput): BaselineEntry {
  if (item instanceof BadInput) throw item;
  const { data, error } = entrySchema.safeParse(item.value);
  if (data) return { ...data, item };
  const path = error.issues[0]?.path.map(String) ?? [];
  const message = error.issues[0]?.message ?? error.message;
  throw new BadInput(item.fragment.placeOf([...item.path, ...path]), describeProblem({ path, message }));
}

export function placeOfEntry({ item }: BaselineEntry): string {
  return describePlace(item.fragment.placeOf(item.path));
}

function keyOfFinding({ risk, object }: Finding | BaselineEntry): string {
  return `${risk} ${object.kind} ${object.namespace ?? ''}/${object.name}`;
}

function hasWildcard({ object }: BaselineEntry): boolean {
  return `${object.namespace}${object.name}`.includes('*');
}

/** The version in `apiVersion` is not compared, so that an operator's upgrade does not bring accepted findings back. */
function accepts(entry: BaselineEntry, { risk, object, detail }: Finding, context: string): boolean {
  const { apiVersion, kind, namespace, name } = entry.object;
  return (
    entry.risk === risk &&
    kind === object.kind &&
    (!apiVersion || groupOf(apiVersion) === groupOf(object.apiVersion)) &&
    (!entry.detail || entry.detail === detail) &&
    (!entry.context || entry.context === context) &&
    globMatches(namespace ?? '', object.namespace ?? '') &&
    globMatches(name, object.name)
  );
}

export class Baseline {
  private readonly exact: ReadonlyMap<string, readonly BaselineEntry[]>;
  private readonly patterns: readonly BaselineEntry[];
  private readonly used = new Set<BaselineEntry>();

  private constructor(private readonly entries: readonly BaselineEntry[]) {
    this.exact = groupBy(entries, keyOfFinding);
    this.patterns = entries.filter(hasWildcard);
  }

  /** An empty file accepts nothing. Throws a UsageError that names the place of the first entry that is wrong. */
  static async read(paths: readonly string[]): Promise<Baseline> {
    const entries: BaselineEntry[] = [];
    for await (const source of sourcesIn(paths))
      for (const item of itemsIn(source, 'objects')) entries.push(entryOf(item));
    return new Baseline(entries);
  }

  /** @param context The kubeconfig's context of the cluster in which the finding was made. */
  accept(finding: Finding, context: string): boolean {
    const candidates = [...(this.exact.get(keyOfFinding(finding)) ?? []), ...this.patterns];
    const accepting = candidates.filter((entry) => accepts(entry, finding, context));
    for (const entry of accepting) this.used.add(entry);
    return accepting.length > 0;
  }

  /** The entries that are about these contexts and have accepted no finding. */
  unused(contexts: readonly string[]): BaselineEntry[] {
    return this.entries.filter(
      (entry) => !this.used.has(entry) && (!entry.context || contexts.includes(entry.context)),
    );
  }
}
