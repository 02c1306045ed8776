/** An admission webhook on loopback, for the updates of ConfigMaps in one namespace. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Cluster } from './cluster.ts';
import { configMap, obj, type Fields } from './objects.ts';
import { eventually } from './wait.ts';

/** Gives the fields of the review's response. If it gives none, the webhook hangs. */
export type Answer = (request: Fields) => Fields | undefined;

/** Resolves once the API server calls the webhook, to a function that removes it. */
export async function webhook(
  cluster: Cluster,
  namespace: string,
  answer: Answer,
  timeoutSeconds = 10,
): Promise<() => Promise<void>> {
  let isCalled = false;
  const tls = { cert: readFileSync(cluster.certFile), key: readFileSync(cluster.keyFile) };
  const server = createServer(tls, (incoming, outgoing) => {
    json(incoming).then(
      (body) => {
        const { request, ...review } = body as Fields;
        isCalled = true;
        const response = request.name === 'probe' ? { allowed: true } : answer(request);
        if (!response) return;
        outgoing.setHeader('content-type', 'application/json');
        outgoing.end(JSON.stringify({ ...review, response: { uid: request.uid, ...response } }));
      },
      () => outgoing.destroy(),
    );
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const webhooks = [
    {
      name: 'hook.example.com',
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      timeoutSeconds,
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
      clientConfig: {
        url: `https://127.0.0.1:${(server.address() as AddressInfo).port}/`,
        caBundle: tls.cert.toString('base64'),
      },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['configmaps'] }],
    },
  ];
  const [configuration, probe] = await cluster.createAll(
    obj('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration', namespace, undefined, {}, { webhooks }),
    configMap('probe', namespace),
  );
  await eventually(async () => {
    await cluster.patch(probe, { data: { at: String(Date.now()) } });
    return isCalled;
  }, 'the webhook is called');
  return async () => {
    await cluster.delete(configuration);
    server.close().closeAllConnections();
  };
}
