/**
 * A kubeconfig's `oidc` auth provider. Many issuers accept a refresh token only once, so the new tokens are saved in the
 * kubeconfig, as kubectl does. The library keeps them in memory, which would log the user out of kubectl.
 */
import { once } from 'node:events';
import { accessSync, constants, readFileSync, writeFileSync } from 'node:fs';
import http, { type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import type { SecureContextOptions } from 'node:tls';
import PQueue from 'p-queue';
import { isMap, parseDocument, type Document } from 'yaml';
import { toUtf8 } from '../model/encoding.ts';
import { Failure, messageOf } from '../model/errors.ts';
import { isRecord, parseJson, valuesAt } from '../model/object.ts';

type Settings = Partial<Record<string, string>>;

interface Stored {
  readonly document: Document;
  readonly isJson: boolean;
  /** Where in the document the provider's settings are. */
  readonly place: readonly (string | number)[];
  readonly settings: Settings;
}

const EXPIRY_MARGIN_MS = 10_000;
const TIMEOUT_MS = 20_000;
/** A command can have two clients with one user. The second must find the tokens that the first has saved. */
const oneAtATime = new PQueue({ concurrency: 1 });

function load(path: string, userName: unknown): Stored {
  const source = toUtf8(readFileSync(path)).toString();
  const document = parseDocument(source, { uniqueKeys: false });
  const content: unknown = document.errors.length > 0 ? undefined : document.toJS();
  const users: unknown[] = isRecord(content) && Array.isArray(content.users) ? content.users : [];
  const index = users.findIndex((user) => isRecord(user) && user.name === userName);
  const [settings] = valuesAt(users[index], ['user', 'auth-provider', 'config']);
  if (!isRecord(settings)) throw new Failure(`the oidc auth provider in ${path} has no config`);
  const place = ['users', index, 'user', 'auth-provider', 'config'];
  return { document, isJson: source.trimStart().startsWith('{'), place, settings: settings as Settings };
}

/** The file is read again, because something else in it may have changed while the issuer was asked. */
function save(path: string, userName: unknown, tokens: Settings): void {
  const { document, isJson, place } = load(path, userName);
  for (const [key, token] of Object.entries(tokens)) document.setIn([...place, key], token);
  writeFileSync(path, isJson ? `${JSON.stringify(document, undefined, 2)}\n` : document.toString({ lineWidth: 0 }));
}

function isFresh(idToken: string): boolean {
  const claims = parseJson(Buffer.from(idToken.split('.')[1] ?? '', 'base64url').toString());
  return isRecord(claims) && Number(claims.exp) * 1000 > Date.now() + EXPIRY_MARGIN_MS;
}

/** Sends a GET, or a POST if there is a form. */
async function ask(url: string, options: RequestOptions, form?: Record<string, string>): Promise<Settings> {
  const trust: SecureContextOptions = { allowPartialTrustChain: true };
  const request = (url.startsWith('http:') ? http : https).request(url, {
    ...options,
    ...trust,
    method: form ? 'POST' : 'GET',
    headers: { accept: 'application/json', ...(form && { 'content-type': 'application/x-www-form-urlencoded' }) },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const [response] = (await once(request.end(new URLSearchParams(form).toString()), 'response')) as [IncomingMessage];
  const body = parseJson(await text(response));
  const answer = (isRecord(body) ? body : {}) as Settings;
  if (response.statusCode === 200) return answer;
  throw new Failure(`${url} answered ${response.statusCode} ${answer.error_description ?? answer.error ?? ''}`.trim());
}

async function refresh(settings: Settings): Promise<Settings> {
  const { 'idp-issuer-url': issuer, 'client-id': id, 'client-secret': secret, 'refresh-token': token } = settings;
  if (!issuer || !id || !token) throw new Failure('that needs idp-issuer-url, client-id and refresh-token');
  const { 'idp-certificate-authority': file, 'idp-certificate-authority-data': data } = settings;
  const ca = data ? Buffer.from(data, 'base64') : file ? readFileSync(file) : undefined;
  const { token_endpoint: url } = await ask(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`, { ca });
  if (!url) throw new Failure(`${issuer} names no token_endpoint`);
  const form = { grant_type: 'refresh_token', refresh_token: token };
  // Like kubectl, this names the client in a header, and in the form if the issuer refuses that.
  const answer = await ask(url, { ca, auth: [id, secret ?? ''].map(encodeURIComponent).join(':') }, form).catch(() =>
    ask(url, { ca }, { ...form, client_id: id, ...(secret && { client_secret: secret }) }),
  );
  return { 'id-token': answer.id_token ?? '', 'refresh-token': answer.refresh_token ?? token };
}

async function currentToken(path: string, userName: unknown): Promise<string> {
  const { document, place, settings } = load(path, userName);
  if (settings['id-token'] && isFresh(settings['id-token'])) return settings['id-token'];
  try {
    // The refresh token is not spent unless its successor can be saved.
    accessSync(path, constants.W_OK);
    if (!isMap(document.getIn(place))) throw new Failure("the auth provider's config is behind a YAML alias");
    const tokens = await refresh(settings);
    save(path, userName, tokens);
    if (!tokens['id-token']) throw new Failure('the issuer gave no id_token');
    return tokens['id-token'];
  } catch (error) {
    throw new Failure(`the id-token in ${path} has expired, and cannot be refreshed and saved: ${messageOf(error)}`);
  }
}

/** @param path The kubeconfig that defines the user. */
export function oidcAuthenticator(path: string, userName: unknown): () => Promise<RequestOptions> {
  return async () => {
    const token = await oneAtATime.add(() => currentToken(path, userName));
    return { headers: { Authorization: `Bearer ${token}` } };
  };
}
