/** Compares what exists on the two sides. It knows the promises and their exceptions, and nothing of how Kinship decides. */
import { isDeepStrictEqual } from 'node:util';
import {
  collected,
  eventually,
  INSTANCE,
  SYNC_OPTIONS,
  TRACKING_ID,
  type Cluster,
  type Fields,
  type Obj,
} from '../../support/index.ts';
import type { Installation } from './installation.ts';
import { BUILDERS, LAST_APPLIED, WITH, WITHOUT, type Child, type Family, type History, type Side } from './model.ts';

/** The objects of one side that are not being deleted, by name. */
type Objects = Map<string, Obj>;

const PATIENCE_SECONDS = 30;

const contentOf = ({ spec, data }: Obj) => ({ spec, data });
const syncOptions = ({ metadata }: Obj): string[] => metadata.annotations?.[SYNC_OPTIONS]?.split(',') ?? [];
const isGuarded = (live: Obj) => ['Prune=false', 'Delete=false'].every((one) => syncOptions(live).includes(one));

function find(objects: Objects, child: Child, side: Side): Obj | undefined {
  const live = objects.get(child.name);
  return live?.metadata.uid === child.uids[side] ? live : undefined;
}

function isAtRisk(live: Obj): boolean {
  const { labels, annotations = {}, ownerReferences } = live.metadata;
  if (ownerReferences || isGuarded(live)) return false;
  return INSTANCE in labels || (TRACKING_ID in annotations && annotations['helm.sh/resource-policy'] !== 'keep');
}

/** Argo CD leaves the same sign under label tracking, so Kinship adds nothing to such an object. */
function looksApplied({ kind, metadata }: Obj): boolean {
  const applied = JSON.parse(metadata.annotations?.[LAST_APPLIED] ?? '{}');
  return applied.kind === kind && applied.metadata.labels?.[INSTANCE] !== undefined;
}

export class Oracle {
  /** How much was put to the test: a run in which these stay at zero has shown nothing. */
  readonly totals = { comparisons: 0, savedByKinship: 0 };
  private readonly faults: string[] = [];

  constructor(
    private readonly cluster: Cluster,
    private readonly families: Family[],
    private readonly installation: Installation,
    private readonly history: History,
  ) {}

  /** Notes the children that the policy, as it is now, allows to have a Delete link. */
  noteDeleteLinks(): void {
    for (const child of this.children()) child.mayHaveDeleteLink ||= this.installation.links[child.group] === 'Delete';
  }

  /** Gives an unhindered Kinship the time to protect what it has promised to. From then on, those children must not be lost. */
  async awaitProtection(): Promise<void> {
    if (this.installation.hindered) return;
    await this.installation.ready();
    let objects: Objects = new Map();
    const promised = () => this.children().filter((child) => this.isPromised(child, find(objects, child, WITH)));
    const atRisk = () => promised().filter((child) => isAtRisk(objects.get(child.name)!));
    const allSafe = async () => {
      objects = await this.read(WITH);
      return atRisk().length === 0;
    };
    await eventually(allSafe, 'the children are protected', PATIENCE_SECONDS).catch(() => {
      this.faults.push(...atRisk().map((child) => this.describe(child, 'was left unprotected', objects)));
    });
    await this.compareGuards(objects);
    for (const child of promised()) Object.assign(child, { protected: true, guardsDisturbed: false });
    for (const child of this.children()) if (!child.wiped) child.mayHaveDeleteLink = false;
    this.noteDeleteLinks();
  }

  /** Throws if anything has been lost or changed, and then forgets the objects that are gone. */
  async compare(): Promise<void> {
    await collected(this.cluster);
    const [ours, twins] = await Promise.all([this.read(WITH), this.read(WITHOUT)]);
    for (const family of this.families) {
      const fault = this.difference(ours.get(family.name), twins.get(family.name));
      if (fault) this.faults.push(`Db/${family.name} ${fault}:\n${this.history.of(family.name)}`);
      for (const child of family.children) {
        const [live, twin] = [find(ours, child, WITH), find(twins, child, WITHOUT)];
        const lostProtected = !live && child.protected ? 'was protected, and is lost' : undefined;
        const fault = !live && child.excused ? undefined : (this.difference(live, twin) ?? lostProtected);
        if (fault) this.faults.push(this.describe(child, fault, ours));
        if (live && !twin && child.uids[WITHOUT] && child.protected) this.totals.savedByKinship++;
        if (!twin) delete child.uids[WITHOUT];
      }
    }
    if (this.faults.length > 0) throw new Error(this.faults.join('\n\n'));
    for (const family of this.families) family.children = family.children.filter((child) => find(ours, child, WITH));
  }

  /** Guards on a twin are from Git. Their loss seldom shows as a lost object, because the next sync puts them back. */
  private async compareGuards(ours: Objects): Promise<void> {
    const twins = await this.read(WITHOUT);
    for (const child of this.children()) {
      const [live, twin] = [find(ours, child, WITH), find(twins, child, WITHOUT)];
      if (live && twin && isGuarded(twin) && !isGuarded(live))
        this.faults.push(this.describe(child, 'has guards from Git without Kinship, and none with it', ours));
    }
  }

  private difference(live: Obj | undefined, twin: Obj | undefined): string | undefined {
    if (!twin) return undefined;
    this.totals.comparisons++;
    if (!live) return 'survives without Kinship, and is lost with it';
    const [is, shouldBe] = [contentOf(live), contentOf(twin)];
    return isDeepStrictEqual(is, shouldBe)
      ? undefined
      : `has ${JSON.stringify(is)} with Kinship, and ${JSON.stringify(shouldBe)} without`;
  }

  private isPromised(child: Child, live: Obj | undefined): boolean {
    if (!live || !child.names || child.fromGit || child.hasForeignOwner || child.excused) return false;
    const contradictsMerge =
      this.installation.links[child.group] === 'Merge' && syncOptions(live).includes('Prune=true');
    return child.protected === true || !(looksApplied(live) || contradictsMerge);
  }

  private describe(child: Child, fault: string, objects: Objects): string {
    const family = this.families.find(({ children }) => children.includes(child))!;
    const now = find(objects, child, WITH)?.metadata;
    const { labels, annotations, ownerReferences, managedFields = [] }: Fields = now ?? {};
    const managers = managedFields.map(({ manager }: Fields) => manager);
    const metadata = now ? `\n  It has ${JSON.stringify({ labels, ownerReferences, managers, annotations })}` : '';
    return `${child.kind}/${child.name} ${fault}:\n${this.history.of(family.name, child.name)}${metadata}`;
  }

  private children(): Child[] {
    return this.families.flatMap(({ children }) => children);
  }

  private async read(side: Side): Promise<Objects> {
    const kinds = Object.values(BUILDERS).map((build) => build('', side));
    const lists = await Promise.all(kinds.map(({ apiVersion, kind }) => this.cluster.list(apiVersion, kind, side)));
    const living = lists.flat().filter(({ metadata }) => !metadata.deletionTimestamp);
    return new Map(living.map((object) => [object.metadata.name, object]));
  }
}
