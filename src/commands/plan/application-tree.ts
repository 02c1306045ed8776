/** An Application's tree: what Argo CD puts at its top level, and the family of each of those objects. */
import { APPLICATION } from '../../argocd/application.ts';
import type { Application } from '../../argocd/argocd.ts';
import { Projection } from '../../cache/projection.ts';
import { transform } from '../../cache/transform.ts';
import type { CachedObject } from '../../model/cached-object.ts';
import type { Reader } from '../../read/reader.ts';
import { inOrder } from '../../evaluator/changes.ts';
import { FamilyWalk, type FamilyMember, type FamilyReport } from './family.ts';
import { findObject, type ObjectArgument } from '../../read/find-object.ts';
import { planChanges, type CommandScope } from './plan.ts';

/** Without `-n`, an Application is also found outside the context's namespace, if only one has the name. */
function findApplication(
  { name, namespace: own }: ObjectArgument,
  { namespace: usual, installation }: Reader,
  scope: CommandScope,
): [trackingName: string, Application] | undefined {
  const [namespace, chosen] = [own ?? usual, own ?? scope.namespace];
  const named = [...(installation.applications ?? [])].filter(([, one]) => one.name === name);
  return named.find(([, one]) => one.namespace === namespace) ?? (!chosen && named.length === 1 ? named[0] : undefined);
}

function entryFor({ namespace, name }: Application): CachedObject {
  return transform({ metadata: { namespace, name } }, new Projection(APPLICATION), []);
}

function noteOnApplication(name: string, { installation }: Reader): string {
  return `the Argo CD in ${installation.namespace} does not deploy Application ${name} to this cluster: see --context, --argocd-context and --argocd-namespace`;
}

export async function readApplicationTree(
  subject: ObjectArgument,
  reader: Reader,
  scope: CommandScope,
): Promise<FamilyReport> {
  const { instanceLabels } = scope;
  const [name, application] = findApplication(subject, reader, scope) ?? [subject.name];
  // An Application's tree can hold any kind, in any namespace.
  const all = await planChanges(reader, { instanceLabels, kinds: 'drawn', predicts: 'objects' });
  const { store } = all.snapshot;
  const isLocal = application && store.get(APPLICATION.id, application.namespace, application.name);
  const root = application
    ? isLocal || entryFor(application)
    : findObject(subject, APPLICATION, subject.namespace ?? reader.namespace, store);
  const { predictor } = await reader.predictorFor(store, { instanceLabels, also: application });
  const top = [...store.entries()].filter((entry) => {
    const { drawn, claim } = predictor.of(entry);
    return drawn === 'top' && claim?.name === name && entry !== root;
  });

  const walk = new FamilyWalk(all, root, predictor);
  const member = (entry: CachedObject): FamilyMember => ({ ...walk.memberFor(entry), isTopLevel: true });
  const fromGit = top.filter((entry) => predictor.of(entry).inGit).sort(inOrder);
  walk.reserve(fromGit);
  const children = [...fromGit.map(member), ...walk.childrenOf(root)];
  // Argo CD draws a child with a Tracking link at the top level. Here it is under its parent, if that is in the tree.
  for (const entry of top.sort(inOrder)) if (!walk.hasMet(entry)) children.push(member(entry));
  const isElsewhere = predictor.argocd.applications?.has(name) === false;
  const notes = [...(isElsewhere ? [noteOnApplication(subject.name, reader)] : []), ...all.notes];
  return { family: { entry: root, children }, plan: all, notes };
}
