import type { ArgoCd } from './argocd.ts';
import { keyOf, type Fields, type Obj } from './objects.ts';
import {
  FIXTURES,
  gitObjects,
  namespacesOf,
  objectOf,
  playOperator,
  readFixture,
  type Child,
  type Completion,
  type Fixture,
} from './operator-fixtures.ts';
import { eventually } from './wait.ts';

/** Applying an object is the most expensive thing that Argo CD does here, and pruning does not depend on these. */
const CHEAP_SYNC = ['ApplyOutOfSyncOnly=true', 'Validate=false'];

/** One Application with operator fixtures side by side. They reuse names, so objects are told apart by namespace too. */
export class Stage {
  readonly fixtures: Record<string, Fixture>;
  readonly nearMisses: Record<string, Obj[]> = {};
  private readonly completions: Completion[] = [];
  private nodes: Fields[] = [];
  private orphans: Fields[] = [];

  constructor(
    private readonly argo: ArgoCd,
    readonly app: string,
    names = FIXTURES,
  ) {
    this.fixtures = Object.fromEntries(names.map((name) => [name, readFixture(name, app)]));
  }

  /** Bare children stay bare until `complete` is called. Argo CD lists the orphans of the first fixture only. */
  async deploy(): Promise<this> {
    const { cluster } = this.argo;
    const fixtures = Object.values(this.fixtures);
    await Promise.all(fixtures.flatMap(namespacesOf).map((name) => cluster.namespace(name)));
    const options = { namespace: fixtures[0]!.namespaces[0], syncOptions: CHEAP_SYNC };
    await this.argo.deploy(this.app, fixtures.flatMap(gitObjects), options);
    const play = async ([name, fixture]: [string, Fixture]): Promise<void> => {
      this.nearMisses[name] = await playOperator(cluster, fixture, (one) => this.completions.push(one));
    };
    await Promise.all(Object.entries(this.fixtures).map(play));
    return this;
  }

  /** Sends the operators' later updates. */
  async complete(): Promise<void> {
    await Promise.all(this.completions.splice(0).map((completion) => completion()));
  }

  /** Syncs with pruning, and returns the finished `operationState`. */
  sync(): Promise<Fields> {
    return this.argo.sync(this.app, CHEAP_SYNC);
  }

  /** Reads the tree afresh. */
  async look(): Promise<void> {
    await this.argo.refresh(this.app);
    const tree = await this.argo.api('GET', `/api/v1/applications/${this.app}/resource-tree`);
    [this.nodes, this.orphans] = [tree.nodes, tree.orphanedNodes ?? []];
  }

  /** Waits for the tree to pass `check`. It tries the last tree that was read first, because a refresh is slow. */
  async shows(check: () => void): Promise<void> {
    let attempts = 0;
    const attempt = async (): Promise<void> => {
      if (attempts++ > 0) await this.look();
      check();
    };
    await eventually(attempt, `the tree of ${this.app} is as expected`);
  }

  /** `top`, `under Kind/name` or `hidden`. */
  place(object: Obj): string {
    const node = this.node(keyOf(object), object.metadata.namespace);
    if (!node) return 'hidden';
    const parents = (node.parentRefs ?? []).filter(({ kind }: Fields) => kind !== 'Namespace');
    return parents.length > 0 ? `under ${parents.map(({ kind, name }: Fields) => `${kind}/${name}`).join()}` : 'top';
  }

  isOrphan(object: Obj): boolean {
    return this.orphans.some(({ kind, name }) => `${kind}/${name}` === keyOf(object));
  }

  /** What Argo CD says of the objects in a fixture's `health`. */
  health(name: string): Fields {
    const { health, namespaces } = this.fixtures[name]!;
    return Object.fromEntries(Object.keys(health).map((key) => [key, this.node(key, namespaces[0])?.health?.status]));
  }

  /** `read` of each child of a fixture, by the child's `Kind/name`. */
  byChild<T>(name: string, read: (object: Obj, child: Child) => T): Record<string, T> {
    const fixture = this.fixtures[name]!;
    const objects = fixture.children.map((child) => [objectOf(fixture, child), child] as const);
    return Object.fromEntries(objects.map(([object, child]) => [keyOf(object), read(object, child)]));
  }

  /** The children of a fixture that are gone, or going. */
  async lost(name: string): Promise<string[]> {
    const lost = [];
    for (const [key, object] of Object.entries(this.byChild(name, (object) => object))) {
      const live = await this.argo.cluster.get(object);
      if (!live || live.metadata.deletionTimestamp) lost.push(key);
    }
    return lost;
  }

  private node(key: string, namespace?: string): Fields | undefined {
    return this.nodes.find((node) => `${node.kind}/${node.name}` === key && node.namespace === namespace);
  }
}
