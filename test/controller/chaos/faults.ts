/** Each fault begins when it is called, and returns what ends it. */
import { gone, obj, type Cluster, type Controller } from '../../support/index.ts';
import { incompleteDiscovery, smallPages, type Call, type FaultProxy } from '../../support/proxy.ts';
import { DB_CRD } from '../../support/proxy-stage.ts';
import type { Dice } from './dice.ts';

export interface Scene {
  cluster: Cluster;
  proxy: FaultProxy;
  controller: Controller;
  /** Apart from those of the changes, because the number of requests differs from run to run. */
  dice: Dice;
  /** Gives Kinship a new token, and has the last one refused. */
  rotateToken(): Promise<void>;
}

type End = () => unknown;

/** Half of all requests, the reopening of every watch among them. */
function storm({ proxy, dice }: Scene, harm: (call: Call) => void): End {
  const end = proxy.inject((call) => dice.chance(50) && harm(call));
  proxy.watches().forEach((call) => call.reset());
  return end;
}

export const FAULTS: Record<string, (scene: Scene) => End | Promise<End>> = {
  none: () => () => {},
  'a storm of 429': (scene) => storm(scene, (call) => call.refuse(429, 1)),
  'a storm of 500': (scene) => storm(scene, (call) => call.refuse(500)),
  'lost answers': (scene) => storm(scene, (call) => (call.edit = () => call.reset())),
  'a frozen watch': ({ proxy, dice }) => proxy.blind(dice.pick(['dbs', 'configmaps', 'secrets', 'linkagepolicies'])),
  '410 in watches and lists': ({ proxy, dice }) => {
    const watches = proxy.watches();
    const ends = [
      proxy.inject(smallPages('configmaps', 10)),
      proxy.inject((call) => call.url.searchParams.has('continue') && dice.chance(40) && call.refuse(410)),
    ];
    watches.forEach((call) => (dice.chance(50) ? call.freeze() : call.refuse(410)));
    return () => {
      ends.forEach((end) => end());
      watches.filter(({ isOpen }) => isOpen).forEach((call) => call.refuse(410));
    };
  },
  'an unavailable aggregated API': async ({ cluster }) => {
    const [group, service] = ['metrics.example.com', { namespace: 'default', name: 'absent' }];
    const spec = {
      group,
      version: 'v1',
      groupPriorityMinimum: 100,
      versionPriority: 100,
      service,
      insecureSkipTLSVerify: true,
    };
    const apiService = await cluster.create(
      obj('apiregistration.k8s.io/v1', 'APIService', `v1.${group}`, undefined, {}, { spec }),
    );
    return () => cluster.delete(apiService);
  },
  'a rotated token': async ({ proxy, rotateToken }) => {
    await rotateToken();
    return () => proxy.resetConnections();
  },
  SIGKILL: async ({ controller, proxy }) => {
    await controller.kill();
    return async () => {
      const end = proxy.inject(incompleteDiscovery((group) => group === 'example.com'));
      await controller.restart();
      end();
    };
  },
  'a restart of the API server':
    ({ cluster }) =>
    async () => {
      await cluster.stopApiServer();
      await cluster.startApiServer();
    },
  "the parents' CRD deleted and redefined": async ({ cluster }) => {
    await cluster.delete(DB_CRD);
    await gone(cluster, DB_CRD);
    await cluster.define(DB_CRD);
    return () => {};
  },
};
