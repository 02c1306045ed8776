/** What each child should carry, worked out from the manual. It shares no code with the product. */
import { HOOK, keyOf, SYNC_OPTIONS, TRACKING_ID, type Cluster, type Fields, type Obj } from '../../support/index.ts';
import { CHILD_KINDS, hasForeignOwner, isExposed } from './changes.ts';

/** Sorted and joined: `anchor`, `guards`, `hook`, `owner=<UID>`, `tracking=<id>`. */
type Marks = string;

interface Verdict {
  rule: Fields;
  /** Absent if the parent that is named does not exist, or is ambiguous. */
  parent?: Obj;
}

const PROTECTIONS = ['', 'anchor', 'guards'];

const isAudit = ({ spec }: Obj) => spec.mode === 'Audit';

function marksOn({ metadata: { ownerReferences = [], annotations = {} } }: Obj, anchorUid: string): Marks {
  return [
    ...ownerReferences
      .filter(({ controller }: Fields) => !controller)
      .map(({ uid }: Fields) => (uid === anchorUid ? 'anchor' : `owner=${uid}`)),
    ...(annotations[SYNC_OPTIONS] === 'Prune=false,Delete=false,SetBy=kinship' ? ['guards'] : []),
    ...(annotations[HOOK] ? ['hook'] : []),
    ...(annotations[TRACKING_ID] ? [`tracking=${annotations[TRACKING_ID]}`] : []),
  ]
    .sort()
    .join(' ');
}

/** Undefined if the matcher names no parent. */
function match(matcher: Fields, { metadata }: Obj, parents: Obj[]): { parent?: Obj } | undefined {
  const find = (name: string) => parents.find((parent) => parent.metadata.name === name);
  if (matcher.parentField) {
    const claimants = parents.filter(({ spec }) => spec.members.includes(metadata.name));
    return claimants.length > 0 ? { parent: claimants.length === 1 ? claimants[0] : undefined } : undefined;
  }
  if (matcher.name) {
    const parent = find(metadata.name.split('-')[0]);
    return parent && { parent };
  }
  const name = (matcher.annotation ? metadata.annotations : metadata.labels)?.db;
  return name ? { parent: find(name) } : undefined;
}

function verdictOf({ spec }: Obj, child: Obj, parents: Obj[]): Verdict | undefined {
  for (const rule of spec.rules) {
    const { kinds, selector } = rule.children;
    if (!kinds.includes(child.kind)) continue;
    if (Object.entries(selector.matchLabels ?? {}).some(([key, value]) => child.metadata.labels[key] !== value))
      continue;
    const outcome = rule.match?.map((matcher: Fields) => match(matcher, child, parents)).find(Boolean);
    if (rule.match && !outcome) continue;
    if (rule.link !== 'Protect' || isExposed(child)) return { rule, ...outcome };
    if (outcome) return undefined;
  }
  return undefined;
}

function marksFor({ rule, parent }: Verdict, child: Obj): Marks {
  const [application] = parent?.metadata.annotations?.[TRACKING_ID]?.split(':') ?? [];
  const { namespace, name } = child.metadata;
  if (rule.link === 'Owner' && parent)
    return `${rule.onParentDelete === 'Delete' ? '' : 'anchor '}owner=${parent.metadata.uid}`;
  if (rule.link === 'Tracking' && application)
    return `guards hook tracking=${application}:/${child.kind}:${namespace}/${name}`;
  if (!isExposed(child)) return '';
  return rule.link === 'Tracking' || (rule.link === 'Protect' && child.kind === 'Secret') ? 'guards' : 'anchor';
}

function isFrozen({ metadata }: Obj, policies: Obj[]): boolean {
  const audited = policies.filter(isAudit).map((one) => `kinship/${one.metadata.name}`);
  return metadata.managedFields.some(({ manager }: Fields) => audited.includes(manager));
}

/**
 * Protection can outlast its policy. It goes once it is not needed, but only if an enforcing policy watches the kind
 * and no Audit policy matches the child.
 */
function isFrozenLeftover(child: Obj, policies: Obj[], parents: Obj[]): boolean {
  const alive = policies.map((one) => `kinship/${one.metadata.name}`);
  if (child.metadata.managedFields.some(({ manager }: Fields) => alive.includes(manager))) return false;
  const watchesKind = ({ spec }: Obj) => spec.rules.some(({ children }: Fields) => children.kinds.includes(child.kind));
  return (
    !policies.some((policy) => !isAudit(policy) && watchesKind(policy)) ||
    policies.some((policy) => isAudit(policy) && verdictOf(policy, child, parents))
  );
}

/** More than one answer is right only where the past counts: under Audit (undefined: anything), and for protection that stays. */
function allowed(child: Obj, policies: Obj[], parents: Obj[]): Marks[] | undefined {
  const near = parents.filter(({ metadata }) => metadata.namespace === child.metadata.namespace);
  const verdict = policies
    .filter((policy) => !isAudit(policy))
    .map((policy) => verdictOf(policy, child, near))
    .find(Boolean);
  if (!verdict && isFrozen(child, policies)) return undefined;
  if (!verdict && isFrozenLeftover(child, policies, near)) return PROTECTIONS;
  if (hasForeignOwner(child)) return [''];
  if (verdict) return [marksFor(verdict, child)];
  return isExposed(child) ? PROTECTIONS : [''];
}

export interface Audit {
  /** Empty if the cluster is as it should be. */
  differences: string[];
  children: Obj[];
  /** How many children have a link to a parent. */
  links: number;
  /** The exposed children that Kinship keeps from Argo CD. */
  protectedChildren: Obj[];
}

/** @param mustStayProtected The children, by UID, that were protected at the last audit and have needed it ever since. */
export async function audit(cluster: Cluster, mustStayProtected: ReadonlyMap<string, Obj>): Promise<Audit> {
  const [policies, parents, [anchor], ...lists] = await Promise.all([
    cluster.list('kinship.dev/v1alpha1', 'LinkagePolicy'),
    cluster.list('example.com/v1', 'Db'),
    cluster.list('v1', 'Namespace', undefined, { fieldSelector: 'metadata.name=kube-system' }),
    ...CHILD_KINDS.map((kind) => cluster.list('v1', kind, undefined, { labelSelector: 'tier' })),
  ]);
  const children = lists.flat();
  const differences = [...policies, ...parents, ...children]
    .filter(({ metadata }) => metadata.deletionTimestamp)
    .map((one) => `${keyOf(one)} is still being deleted`);
  for (const { metadata, status } of policies) {
    const ready = status?.conditions?.[0];
    if (ready?.status !== 'True' || ready.observedGeneration !== metadata.generation)
      differences.push(`policy ${metadata.name} is not Ready: ${ready?.message}`);
    if (status?.contests) differences.push(`policy ${metadata.name} sees a fight: ${JSON.stringify(status.contests)}`);
  }
  let links = 0;
  const protectedChildren: Obj[] = [];
  for (const child of children) {
    const [has, wanted] = [marksOn(child, anchor.metadata.uid), allowed(child, policies, parents)];
    if (has.includes('=')) links++;
    const isProtected = /anchor|guards|owner=/.test(has);
    if (isProtected && isExposed(child) && !hasForeignOwner(child)) protectedChildren.push(child);
    if (!isProtected && mustStayProtected.has(child.metadata.uid))
      differences.push(
        `${child.metadata.namespace}/${keyOf(child)} has lost its protection: ${JSON.stringify(child.metadata)}`,
      );
    if (wanted && !wanted.includes(has))
      differences.push(
        `${child.metadata.namespace}/${keyOf(child)} has "${has}", not "${wanted.join('" or "')}": ${JSON.stringify(child.metadata)}`,
      );
  }
  if (differences.length > 0)
    differences.push(
      ...policies.map(({ metadata, spec, status }) => `policy ${metadata.name}: ${JSON.stringify({ spec, status })}`),
    );
  return { differences, children, links, protectedChildren };
}
