/** The controller's settings of V8 take effect on this Node.js and on the image's. The benchmarks measure the memory. */
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Cluster, Controller, MAIN, program } from '../support/index.ts';

const NODES = { 'this Node.js': process.execPath, "the image's Node.js": await program('node-24') };
/** Its two halves together. */
const YOUNG_GENERATION_BYTES = 8 * 2 ** 20;

let cluster: Cluster;
beforeAll(async () => {
  cluster = await Cluster.start({ controllers: false });
});
afterAll(() => cluster?.stop());

test.each(Object.entries(NODES))(
  'on %s, V8 knows every setting, and loading the modules leaves the young generation within its limit',
  async (_, node) => {
    const controller = await Controller.start(cluster, { command: [node, MAIN] });
    const youngBytes = await controller.metric('nodejs_heap_space_size_total_bytes', { space: 'new' });
    await controller.stop();
    // V8 complains of an unknown flag in plain text, and the controller logs only JSON.
    expect(controller.log()).not.toMatch(/^[^{\n]/m);
    expect(youngBytes).toBeGreaterThan(0);
    expect(youngBytes).toBeLessThanOrEqual(YOUNG_GENERATION_BYTES);
  },
);
