/** Credentials, TLS settings and proxy from @kubernetes/client-node, on one agent that keeps its connections alive. */
import type { KubeConfig } from '@kubernetes/client-node';
import type { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import { setTimeout } from 'node:timers/promises';
import { Failure, messageOf } from '../model/errors.ts';

/** Asking the library reads files or runs an exec plugin, which is too slow for every request. */
const FRESH_FOR_MS = 30_000;
/** An exec plugin that hangs would hold up every request for good. This leaves time to log in through a browser. */
const PLUGIN_TIMEOUT_MS = 120_000;

export class Credentials {
  config: KubeConfig;
  private current: { options: Promise<RequestOptions>; until: number } | undefined;
  private pool: { agent: Agent; identity: string } | undefined;

  constructor(private readonly load: () => KubeConfig) {
    this.config = load();
  }

  options(): Promise<RequestOptions> {
    if (!this.current || performance.now() > this.current.until) {
      const current = (this.current = { options: this.fetchOptions(), until: performance.now() + FRESH_FOR_MS });
      current.options.catch(() => (current.until = performance.now() + 1000));
    }
    return this.current.options;
  }

  /** Reloads credentials that the server refused, because a token may have been rotated in its file or the kubeconfig. */
  renew(refused: Promise<RequestOptions>): void {
    if (this.current?.options !== refused) return;
    this.current = undefined;
    try {
      const config = this.load();
      // Credentials for another server, as after `kubectl config use-context`, must not be sent to this one.
      if (config.getCurrentCluster()?.server === this.config.getCurrentCluster()?.server) this.config = config;
    } catch {
      // The file may be in the middle of being replaced. The next refusal loads it again.
    }
  }

  /** If one connection has frozen, the idle ones probably have too. */
  dropIdleConnections(): void {
    for (const sockets of Object.values(this.pool?.agent.freeSockets ?? {}))
      [...(sockets ?? [])].forEach((socket) => socket.destroy());
  }

  close(): void {
    this.pool?.agent.destroy();
  }

  private async fetchOptions(): Promise<RequestOptions> {
    const options: RequestOptions = {};
    const tooLate = setTimeout(PLUGIN_TIMEOUT_MS, undefined, { ref: false }).then(() => {
      throw new Error(`no answer within ${PLUGIN_TIMEOUT_MS / 1000} s`);
    });
    try {
      await Promise.race([this.config.applyToHTTPSOptions(options), tooLate]);
    } catch (error) {
      // JSON.parse's error quotes the text, which may be a token.
      const cause = error instanceof SyntaxError ? 'the exec plugin did not print JSON' : messageOf(error).trim();
      throw new Failure(`cannot get credentials for the cluster: ${cause}`);
    }
    // A token file that ends in a line break would make the header invalid.
    const headers = options.headers as Record<string, string> | undefined;
    if (headers?.Authorization) headers.Authorization = headers.Authorization.trim();
    const identity = [options.ca, options.cert].join();
    if (this.pool?.identity !== identity) {
      this.dropIdleConnections();
      // The library's agent honours proxy-url, but would open a connection for each request.
      // It has one server and one identity, so it need not hash the certificates to find a connection.
      this.pool = {
        agent: Object.assign(options.agent as Agent, { keepAlive: true, getName: () => 'cluster' }),
        identity,
      };
    }
    return { ...options, agent: this.pool.agent };
  }
}
