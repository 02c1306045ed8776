/** Stands between Kinship and the real API server, records what passes, and breaks it on request. */
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Agent, createServer, request, type Server } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Cluster } from './cluster.ts';
import type { Fields } from './objects.ts';
import { settle } from './wait.ts';

/** One request and its answer. */
export class Call {
  readonly at = performance.now();
  readonly method: string;
  readonly url: URL;
  body = '';
  /** The status that the client got. */
  code: number | undefined;
  /** Nothing more reaches the client, not even the end. */
  frozen = false;
  /** The headers reach the client only with the first of the body, or with the end. */
  holdsHeaders = false;
  /** How long the server's answer is kept from the client. */
  answerAfterSeconds = 0;
  /** Rewrites a JSON answer. */
  edit: ((body: Fields) => void) | undefined;

  constructor(
    readonly request: IncomingMessage,
    readonly response: ServerResponse,
  ) {
    this.method = request.method ?? 'GET';
    this.url = new URL(request.url ?? '/', 'https://127.0.0.1');
  }

  get path(): string {
    return this.url.pathname;
  }

  get isWatch(): boolean {
    return this.url.searchParams.has('watch');
  }

  get isList(): boolean {
    return this.url.searchParams.has('limit');
  }

  get isWrite(): boolean {
    return this.method !== 'GET';
  }

  get isOpen(): boolean {
    return !this.response.writableEnded && !this.response.destroyed;
  }

  /** Whether it is about the resource, such as `configmaps`, or one object of it. */
  concerns(plural: string): boolean {
    return this.path.split('/').includes(plural);
  }

  /** Answers instead of the API server. A watch that has already begun gets an ERROR event. */
  refuse(code: number, retryAfterSeconds?: number): void {
    const status = { apiVersion: 'v1', kind: 'Status', status: 'Failure', code, message: `injected ${code}` };
    if (this.response.headersSent)
      return void this.response.end(`${JSON.stringify({ type: 'ERROR', object: status })}\n`);
    this.code = code;
    const headers = {
      'content-type': 'application/json',
      ...(retryAfterSeconds && { 'retry-after': retryAfterSeconds }),
    };
    this.response.writeHead(code, headers).end(JSON.stringify(status));
  }

  /** What a failed expectation prints. */
  toJSON(): string {
    return `${this.method} ${this.request.url} ${this.body} -> ${this.code}`;
  }

  freeze(): void {
    this.frozen = true;
  }

  reset(): void {
    this.response.destroy();
  }
}

/** Sees each new call before the server does, and may change, delay, refuse or freeze it. */
export type Fault = (call: Call) => unknown;

export class FaultProxy {
  readonly calls: Call[] = [];
  private readonly faults = new Set<Fault>();
  private readonly agent = new Agent({ keepAlive: true, rejectUnauthorized: false });
  private readonly server: Server;

  private constructor(private readonly cluster: Cluster) {
    const tls = { cert: readFileSync(cluster.certFile), key: readFileSync(cluster.keyFile), keepAliveTimeout: 90_000 };
    this.server = createServer(tls, (incoming, response) => {
      const call = new Call(incoming, response);
      this.calls.push(call);
      this.pass(call).catch(() => call.frozen || call.reset());
    });
  }

  static async start(cluster: Cluster): Promise<FaultProxy> {
    const proxy = new FaultProxy(cluster);
    await once(proxy.server.listen(0, '127.0.0.1').unref(), 'listening');
    return proxy;
  }

  get port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  /** The path of a kubeconfig that leads through this proxy. */
  kubeconfig(token?: string): string {
    return this.cluster.writeKubeconfig({ port: this.port, token });
  }

  /** Applies to new calls, until the returned function is called. */
  inject(fault: Fault): () => void {
    this.faults.add(fault);
    return () => void this.faults.delete(fault);
  }

  /** The open watches, by default of every resource. */
  watches(plural?: string): Call[] {
    return this.calls.filter((call) => call.isWatch && call.isOpen && (!plural || call.concerns(plural)));
  }

  writes(plural: string): Call[] {
    return this.calls.filter((call) => call.isWrite && call.concerns(plural));
  }

  /** Freezes the open watches and every new one. The returned function ends that, with a reset. */
  blind(plural?: string): () => void {
    const stop = this.inject((call) => call.isWatch && (!plural || call.concerns(plural)) && call.freeze());
    this.watches(plural).forEach((call) => call.freeze());
    return () => {
      stop();
      this.watches(plural).forEach((call) => call.reset());
    };
  }

  resetConnections(): void {
    this.server.closeAllConnections();
  }

  stop(): void {
    this.server.close().closeAllConnections();
    this.agent.destroy();
  }

  private async pass(call: Call): Promise<void> {
    call.body = await text(call.request);
    for (const fault of [...this.faults]) if (call.isOpen && !call.frozen) await fault(call);
    if (!call.isOpen || call.frozen) return;
    const { method, url, response } = call;
    const target = { host: '127.0.0.1', port: this.cluster.port, path: url.pathname + url.search };
    const outgoing = request({ ...target, agent: this.agent, method, headers: call.request.headers });
    if (call.isWatch) response.once('close', () => outgoing.destroy());
    const [answer] = (await once(outgoing.on('error', () => {}).end(call.body), 'response')) as [IncomingMessage];
    if (call.answerAfterSeconds) await settle(call.answerAfterSeconds);
    call.code = answer.statusCode;
    const { 'content-type': type = 'text/plain', 'retry-after': retryAfter } = answer.headers;
    const send = (chunk: string): void => {
      if (!call.isOpen || call.frozen || (call.holdsHeaders && !chunk)) return;
      if (!response.headersSent)
        response
          .writeHead(call.code ?? 502, { 'content-type': type, ...(retryAfter && { 'retry-after': retryAfter }) })
          .flushHeaders();
      response.write(chunk);
    };
    if (call.isWatch) await byLine(answer, send);
    else send(edited(await text(answer), call));
    if (!call.frozen) response.end();
  }
}

/** Whole lines only, so that an injected event never lands inside another. */
async function byLine(answer: IncomingMessage, send: (lines: string) => void): Promise<void> {
  let partial = '';
  send('');
  for await (const chunk of answer.setEncoding('utf8')) {
    const all = partial + chunk;
    const end = all.lastIndexOf('\n') + 1;
    send(all.slice(0, end));
    partial = all.slice(end);
  }
  send(partial);
}

function edited(body: string, { edit, code }: Call): string {
  if (!edit || code !== 200) return body;
  const parsed = JSON.parse(body);
  edit(parsed);
  return JSON.stringify(parsed);
}

/** Discovery as a server gives it while it starts: without the API groups that `hidden` picks. */
export function incompleteDiscovery(hidden: (group: string) => boolean): Fault {
  return (call) => {
    if (call.path === '/apis')
      call.edit = (body) => (body.items = body.items.filter(({ metadata }: Fields) => !hidden(metadata.name)));
  };
}

/** Makes a list come in pages of this size. */
export function smallPages(plural: string, size: number): Fault {
  return (call) => call.isList && call.concerns(plural) && call.url.searchParams.set('limit', String(size));
}
