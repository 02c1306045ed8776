/** What the twin test remembers about the objects that it has made. */
import { crd, obj, pvc, type Cluster, type Fields, type Obj } from '../../support/index.ts';
import type { Dice } from '../../controller/chaos/dice.ts';

/** The names of the two namespaces, and of their Applications. Kinship's policy selects only the first. */
export const SIDES = ['with-kinship', 'without-kinship'] as const;
export type Side = (typeof SIDES)[number];
export const [WITH, WITHOUT] = SIDES;

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
export const HOOK = 'argocd.argoproj.io/hook';
export const RESOURCE_POLICY = 'helm.sh/resource-policy';

/** The other version lacks a field of the storage version, v1beta1, so a write at the other version drops that field. */
function lossyCrd(kind: string, otherVersion: string): Obj {
  const version = (name: string, storage: boolean, ...fields: string[]) => {
    const spec = { type: 'object', properties: Object.fromEntries(fields.map((field) => [field, { type: 'string' }])) };
    return { name, served: true, storage, schema: { openAPIV3Schema: { type: 'object', properties: { spec } } } };
  };
  const definition = crd('example.com', kind);
  definition.spec.versions = [version('v1beta1', true, 'size', 'onDelete'), version(otherVersion, false, 'size')];
  return definition;
}

/**
 * A Db loses the field at its preferred version, and a Disk at the version that the policy names. A child's preferred
 * version must be whole, because the garbage collector writes at that version when it removes a dead reference.
 */
export const CRDS = [lossyCrd('Db', 'v1'), lossyCrd('Disk', 'v1alpha1'), crd('acid.zalan.do', 'postgresql')];
export const CHILD_KINDS = [
  'ConfigMap',
  'PersistentVolumeClaim',
  'Disk.v1alpha1.example.com',
  'postgresql.acid.zalan.do',
];

const custom = (kind: string) => (name: string, namespace: string, meta?: Fields) =>
  obj('example.com/v1beta1', kind, name, namespace, meta, { spec: { size: '1Gi', onDelete: 'Keep' } });

export const BUILDERS = {
  Db: custom('Db'),
  Disk: custom('Disk'),
  /** A child that has an operator and a disk of its own. */
  postgresql: (name: string, namespace: string, meta?: Fields) =>
    obj('acid.zalan.do/v1', 'postgresql', name, namespace, meta, { spec: { numberOfInstances: 1 } }),
  PersistentVolumeClaim: pvc,
  ConfigMap: (name: string, namespace: string, meta?: Fields) =>
    obj('v1', 'ConfigMap', name, namespace, meta, { data: { name } }),
};
export type Kind = keyof typeof BUILDERS;
export const OWN_KINDS = Object.values(BUILDERS).map((build) => build('', ''));

/** Each group of children has a rule of its own. Only the rule for `disposable` ever makes a Delete link. */
export const GROUPS = ['owned', 'tracked', 'merged', 'protected', 'disposable'] as const;
export type Group = (typeof GROUPS)[number];

export interface Child {
  kind: Kind;
  name: string;
  group: Group;
  /** The parent that its label names, if it has that label. */
  names?: string;
  /** A side has no entry once its object is gone. An object that a sync creates in its place is another one. */
  uids: Partial<Record<Side, string>>;
  /** The annotations of its manifest, while it is in Git. */
  inGit?: Fields;
  /** It has been in Git, and no operator has taken it over since. */
  fromGit?: boolean;
  hasForeignOwner?: boolean;
  /** Someone has applied its live YAML, Kinship's part included. */
  reapplied?: boolean;
  /** Its managedFields were wiped, after which a Delete link cannot always be recognised. */
  wiped?: boolean;
  /** Kinship has had the chance to protect it, and nobody has changed its protection or its exposure since. */
  protected?: boolean;
  /** Someone has changed its guards, and Kinship has not had the chance to answer. */
  guardsDisturbed?: boolean;
  /** Someone has removed its hook annotation, and Kinship has not had the chance to answer. */
  hookStripped?: boolean;
  /** How often someone may have undone its link. */
  undone: number;
  mayHaveDeleteLink?: boolean;
  /** At some time its rule has allowed Kinship to give it an ownerReference. */
  mayHaveOwners?: boolean;
  /** A documented exception allows it to be lost. */
  excused?: boolean;
}

export interface Family {
  /** The parent's name. */
  name: string;
  /** Each family has its own, so that families can act concurrently and a seed still fixes what each does. */
  dice: Dice;
  inGit: boolean;
  /** Of the parent's manifest. */
  annotations: Fields;
  /** The parent as its operator last saw it. */
  lastSeen: Partial<Record<Side, Obj>>;
  children: Child[];
  childrenMade: number;
}

export function parentOf(family: Family, side: Side): Obj {
  return BUILDERS.Db(family.name, side, { annotations: family.annotations });
}

/** A disk from Git that no rule selects. Kinship never writes to it, and so only a side effect can cost it. */
export const bystander = (side: Side) => pvc('orders', side);

/** The child as its operator would write it, before it copies anything. */
export function manifestOf(child: Child, side: Side, annotations?: Fields): Obj {
  const labels = { group: child.group, ...(child.names && { db: child.names }) };
  return BUILDERS[child.kind](child.name, side, { labels, annotations });
}

/** Call this whenever a child is forgotten, so that the side without Kinship keeps nothing that the other lacks. */
export async function deleteTwin(cluster: Cluster, child: Child): Promise<void> {
  await cluster.send('DELETE', await cluster.path(manifestOf(child, WITHOUT)));
}

/** Call this whenever a family's parent is deleted, by whatever means. */
export function parentGoes(family: Family): void {
  for (const child of family.children) child.excused ||= child.mayHaveDeleteLink;
}

/** The steps so far. A step with no subject concerns every object. */
export class History {
  private readonly steps: { text: string; subject?: string }[] = [];

  add(text: string, subject?: string): void {
    this.steps.push({ text, subject });
  }

  /** From the first step of the object that is named last. */
  of(...subjects: string[]): string {
    const first = this.steps.findIndex(({ subject }) => subject === subjects.at(-1));
    return this.steps
      .slice(Math.max(first, 0))
      .filter(({ subject }) => !subject || subjects.includes(subject))
      .map(({ text, subject }) => `  ${subject ? `${subject}: ` : ''}${text}`)
      .join('\n');
  }
}
