/** The Application of each side, and what Argo CD is asked to do with both. */
import { application, eventually, type ArgoCd, type Fields, type Obj } from '../../support/index.ts';
import { BUILDERS, manifestOf, parentGoes, parentOf, SIDES, type Family, type Side } from './model.ts';

/** An Application with one object of each kind, which shows how far Argo CD's watches have come. */
const MARKERS = 'markers';
const markers = () => Object.values(BUILDERS).map((build) => build('marker', MARKERS));

export class Applications {
  constructor(
    private readonly argo: ArgoCd,
    private readonly families: Family[],
  ) {}

  async start(): Promise<void> {
    await Promise.all([this.argo.deploy(MARKERS, markers()), this.sync()]);
  }

  /** Commits and syncs with pruning. An Application that was deleted is created again. */
  async sync(): Promise<void> {
    const { argo, families } = this;
    families.filter(({ inGit }) => !inGit).forEach(parentGoes);
    const syncSide = async (side: Side) => {
      if (await argo.cluster.get(application(side))) {
        await argo.commit(side, this.repository(side));
        const { phase, message } = await argo.sync(side);
        if (phase !== 'Succeeded') throw new Error(`${side} did not sync: ${message}`);
      } else await argo.deploy(side, this.repository(side));
      for (const parent of await argo.cluster.list('example.com/v1beta1', 'Db', side)) {
        families.find(({ name }) => name === parent.metadata.name)!.lastSeen[side] = parent;
      }
    };
    await Promise.all(SIDES.map(syncSide));
  }

  async delete(): Promise<void> {
    for (const family of this.families) {
      parentGoes(family);
      // A borrowed tracking-id whose guards were stripped is a documented risk for as long as Kinship cannot write.
      for (const child of family.children) child.excused ||= child.guardsDisturbed && this.argo.tracking !== 'label';
    }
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

  private repository(side: Side): Obj[] {
    return this.families.flatMap((family) => [
      ...(family.inGit ? [parentOf(family, side)] : []),
      ...family.children.flatMap((child) => (child.inGit ? [manifestOf(child, side, child.inGit)] : [])),
    ]);
  }
}
