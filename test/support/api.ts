import { Agent, request } from 'node:https';
import { obj, type Fields, type Obj } from './objects.ts';
import { sleep } from './wait.ts';

export class ApiError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export interface Reply {
  code: number;
  text: string;
  warnings: string[];
}

type Scope = { apiVersion: string; kind: string; metadata?: { namespace?: string } };
type Resource = { name: string; kind: string; namespaced: boolean };

const CRD_NOT_LOADED = 'There can be a delay between when CustomResourceDefinitions are created';

/** A small Kubernetes client that shares no code with the product, so that each checks the other. */
export class Api {
  private readonly agent: Agent;
  private readonly resources = new Map<string, Promise<Resource[]>>();

  constructor(
    readonly port: number,
    readonly token: string,
  ) {
    // An idle connection is closed here first, so that no request meets the server's own closing after 90 s.
    this.agent = new Agent({ keepAlive: true, timeout: 30_000, maxSockets: 32, rejectUnauthorized: false });
  }

  /** One request, whatever its status. */
  send(method: string, path: string, body?: unknown, contentType = 'application/json'): Promise<Reply> {
    const payload = body === undefined ? '' : JSON.stringify(body);
    const headers = {
      authorization: `Bearer ${this.token}`,
      'content-type': contentType,
      'content-length': Buffer.byteLength(payload),
      // The server takes the default field manager from this.
      'user-agent': 'lab',
    };
    return new Promise((resolve, reject) => {
      const options = { host: '127.0.0.1', port: this.port, agent: this.agent, method, path, headers };
      request(options, (response) => {
        let text = '';
        response.setEncoding('utf8').on('data', (chunk: string) => (text += chunk));
        response.once('error', reject).once('end', () => {
          resolve({ code: response.statusCode ?? 0, text, warnings: response.headersDistinct.warning ?? [] });
        });
      })
        .on('error', reject)
        .end(payload);
    });
  }

  /** A request that must succeed. Admission refuses a new CRD's objects for a few seconds, and that is waited out. */
  async request(method: string, path: string, body?: unknown, contentType?: string): Promise<any> {
    let { code, text } = await this.send(method, path, body, contentType);
    for (let tries = 0; code === 503 && text.includes(CRD_NOT_LOADED) && tries < 120; tries++) {
      await sleep(250);
      ({ code, text } = await this.send(method, path, body, contentType));
    }
    if (code >= 300) throw new ApiError(code, `${method} ${path}: HTTP ${code}: ${text.slice(0, 1500)}`);
    return JSON.parse(text);
  }

  async collectionPath({ apiVersion, kind, metadata }: Scope): Promise<string> {
    const root = `${apiVersion.includes('/') ? '/apis' : '/api'}/${apiVersion}`;
    const find = async (): Promise<Resource | undefined> =>
      (await this.resources.get(root))?.find((resource) => resource.kind === kind && !resource.name.includes('/'));
    let resource = await find().catch(() => undefined);
    if (!resource) {
      const discovered = this.request('GET', root).then((list) => list.resources as Resource[]);
      this.resources.set(root, discovered);
      resource = await find();
    }
    if (!resource) throw new ApiError(404, `${apiVersion} has no kind ${kind}`);
    const scope = resource.namespaced && metadata?.namespace ? `/namespaces/${metadata.namespace}` : '';
    return `${root}${scope}/${resource.name}`;
  }

  async path(ref: Obj): Promise<string> {
    return `${await this.collectionPath(ref)}/${encodeURIComponent(ref.metadata.name)}`;
  }

  /** Returns the object as the server stored it. */
  async create(object: Obj, fieldManager = 'lab'): Promise<Obj> {
    return this.request('POST', `${await this.collectionPath(object)}?fieldManager=${fieldManager}`, object);
  }

  /** Creates objects in order. */
  async createAll<T extends Obj[]>(...objects: T): Promise<T> {
    const created: Obj[] = [];
    for (const object of objects) created.push(await this.create(object));
    return created as T;
  }

  /** The live object, if there is one. */
  async get(ref: Obj): Promise<Obj | undefined> {
    try {
      return await this.request('GET', await this.path(ref));
    } catch (error) {
      if (error instanceof ApiError && error.code === 404) return undefined;
      throw error;
    }
  }

  /** `query` is for example `{labelSelector: 'a=b'}`. */
  async list(apiVersion: string, kind: string, namespace?: string, query: Fields = {}): Promise<Obj[]> {
    const path = await this.collectionPath({ apiVersion, kind, metadata: { namespace } });
    const { items } = await this.request('GET', `${path}?${new URLSearchParams(query)}`);
    return items.map((item: Fields) => ({ apiVersion, kind, ...item }));
  }

  /** A JSON merge patch. */
  async patch(ref: Obj, change: Fields, subresource?: 'status'): Promise<Obj> {
    const path = `${await this.path(ref)}${subresource ? `/${subresource}` : ''}`;
    return this.request('PATCH', path, change, 'application/merge-patch+json');
  }

  /** A forced server-side apply. */
  async apply(object: Obj, fieldManager = 'lab'): Promise<Obj> {
    const path = `${await this.path(object)}?fieldManager=${fieldManager}&force=true`;
    return this.request('PATCH', path, object, 'application/apply-patch+yaml');
  }

  async replace(object: Obj): Promise<Obj> {
    return this.request('PUT', await this.path(object), object);
  }

  async delete(ref: Obj, propagationPolicy: 'Background' | 'Foreground' | 'Orphan' = 'Background'): Promise<void> {
    await this.request('DELETE', await this.path(ref), { propagationPolicy });
  }

  /** Creates a Namespace unless it exists, and returns its name. */
  async namespace(name: string, labels?: Record<string, string>): Promise<string> {
    await this.apply(obj('v1', 'Namespace', name, undefined, { labels }));
    return name;
  }

  protected forgetKinds(): void {
    this.resources.clear();
  }

  closeConnections(): void {
    this.agent.destroy();
  }
}
