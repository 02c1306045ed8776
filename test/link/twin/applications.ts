/** The Application of each side, and what Argo CD is asked to do with both. */
import { application, eventually, waitFor, type ArgoCd, type Fields, type Obj } from '../../support/index.ts';
import {
  BUILDERS,
  bystander,
  manifestOf,
  parentGoes,
  parentOf,
  SIDES,
  WITHOUT,
  type Child,
  type Family,
  type Side,
} from './model.ts';

/** An Application with one object of each kind, which shows how far Argo CD's watches have come. */
const MARKERS = 'markers';
const markers = () => Object.values(BUILDERS).map((build) => build('marker', MARKERS));

/** For each side, the phase in which a sync ended, or `Refused` if Argo CD would not start it. */
export type Outcomes = Record<Side, string>;

async function outcomesOf(sync: (side: Side) => Promise<string>): Promise<Outcomes> {
  return Object.fromEntries(await Promise.all(SIDES.map(async (side) => [side, await sync(side)])));
}

export class Applications {
  constructor(
    private readonly argo: ArgoCd,
    private readonly families: Family[],
  ) {}

  async start(): Promise<void> {
    await Promise.all([this.argo.deploy(MARKERS, markers()), this.sync()]);
  }

  /** Commits and syncs with pruning. An Application that was deleted is created again. */
  async sync(): Promise<Outcomes> {
    const { argo, families } = this;
    families.filter(({ inGit }) => !inGit).forEach(parentGoes);
    // A borrowed tracking-id outlasts the loss of the guards or of the hook, but not of both.
    this.excuse((child) => child.guardsDisturbed && child.hookStripped);
    return outcomesOf(async (side) => {
      if (await argo.cluster.get(application(side))) {
        await argo.commit(side, this.repository(side));
        const { phase, message } = await argo.sync(side);
        if (phase !== 'Succeeded') return `${phase}: ${message}`;
      } else await argo.deploy(side, this.repository(side));
      for (const parent of await argo.cluster.list('example.com/v1beta1', 'Db', side)) {
        families.find(({ name }) => name === parent.metadata.name)!.lastSeen[side] = parent;
      }
      return 'Succeeded';
    });
  }

  /** Commits nothing at all, as a broken template would, and lets Argo CD sync automatically for that one commit. */
  async commitNothing(): Promise<Outcomes> {
    const { argo } = this;
    const outcomes = await outcomesOf(async (side) => {
      await argo.commit(side, []);
      const { revision } = (await argo.refresh(side, 'hard')).sync;
      const automated = { prune: true, allowEmpty: false };
      await argo.cluster.patch(application(side), { spec: { syncPolicy: { automated } } });
      const outcome = await waitFor(async () => {
        const { conditions = [], operationState } = await argo.refresh(side);
        if (operationState?.operation.sync.revision === revision)
          return operationState.finishedAt && operationState.phase;
        return conditions.some(({ message }: Fields) => message.includes('wipe out all resources')) && 'Refused';
      }, `Argo CD syncs the empty commit of ${side}, or refuses to`);
      await argo.cluster.patch(application(side), { spec: { syncPolicy: null } });
      return outcome;
    });
    if (outcomes[WITHOUT] !== 'Refused') this.families.forEach(parentGoes);
    return outcomes;
  }

  async delete(): Promise<void> {
    this.families.forEach(parentGoes);
    this.excuse((child) => child.guardsDisturbed);
    await Promise.all(SIDES.map((side) => this.argo.delete(side)));
  }

  /** Waits until Argo CD has seen every write so far. It would otherwise act on a different moment on each side. */
  async caughtUp(): Promise<void> {
    const { argo } = this;
    const change = { metadata: { annotations: { touched: String(performance.now()) } } };
    const touched = await Promise.all(markers().map((marker) => argo.cluster.patch(marker, change)));
    await eventually(async () => {
      await argo.refresh(MARKERS);
      const { nodes } = await argo.api('GET', `/api/v1/applications/${MARKERS}/resource-tree`);
      return touched.every(({ metadata }) =>
        nodes.some((node: Fields) => node.resourceVersion === metadata.resourceVersion),
      );
    }, 'Argo CD has seen the markers');
  }

  /** A borrowed tracking-id whose protection was stripped is a documented risk for as long as Kinship cannot write. */
  private excuse(isStripped: (child: Child) => boolean | undefined): void {
    if (this.argo.tracking === 'label') return;
    for (const child of this.families.flatMap(({ children }) => children)) child.excused ||= isStripped(child);
  }

  private repository(side: Side): Obj[] {
    const manifests = this.families.flatMap((family) => [
      ...(family.inGit ? [parentOf(family, side)] : []),
      ...family.children.flatMap((child) => (child.inGit ? [manifestOf(child, side, child.inGit)] : [])),
    ]);
    return [bystander(side), ...manifests];
  }
}
