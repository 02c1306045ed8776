import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { Failure, messageOf } from '../model/errors.ts';
import type { Metrics } from './metrics.ts';

export interface BindAddress {
  /** Default: every interface. */
  readonly host?: string;
  readonly port: number;
}

interface Answer {
  readonly code: number;
  readonly text: string;
  readonly type?: string;
}

export interface Probes {
  /** What the controller is still waiting for, if it is not ready. */
  unready(): string | undefined;
  /** Called just before each scrape. */
  updateGauges(): void;
}

/** Serves /metrics, /healthz and /readyz. */
export async function serveEndpoints(
  { host, port }: BindAddress,
  { registry }: Metrics,
  probes: Probes,
): Promise<Server> {
  const answer = async (path: string | undefined): Promise<Answer> => {
    if (path === '/metrics') {
      probes.updateGauges();
      return { code: 200, text: await registry.metrics(), type: registry.contentType };
    }
    // A restart does not help in an outage of the API server, so liveness checks only that the process answers.
    if (path === '/healthz') return { code: 200, text: 'ok\n' };
    if (path !== '/readyz') return { code: 404, text: 'try /metrics, /healthz or /readyz\n' };
    const waiting = probes.unready();
    return { code: waiting ? 503 : 200, text: `${waiting ?? 'ok'}\n` };
  };
  const server = createServer((request, response) => {
    void answer(request.url?.split('?')[0])
      .catch((error: unknown): Answer => ({ code: 500, text: messageOf(error) }))
      .then(({ code, text, type = 'text/plain; charset=utf-8' }) =>
        response.writeHead(code, { 'content-type': type }).end(text),
      );
  });
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new Failure(
      `cannot serve metrics at ${host ?? ''}:${port}: ${messageOf(error)}. Choose another --metrics-bind-address`,
    );
  }
  return server;
}
