/** Talks HTTP/1.1 to the API server, because a shared HTTP/2 connection that freezes stops every watch for good. */
import http, { type ClientRequest, type IncomingMessage, type OutgoingHttpHeaders } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { urlToHttpOptions } from 'node:url';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../model/errors.ts';
import { VERSION } from '../model/version.ts';
import { sleep } from './backoff.ts';
import type { RequestAuth, Credentials } from './credentials.ts';
import { ApiError, Unreachable } from './errors.ts';
import { parseJson } from '../model/object.ts';

export interface Request {
  readonly method?: 'GET' | 'POST' | 'PUT' | 'PATCH';
  readonly path: string;
  readonly accept?: string;
  readonly body?: unknown;
  readonly contentType?: string;
  /** For the whole exchange, the body included. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  /** Exempt from the rate limit: a Lease must not wait behind a backlog. */
  readonly urgent?: boolean;
  /** Fails instead of waiting for a busy server, because the request would go stale or the caller must know at once. */
  readonly failFast?: boolean;
  /** Called at the last moment before each attempt. It throws to stop it. */
  readonly beforeSend?: () => void;
}

export interface TransportOptions {
  /** Requests a second; unlimited if 0. */
  readonly qps?: number;
  /** `code` is `<error>` if no answer came, as in client-go. */
  readonly onResponse?: (method: string, code: string, host: string) => void;
}

const TIMEOUT_MS = 20_000;
/** As many as client-go makes. */
const MOST_RETRIES = 10;
const AFTER_RESET_MS = 1000;
const USER_AGENT = `kinship/${VERSION}`;

function endpointOf({ method = 'GET', path }: Request): string {
  return `${method} ${path.split('?')[0]}`;
}

/** Whether the server has asked for the request again later, or the connection was lost under a read. */
function isWorthRepeating({ method = 'GET' }: Request, error: unknown): boolean {
  if (error instanceof ApiError) return error.asksForRetry;
  const cause = error instanceof Unreachable ? (error.cause as NodeJS.ErrnoException | undefined) : undefined;
  return method === 'GET' && cause?.code === 'ECONNRESET';
}

const ABORTED = new Error('the request was cancelled');
/** Not a Set: V8 keeps a Set's outgrown tables until a full collection, and with them every finished request. */
const bySignal = new WeakMap<AbortSignal, ClientRequest[]>();

/** One listener for each signal. Node's own `signal` option, with one for each request, costs a tenth of a write's CPU. */
function requestsUnder(signal: AbortSignal): ClientRequest[] {
  const known = bySignal.get(signal);
  if (known) return known;
  const requests: ClientRequest[] = [];
  bySignal.set(signal, requests);
  signal.addEventListener('abort', () => [...requests].forEach((request) => request.destroy(ABORTED)));
  return requests;
}

export class Transport {
  readonly server: URL;
  private readonly target: RequestOptions;
  /** The path of the server's URL, which a gateway may need. */
  private readonly prefix: string;
  private readonly host: string;
  private nextSlot = 0;
  /** Retry-After, by method and path. It is kept here because a watch event can bring a caller back before its pause ends. */
  private readonly notBefore = new LRUCache<string, number>({ max: 1000 });

  constructor(
    readonly credentials: Credentials,
    private readonly options: TransportOptions = {},
  ) {
    this.server = new URL(credentials.config.getCurrentCluster()?.server ?? '');
    const { protocol, hostname, port } = urlToHttpOptions(this.server);
    this.target = { protocol, hostname, port };
    this.prefix = this.server.pathname.replace(/\/$/, '');
    this.host = this.server.host;
  }

  async json<T>(request: Request): Promise<T> {
    const body = await this.readJson(await this.open(request));
    if (body === undefined)
      throw new Unreachable(`${this.server.origin} did not answer in JSON: is it a Kubernetes API server?`);
    return body as T;
  }

  /** Resolves when the headers of a successful answer are in. */
  async open(request: Request): Promise<IncomingMessage> {
    for (let retries = 0; ; retries++) {
      try {
        return await this.attempt(request);
      } catch (error) {
        if (request.failFast || retries === MOST_RETRIES || !isWorthRepeating(request, error)) throw error;
        await sleep(error instanceof ApiError ? error.retryAfterMs : AFTER_RESET_MS, request.signal);
      }
    }
  }

  /** Gives the body to `take` as it arrives. If `take` throws, this closes the connection and rejects with that error. */
  read(response: IncomingMessage, take: (chunk: string) => void): Promise<void> {
    return new Promise((resolve, reject: (error: Error) => void) => {
      const fail = (error: unknown): void => reject(this.unreachable(error));
      if (response.destroyed) return fail(response.errored ?? ABORTED);
      response.setEncoding('utf8').on('end', resolve).on('error', fail);
      response.on('data', (chunk: string) => {
        try {
          if (!response.destroyed) take(chunk);
        } catch (error) {
          reject(error as Error);
          response.destroy();
        }
      });
    });
  }

  private async attempt(request: Request, renewed = false): Promise<IncomingMessage> {
    const waitMs = this.notBefore.size > 0 ? (this.notBefore.get(endpointOf(request)) ?? 0) - performance.now() : 0;
    if (waitMs > 0) await sleep(waitMs, request.signal);
    if (this.options.qps && !request.urgent) await this.throttle(this.options.qps, request.signal);
    const credentials = this.credentials.options();
    const response = await this.send(request, await credentials);
    const code = response.statusCode ?? 0;
    if (code < 300) return response;
    const status = await this.readJson(response).catch(() => undefined);
    if (code === 401 && !renewed) {
      this.credentials.renew(credentials);
      return this.attempt(request, true);
    }
    const error = ApiError.from(code, status, response.headers['retry-after']);
    if (error.retryAfterMs > 0) this.notBefore.set(endpointOf(request), performance.now() + error.retryAfterMs);
    throw error;
  }

  private async readJson(response: IncomingMessage): Promise<unknown> {
    let text = '';
    await this.read(response, (chunk) => (text += chunk));
    return parseJson(text);
  }

  private async throttle(qps: number, signal: AbortSignal | undefined): Promise<void> {
    const now = performance.now();
    // Up to a second's worth of unused slots may be spent at once.
    this.nextSlot = Math.max(this.nextSlot, now - 1000) + 1000 / qps;
    if (this.nextSlot > now) await sleep(this.nextSlot - now, signal);
  }

  private unreachable(error: unknown): Unreachable {
    return new Unreachable(`cannot reach the cluster at ${this.server.origin}: ${messageOf(error)}`, { cause: error });
  }

  private send(request: Request, access: RequestAuth): Promise<IncomingMessage> {
    const { method = 'GET', timeoutMs = TIMEOUT_MS, signal } = request;
    const { accept = 'application/json', contentType = 'application/json' } = request;
    request.beforeSend?.();
    if (signal?.aborted) throw this.unreachable(ABORTED);
    // With a string for its body, Node would encode the bytes of the headers as UTF-8 once more.
    const body = request.body === undefined ? undefined : Buffer.from(JSON.stringify(request.body));
    const headers: OutgoingHttpHeaders = { accept, 'user-agent': USER_AGENT, ...access.headers };
    if (body) headers['content-type'] = contentType;
    const { protocol, hostname, port } = this.target;
    const { agent, auth } = access;
    const options = { protocol, hostname, port, method, path: this.prefix + request.path, agent, auth, headers };
    return new Promise((resolve, reject) => {
      let answer: IncomingMessage | undefined;
      const outgoing = (protocol === 'http:' ? http : https).request(options);
      const underWay = signal && requestsUnder(signal);
      underWay?.push(outgoing);
      const deadline = setTimeout(() => {
        const error = new Error(`no answer within ${Math.round(timeoutMs / 1000)} s`);
        (answer ?? outgoing).destroy(error);
        // A proxy that never answers CONNECT leaves the request without a socket, and so without an error event.
        reject(this.unreachable(error));
        this.credentials.dropIdleConnections();
      }, timeoutMs);
      outgoing.on('close', () => {
        clearTimeout(deadline);
        underWay?.splice(underWay.indexOf(outgoing), 1);
      });
      outgoing.on('response', (response) => {
        this.options.onResponse?.(method, String(response.statusCode), this.host);
        resolve((answer = response));
      });
      outgoing.on('error', (error: NodeJS.ErrnoException) => {
        if (answer) return;
        if (!signal?.aborted) this.options.onResponse?.(method, '<error>', this.host);
        // The server may close an idle connection just as it is reused. Every write but a POST has a precondition.
        const stale = outgoing.reusedSocket && error.code === 'ECONNRESET' && method !== 'POST';
        if (stale) resolve(Promise.resolve().then(() => this.send(request, access)));
        else reject(this.unreachable(error));
      });
      outgoing.end(body);
    });
  }
}
