/** Credentials, TLS settings and proxy from @kubernetes/client-node, on one agent that keeps its connections alive. */
import type { Cluster, KubeConfig } from '@kubernetes/client-node';
import type { OutgoingHttpHeaders } from 'node:http';
import type { Agent, RequestOptions } from 'node:https';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { Failure, messageOf } from '../model/errors.ts';

/** What each request needs. The TLS settings are in the agent. */
export interface RequestAuth {
  readonly agent: Agent;
  readonly auth: RequestOptions['auth'];
  readonly headers: OutgoingHttpHeaders | undefined;
}

/** Asking the library reads files or runs an exec plugin, which is too slow for every request. */
const FRESH_FOR_MS = 30_000;

/** Checks a certificate as Go does: it must be for this name, and any certificate in the CA file can vouch for it, root or not. */
function verifying(name: string): ConnectionOptions {
  // Left to itself, the library's SOCKS agent checks the certificate of a server at an IP address against "localhost".
  return { allowPartialTrustChain: true, checkServerIdentity: (_, peer) => checkServerIdentity(name, peer) };
}

function hostOf(url: string): string {
  return urlToHttpOptions(new URL(url)).hostname ?? '';
}

/** The library's agent honours proxy-url, but would open a connection for each request, and trusts less than kubectl. */
function adapt(agent: Agent, { server, tlsServerName, proxyUrl }: Cluster): Agent {
  // Node copies an agent's options for each request, and the library leaves most of them undefined.
  const given = Object.fromEntries(Object.entries(agent.options).filter(([, value]) => value !== undefined));
  const options = { ...given, ...verifying(tlsServerName ?? hostOf(server)) };
  // kubectl connects to an HTTPS proxy with the cluster's TLS settings.
  if (proxyUrl?.startsWith('https:'))
    Object.assign(agent, { proxyRequestOptions: { ...given, ...verifying(hostOf(proxyUrl)) } });
  // It has one server and one identity, so it need not hash the certificates to find a connection.
  return Object.assign(agent, { options, keepAlive: true, getName: () => 'cluster' });
}

export class Credentials {
  config: KubeConfig;
  private current: { options: Promise<RequestAuth>; until: number } | undefined;
  private pool: { agent: Agent; identity: string } | undefined;

  constructor(private readonly load: () => KubeConfig) {
    this.config = load();
  }

  options(): Promise<RequestAuth> {
    if (!this.current || performance.now() > this.current.until) {
      // While someone is logging in, no second plugin is started.
      const current = (this.current = { options: this.fetchOptions(), until: Infinity });
      current.options.then(
        () => (current.until = performance.now() + FRESH_FOR_MS),
        () => (current.until = performance.now() + 1000),
      );
    }
    return this.current.options;
  }

  /** Reloads credentials that the server refused, because a token may have been rotated in its file or the kubeconfig. */
  renew(refused: Promise<RequestAuth>): void {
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

  private async fetchOptions(): Promise<RequestAuth> {
    const options: RequestOptions = {};
    try {
      await this.config.applyToHTTPSOptions(options);
    } catch (error) {
      throw new Failure(`cannot get credentials for the cluster: ${messageOf(error).trim()}`);
    }
    // A token file that ends in a line break would make the header invalid.
    const headers = options.headers as Record<string, string> | undefined;
    if (headers?.Authorization) headers.Authorization = headers.Authorization.trim();
    const identity = [options.ca, options.cert].join();
    if (this.pool?.identity !== identity) {
      this.dropIdleConnections();
      this.pool = { agent: adapt(options.agent as Agent, this.config.getCurrentCluster() as Cluster), identity };
    }
    return { agent: this.pool.agent, auth: options.auth, headers };
  }
}
