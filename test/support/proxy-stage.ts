/** A namespace with a policy, a parent and controllers of its own, so that cases can share a cluster side by side. */
import type { Cluster } from './cluster.ts';
import { Controller, type ControllerOptions } from './kinship.ts';
import { configMap, crd, obj, policy, rule, type Fields, type Obj } from './objects.ts';
import { linked, owners } from './observe.ts';
import { FaultProxy } from './proxy.ts';
import { eventually } from './wait.ts';

export const DB_CRD = crd('example.com', 'Db');
export const DB = 'Db.example.com';
export const BY_LABEL = { label: { key: 'db' } };

export function db(name: string, namespace: string, meta?: Fields): Obj {
  return obj('example.com/v1', 'Db', name, namespace, meta);
}

export function labelled(object: Obj, labels: Record<string, string>): Obj {
  return { ...object, metadata: { ...object.metadata, labels: { ...object.metadata.labels, ...labels } } };
}

export interface Proxied {
  controller: Controller;
  proxy: FaultProxy;
}

export class Stage {
  private children = 0;

  private constructor(
    readonly cluster: Cluster,
    readonly name: string,
  ) {}

  /** With the Db `one`, and by default a policy that gives it the ConfigMaps whose label `db` names it. */
  static async set(
    cluster: Cluster,
    name: string,
    rules = [rule('ConfigMap', BY_LABEL)],
    parent: Fields | string = DB,
  ): Promise<Stage> {
    const stage = new Stage(cluster, await cluster.namespace(name));
    await cluster.createAll(db('one', name), stage.own(policy(name, parent, rules)));
    return stage;
  }

  /** Labels a policy for this stage's controllers. */
  own(object: Obj): Obj {
    return labelled(object, { stage: this.name });
  }

  run({ flags = [], ...options }: ControllerOptions = {}): Promise<Controller> {
    const scope = [`--namespaces=${this.name}`, `--policy-selector=stage=${this.name}`];
    return Controller.start(this.cluster, { ...options, flags: [...scope, ...flags] });
  }

  /** @param prepare Called before the controller starts. */
  async runProxied(options: ControllerOptions = {}, prepare?: (proxy: FaultProxy) => unknown): Promise<Proxied> {
    const proxy = await FaultProxy.start(this.cluster);
    prepare?.(proxy);
    return { proxy, controller: await this.run({ kubeconfig: proxy.kubeconfig(), ...options }) };
  }

  child(parent = 'one'): Promise<Obj> {
    return this.cluster.create(configMap(`child-${this.children++}`, this.name, { labels: { db: parent } }));
  }

  backlog(count: number): Promise<Obj[]> {
    return Promise.all(Array.from({ length: count }, () => this.child()));
  }

  /** Creates a child, and returns it as it is once linked. */
  async linkedChild(parent = 'one'): Promise<Obj> {
    const child = await this.child(parent);
    await linked(this.cluster, child, `Db/${parent}`);
    return (await this.cluster.get(child))!;
  }

  async unlinkedCount(): Promise<number> {
    const children = await this.cluster.list('v1', 'ConfigMap', this.name, { labelSelector: 'db' });
    return children.filter(({ metadata }) => !metadata.ownerReferences).length;
  }

  async allLinked(): Promise<void> {
    await eventually(async () => (await this.unlinkedCount()) === 0, `every child in ${this.name} is linked`);
  }

  async withdrawn(child: Obj): Promise<void> {
    await eventually(
      async () => (await owners(this.cluster, child)).length === 0,
      `${child.metadata.name} has no owner`,
    );
  }

  /** The names of the objects that anyone has written since they were read. */
  async rewritten(...objects: Obj[]): Promise<string[]> {
    const now = await Promise.all(objects.map((object) => this.cluster.get(object)));
    return objects
      .filter(({ metadata }, i) => metadata.resourceVersion !== now[i]?.metadata.resourceVersion)
      .map(({ metadata }) => metadata.name);
  }
}
