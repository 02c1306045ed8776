/** Random changes to parents, children and policies. What is thrown never depends on what the server answers. */
import {
  ApiError,
  configMap,
  INSTANCE,
  keyOf,
  obj,
  policy,
  rule,
  TRACKING_ID,
  type Cluster,
  type Fields,
  type Obj,
} from '../../support/index.ts';
import { DB, db } from '../../support/proxy-stage.ts';
import type { Dice } from './dice.ts';

export const NAMESPACES = ['east', 'west'];
export const CHILD_KINDS = ['ConfigMap', 'Secret'];
const PARENTS = ['p0', 'p1', 'p2', 'p3'];
const POLICIES = ['a', 'b', 'c', 'd'];
const TIERS = ['gold', 'silver'];
/** Only a child whose name ends in 0 is ever selected by a `Delete` rule. */
const CHILDREN = PARENTS.flatMap((parent) => [0, 1, 2].map((n) => `${parent}-data-${n}`));
const MATCHERS = [
  { label: { key: 'db' } },
  { annotation: { key: 'db' } },
  { name: { templates: ['{parent}-data-{n}'] } },
  { parentField: { path: 'spec.members' } },
  { expression: "object.metadata.labels[?'db'].orValue('')" },
];

export function isDisposable(name: string): boolean {
  return name.endsWith('0');
}

export function isExposed({ metadata }: Obj): boolean {
  return INSTANCE in metadata.labels;
}

export function hasForeignOwner({ metadata }: Obj): boolean {
  return metadata.ownerReferences?.some(({ controller }: Fields) => controller) ?? false;
}

export class Changes {
  /** Children that must exist: the run made them, has not deleted them, and gave them no `Delete` link. */
  readonly kept = new Map<string, Obj>();
  /** Children, by UID, that were seen to be protected, and that no change since has given a reason not to be. */
  readonly mustStayProtected = new Map<string, Obj>();
  private readonly foreignOwners = new Map<string, Fields>();

  constructor(
    private readonly cluster: Cluster,
    private readonly dice: Dice,
  ) {}

  async prepare(): Promise<void> {
    for (const namespace of NAMESPACES) {
      await this.cluster.namespace(namespace);
      const { metadata } = await this.cluster.create(obj('v1', 'ServiceAccount', 'operator', namespace));
      this.foreignOwners.set(namespace, {
        apiVersion: 'v1',
        kind: 'ServiceAccount',
        name: 'operator',
        uid: metadata.uid,
        controller: true,
      });
    }
    for (const name of POLICIES) await this.putPolicy(name);
    for (let i = 0; i < 30; i++) await (i % 3 ? this.putChild() : this.putParent());
  }

  async next(): Promise<void> {
    const roll = this.dice.below(100);
    try {
      if (roll < 50) await this.putChild();
      else if (roll < 58) await this.deleteChild();
      else if (roll < 82) await this.putParent();
      else if (roll < 90) await this.deleteParent();
      else if (roll < 98) await this.putPolicy(this.dice.pick(POLICIES));
      else await this.cluster.delete(policy(this.dice.pick(POLICIES), DB, []));
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 404)) throw error;
    }
  }

  private someParent(): Obj {
    return db(this.dice.pick(PARENTS), this.dice.pick(NAMESPACES));
  }

  private someChild(): Obj {
    return { ...configMap(this.dice.pick(CHILDREN), this.dice.pick(NAMESPACES)), kind: this.dice.pick(CHILD_KINDS) };
  }

  private async putParent(): Promise<void> {
    const { dice } = this;
    const parent = this.someParent();
    const { namespace, name } = parent.metadata;
    if (dice.chance(80))
      parent.metadata.annotations = {
        [TRACKING_ID]: `${dice.pick(['shop', 'blog'])}:example.com/Db:${namespace}/${name}`,
      };
    await this.cluster.apply({ ...parent, spec: { members: CHILDREN.filter(() => dice.chance(20)) } });
  }

  private async deleteParent(): Promise<void> {
    const parent = this.someParent();
    const propagation = this.dice.pick(['Background', 'Foreground', 'Orphan'] as const);
    // Orphaning has the garbage collector take a Delete link off, and that link may be all that protects the child.
    for (const [uid, { metadata }] of propagation === 'Orphan' ? this.mustStayProtected : []) {
      if (isDisposable(metadata.name) && metadata.namespace === parent.metadata.namespace)
        this.mustStayProtected.delete(uid);
    }
    await this.cluster.delete(parent, propagation);
  }

  /** By server-side apply, which leaves what Kinship wrote. */
  private async putChild(): Promise<void> {
    const { dice } = this;
    const child = this.someChild();
    const { namespace = '', name } = child.metadata;
    Object.assign(child.metadata, {
      labels: {
        tier: dice.pick(TIERS),
        disposable: String(isDisposable(name)),
        ...(dice.chance(80) && { db: dice.pick(PARENTS) }),
        ...(dice.chance(35) && { [INSTANCE]: 'shop' }),
      },
      annotations: dice.chance(70) ? { db: dice.pick(PARENTS) } : undefined,
      ownerReferences: dice.chance(6) ? [this.foreignOwners.get(namespace)] : undefined,
    });
    const key = `${namespace}/${keyOf(child)}`;
    const stored = await this.cluster.apply(child);
    if (!isExposed(stored) || hasForeignOwner(stored)) this.mustStayProtected.delete(stored.metadata.uid);
    if (!isDisposable(name) && !this.kept.has(key)) this.kept.set(key, stored);
  }

  private async deleteChild(): Promise<void> {
    const child = this.someChild();
    const key = `${child.metadata.namespace}/${keyOf(child)}`;
    const uid = this.kept.get(key)?.metadata.uid;
    // One that has been lost stays on the list, for the next check to find.
    if (uid && (await this.cluster.get(child))?.metadata.uid !== uid) return;
    this.kept.delete(key);
    await this.cluster.delete(child);
  }

  private async putPolicy(name: string): Promise<void> {
    const rules = Array.from({ length: 1 + this.dice.below(2) }, () => this.someRule());
    await this.cluster.apply(policy(name, DB, rules, { mode: this.dice.chance(20) ? 'Audit' : 'Enforce' }));
  }

  private someRule(): Fields {
    const { dice } = this;
    const link = dice.pick(['Owner', 'Owner', 'Delete', 'Tracking', 'Tracking', 'Protect']);
    const matchLabels = {
      ...(dice.chance(60) && { tier: dice.pick(TIERS) }),
      ...(link === 'Delete' && { disposable: 'true' }),
    };
    const children = {
      kinds: dice.shuffled(CHILD_KINDS).slice(dice.below(2)),
      selector: {
        ...(Object.keys(matchLabels).length > 0 && { matchLabels }),
        matchExpressions: [{ key: 'tier', operator: 'Exists' }],
      },
    };
    const matchers = dice.shuffled(MATCHERS).slice(0, link === 'Protect' ? dice.below(2) : 1 + dice.below(2));
    const fields = link === 'Delete' ? { onParentDelete: 'Delete' } : { link };
    return rule(children, matchers, { ...fields, recreated: 'Expected' });
  }
}
