/** What an object carries for Argo CD and the garbage collector, judged without Kinship's code. */
import { COMPARE_OPTIONS, INSTANCE, SYNC_OPTIONS, TRACKING_ID, type Fields, type Obj } from '../../support/index.ts';

const HOOK = 'argocd.argoproj.io/hook';
const RESOURCE_POLICY = 'helm.sh/resource-policy';
const SHORT: Record<string, string> = {
  [`${SYNC_OPTIONS}: Prune=false,Delete=false,SetBy=kinship`]: 'sync guard',
  [`${COMPARE_OPTIONS}: IgnoreExtraneous,SetBy=kinship`]: 'compare guard',
  [`${RESOURCE_POLICY}: keep`]: 'keep',
};

/** The id of a cluster-scoped object has its Application's namespace, which is always `shop` here. */
const namesItself = ({ kind, metadata: { namespace = 'shop', name, annotations } }: Obj): boolean =>
  annotations?.[TRACKING_ID]?.endsWith(`/${kind}:${namespace}/${name}`) === true;

/** Its owners and then its annotations in short words, but for Kinship's own records. */
export function marksOf(object: Obj): string {
  const { ownerReferences = [], annotations = {} } = object.metadata;
  const owners = ownerReferences.map(({ kind, name }: Fields) => (kind === 'Namespace' ? 'anchor' : `${kind}/${name}`));
  const marks = Object.entries<string>(annotations).flatMap(([key, value]) => {
    if (key.startsWith('kinship.dev/')) return [];
    if (key === TRACKING_ID) return namesItself(object) ? 'own id' : "parent's id";
    if (key === 'helm.sh/hook') return 'Helm hook';
    return SHORT[`${key}: ${value}`] ?? ([SYNC_OPTIONS, COMPARE_OPTIONS].includes(key) ? value : key.split('/')[1]);
  });
  return [...owners.sort(), ...marks.sort()].join(' + ');
}

/** Whether a sync with pruning, or the deletion of its Application, would have Argo CD delete it. */
export function isAtRisk(object: Obj): boolean {
  const { ownerReferences, labels = {}, annotations = {} } = object.metadata;
  const options = annotations[SYNC_OPTIONS]?.split(',') ?? [];
  if (ownerReferences || !(INSTANCE in labels || TRACKING_ID in annotations)) return false;
  const isPruned =
    (INSTANCE in labels || namesItself(object)) && !options.includes('Prune=false') && !annotations[HOOK];
  return isPruned || !(options.includes('Delete=false') || annotations[RESOURCE_POLICY] === 'keep');
}
