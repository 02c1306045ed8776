// The baselines: the least that a program must do for each job. Usage: bare.mjs JOB SETTINGS-FILE
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { performance } from 'node:perf_hooks';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';

const [job, file] = process.argv.slice(2);
const { port, token, ...settings } = JSON.parse(readFileSync(file, 'utf8'));
const agent = new Agent({ keepAlive: true, rejectUnauthorized: false });
const metadataAs = (kind) => `application/json;as=${kind};g=meta.k8s.io;v=v1`;

function open(method, path, accept, body) {
  const headers = { authorization: `Bearer ${token}`, accept, 'content-type': 'application/merge-patch+json' };
  return new Promise((resolve, reject) => {
    request({ host: '127.0.0.1', port, agent, method, path, headers }, (response) =>
      response.statusCode === 200 ? resolve(response) : reject(new Error(`${method} ${path}: ${response.statusCode}`)),
    )
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
}

async function patch({ namespace, name, uid, resourceVersion }, ownerReferences, parsing = false) {
  const path = `/api/v1/namespaces/${namespace}/configmaps/${name}?fieldManager=kinship%2Fbench`;
  const body = { metadata: { uid, resourceVersion, ownerReferences } };
  const response = await open('PATCH', path, metadataAs('PartialObjectMetadata'), body);
  await (parsing ? json(response) : new Promise((resolve) => response.resume().on('end', resolve)));
}

/** Resolves once the watch is open. Its `done` resolves when it has delivered and parsed that many events. */
async function watchChanges(count) {
  const list = await open('GET', '/api/v1/configmaps?limit=1', metadataAs('PartialObjectMetadataList'));
  const path = `/api/v1/configmaps?watch=true&resourceVersion=${(await json(list)).metadata.resourceVersion}`;
  const lines = createInterface({ input: await open('GET', path, metadataAs('PartialObjectMetadata')) });
  const done = new Promise((resolve) =>
    lines.on('line', (line) => JSON.parse(line).type === 'MODIFIED' && --count === 0 && resolve()),
  );
  return { done };
}

const jobs = {
  /**
   * Sends writes that are worked out already, over 8 connections, and prints the time and CPU that took. With `paths`,
   * it reads all that Kinship must: it lists them first, and parses each answer.
   */
  async backlog({ writes, watching, paths }) {
    const watch = watching ? await watchChanges(writes.length) : undefined;
    const [started, cpuBefore, rest] = [performance.now(), process.cpuUsage(), writes.values()];
    if (paths) await jobs.list({ paths });
    const worker = async () => {
      for (const { child, owners } of rest) await patch(child, owners, paths !== undefined);
    };
    await Promise.all(Array.from({ length: 8 }, worker));
    await watch?.done;
    const { user, system } = process.cpuUsage(cpuBefore);
    console.log(
      JSON.stringify({ seconds: (performance.now() - started) / 1000, cpu: (user + system) / writes.length }),
    );
  },

  async watch({ path, owners }) {
    const response = await open('GET', `${path}?watch=true&resourceVersion=0`, metadataAs('PartialObjectMetadata'));
    console.log('watching');
    for await (const line of createInterface({ input: response })) {
      const { type, object } = JSON.parse(line);
      if (type === 'ADDED' && !object.metadata.ownerReferences) void patch(object.metadata, owners);
    }
  },

  async list({ paths }) {
    for (const path of paths) {
      let token = '';
      do {
        const response = await open(
          'GET',
          `${path}?limit=500&continue=${token}`,
          metadataAs('PartialObjectMetadataList'),
        );
        let text = '';
        for await (const chunk of response.setEncoding('utf8')) text += chunk;
        token = JSON.parse(text).metadata.continue;
      } while (token);
    }
  },

  async makeInformer({ kubeconfig }) {
    const { CoreV1Api, KubeConfig, makeInformer } = await import('@kubernetes/client-node');
    const config = new KubeConfig();
    config.loadFromFile(kubeconfig);
    const api = config.makeApiClient(CoreV1Api);
    const informer = makeInformer(config, '/api/v1/secrets', () => api.listSecretForAllNamespaces());
    await informer.start();
    await informer.stop();
  },
};

await jobs[job](settings);
process.exit();
