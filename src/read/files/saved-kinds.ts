/** Stands in for API discovery: kinds come from the built-in list, from saved CRDs and from the saved objects. */
import { BUILTIN_KINDS, likelyPlural } from '../../model/builtin-kinds.ts';
import { Catalog } from '../../model/catalog.ts';
import { CRD, defineKind, groupOf, kindIdOf, POLICY, type Kind } from '../../model/kind.ts';
import { valuesAt, type FieldPath } from '../../model/object.ts';
import type { SavedObject } from './objects.ts';

export interface SavedKinds {
  readonly catalog: Catalog;
  /** The kinds of which some object was saved. */
  readonly present: ReadonlySet<string>;
  /** The kinds assumed to be cluster-scoped only because their objects, which were never applied, have no namespace. */
  readonly guessed: ReadonlySet<string>;
}

export const CRD_FIELDS: readonly FieldPath[] = [
  ['spec', 'group'],
  ['spec', 'names'],
  ['spec', 'scope'],
  ['spec', 'versions', 'name'],
];

function kindsDefinedBy(crd: SavedObject): Kind[] {
  const texts = (...path: string[]): string[] => valuesAt(crd.spec, path).filter((one) => typeof one === 'string');
  const [[group], [kind], [plural]] = [texts('group'), texts('names', 'kind'), texts('names', 'plural')];
  if (!group || !kind || !plural) return [];
  const facts = { group, kind, plural, namespaced: texts('scope')[0] !== 'Cluster' };
  const names = { categories: texts('names', 'categories'), shortNames: texts('names', 'shortNames') };
  return texts('versions', 'name').map((version) => defineKind({ ...facts, ...names, version }));
}

export function kindShownBy({ apiVersion, kind }: SavedObject, namespaced: boolean): Kind {
  const version = apiVersion.slice(apiVersion.indexOf('/') + 1);
  return defineKind({ group: groupOf(apiVersion), version, kind, plural: likelyPlural(kind), namespaced });
}

export function savedKinds(objects: readonly SavedObject[]): SavedKinds {
  const samples = new Map<string, SavedObject>();
  const [namespaced, stored] = [new Set<string>(), new Set<string>()];
  const known = [...BUILTIN_KINDS.kinds, POLICY];
  for (const object of objects) {
    const id = kindIdOf(object);
    samples.set(`${object.apiVersion} ${object.kind}`, object);
    if (object.metadata.namespace) namespaced.add(id);
    if (object.metadata.uid) stored.add(id);
    if (id === CRD.id) known.push(...kindsDefinedBy(object));
  }
  const guessed = new Set<string>();
  const shown = [...samples.values()].map((object) => {
    const kind = kindShownBy(object, namespaced.has(kindIdOf(object)));
    const facts = known.find(({ id }) => id === kind.id);
    if (!facts && !kind.namespaced && !stored.has(kind.id)) guessed.add(kind.id);
    return facts ? defineKind({ ...facts, version: kind.version }) : kind;
  });
  // The version that was saved is the preferred one.
  const kinds: Kind[] = [];
  for (const kind of [...shown, ...known]) {
    const others = kinds.filter(({ id }) => id === kind.id);
    if (!others.some(({ version }) => version === kind.version))
      kinds.push({ ...kind, preferred: others.length === 0 });
  }
  return { catalog: new Catalog(kinds), present: new Set(shown.map(({ id }) => id)), guessed };
}
