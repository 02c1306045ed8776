/** Kinship, its policy and its rights, and what an administrator does to them. */
import {
  Controller,
  eventually,
  GiveUp,
  gone,
  install,
  obj,
  policy,
  readyCondition,
  rule,
  type Cluster,
  type Fields,
  type Obj,
} from '../../support/index.ts';
import type { Dice } from '../../controller/chaos/dice.ts';
import { CHILD_KINDS, GROUPS, WITH, type Group, type History } from './model.ts';

const NAME = 'twin';
const RBAC = 'rbac.authorization.k8s.io';
const READ = ['get', 'list', 'watch'];
const ALL_VERBS = [...READ, 'patch'];
const LINKS = {
  Retain: { link: 'Owner' },
  Delete: { link: 'Owner', onParentDelete: 'Delete' },
  Tracking: { link: 'Tracking' },
  Merge: { link: 'Tracking', onGuardTaken: 'Merge' },
  Anchor: { link: 'Tracking', onGuardTaken: 'Anchor' },
  Protect: { link: 'Protect' },
};

export class Installation {
  controller!: Controller;
  readonly links: Record<Group, keyof typeof LINKS> = {
    owned: 'Retain',
    tracked: 'Tracking',
    merged: 'Merge',
    protected: 'Protect',
    disposable: 'Delete',
  };
  /** Present while Kinship cannot write, or has been told not to. */
  private mend: (() => Promise<unknown>) | undefined;
  private deck: string[] = [];

  /** Each one that hinders Kinship returns what mends it. */
  private readonly changes: Record<string, () => Promise<(() => Promise<unknown>) | void>> = {
    'Kinship is killed and started again': () => this.controller.restart(),
    'the policy is edited': () => this.editLinks(),
    'the policy is edited while Kinship is down': async () => {
      await this.controller.kill();
      await this.editLinks();
      await this.controller.restart();
    },
    'Kinship is killed': async () => {
      await this.controller.kill();
      return () => this.controller.restart();
    },
    'the policy is put in Audit': async () => {
      await this.putPolicy({ mode: 'Audit' });
      return () => this.putPolicy();
    },
    "the policy's label is mistyped": async () => {
      await this.putPolicy({ key: 'bd' });
      return () => this.putPolicy();
    },
    'the policy is deleted': async () => {
      await this.deletePolicy();
      return () => this.putPolicy();
    },
    'Kinship loses the right to patch': async () => {
      await this.grant(READ);
      return () => this.grant(ALL_VERBS);
    },
    'Kinship is started again without the right to read parents': async () => {
      await this.grant(ALL_VERBS, ['disks']);
      await this.controller.restart();
      return () => this.grant(ALL_VERBS);
    },
  };

  /** @param dealsFromTop Two short runs with the same dice make every change between them if they differ in this. */
  constructor(
    private readonly cluster: Cluster,
    private readonly history: History,
    private readonly dice: Dice,
    private readonly dealsFromTop: boolean,
  ) {}

  get hindered(): boolean {
    return this.mend !== undefined;
  }

  async start(): Promise<void> {
    const { cluster } = this;
    await install(cluster);
    await this.grant(ALL_VERBS);
    const roleRef = { apiGroup: RBAC, kind: 'ClusterRole', name: NAME };
    const subjects = [{ kind: 'ServiceAccount', name: 'kinship', namespace: 'kinship-system' }];
    await cluster.create(obj(`${RBAC}/v1`, 'ClusterRoleBinding', NAME, undefined, {}, { roleRef, subjects }));
    await this.putPolicy();
    this.controller = await Controller.start(cluster, { kubeconfig: await cluster.serviceAccountKubeconfig() });
  }

  /** Makes the next change. Every change comes once before any comes twice. */
  async change(): Promise<void> {
    if (this.deck.length === 0) this.deck = this.dice.shuffled(Object.keys(this.changes));
    const name = (this.dealsFromTop ? this.deck.shift() : this.deck.pop())!;
    this.mend = (await this.changes[name]!()) ?? undefined;
    this.history.add(`${name}; its links are ${JSON.stringify(this.links)}`);
  }

  /** Ends whatever hinders Kinship. */
  async recover(): Promise<void> {
    if (!this.mend) return;
    await this.mend();
    this.mend = undefined;
    this.history.add('Kinship, its policy and its rights are in order again');
  }

  /** Waits as `kubectl wait` would, and then until Kinship has no work queued. */
  async ready(): Promise<void> {
    const { generation } = (await this.cluster.get(this.policy()))!.metadata;
    const isReady = async () => {
      const ready = await readyCondition(this.cluster, NAME);
      if (ready?.message?.includes('kinship-confinement')) throw new GiveUp(JSON.stringify(ready));
      if (ready?.status !== 'True' || ready.observedGeneration !== generation) throw new Error(JSON.stringify(ready));
      return (await this.controller.metric('workqueue_depth')) === 0;
    };
    await eventually(isReady, 'the policy is Ready', 120);
  }

  /** Returns once Kinship has withdrawn the policy's links. */
  async deletePolicy(): Promise<void> {
    await this.cluster.delete(this.policy());
    await gone(this.cluster, this.policy());
  }

  private editLinks(): Promise<void> {
    const { dice, links } = this;
    for (const group of GROUPS) {
      if (group === 'disposable') links[group] = links[group] === 'Delete' ? 'Retain' : 'Delete';
      else if (dice.chance(40)) links[group] = dice.pick(['Retain', 'Tracking', 'Merge', 'Anchor', 'Protect'] as const);
    }
    return this.putPolicy();
  }

  private policy({ mode = 'Enforce', key = 'db' } = {}): Obj {
    const namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': WITH } };
    const rules = GROUPS.map((group) =>
      rule(
        { kinds: CHILD_KINDS, namespaceSelector, selector: { matchLabels: { group } } },
        { label: { key } },
        // The roll-up has Kinship write to the parents too.
        { name: group, ...LINKS[this.links[group]], ...(group === 'owned' && { health: { rollUp: {} } }) },
      ),
    );
    return policy(NAME, { kinds: ['Db.example.com'], namespaceSelector }, rules, { mode });
  }

  private async putPolicy(options?: Fields): Promise<void> {
    const wanted = this.policy(options);
    if (await this.cluster.get(wanted)) await this.cluster.patch(wanted, { spec: wanted.spec });
    else await this.cluster.create(wanted);
  }

  private grant(verbs: string[], customResources = ['dbs', 'disks']): Promise<Obj> {
    const rules = [
      { apiGroups: [''], resources: ['configmaps', 'persistentvolumeclaims'], verbs },
      { apiGroups: ['example.com'], resources: customResources, verbs },
      { apiGroups: ['acid.zalan.do'], resources: ['postgresqls'], verbs },
      { apiGroups: [''], resources: ['namespaces'], verbs: READ },
    ];
    return this.cluster.apply(obj(`${RBAC}/v1`, 'ClusterRole', NAME, undefined, {}, { rules }));
  }
}
