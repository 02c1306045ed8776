/** A viewer who has logged in to Argo CD with a password, and may only get Applications. */
import { createHmac } from 'node:crypto';
import { SESSION_KEY, startApiWithLogin } from '../support/argocd-servers.ts';
import { configMap, secret, type ArgoCd } from '../support/index.ts';
import { output } from '../support/processes.ts';
import { program } from '../support/programs.ts';

export interface Login {
  /** That of an API server which asks for a login. */
  url: string;
  /** Values for the cookie `argocd.token`. */
  token: string;
  expiredToken: string;
}

const VIEWER = { username: 'viewer', password: 'only-for-tests' };

/** The same session as if it had begun two days ago, so that no test waits for it to end. */
function expired(token: string): string {
  const [header, payload = ''] = token.split('.');
  const claims = JSON.parse(Buffer.from(payload, 'base64url').toString());
  for (const time of ['iat', 'nbf', 'exp']) claims[time] -= 2 * 24 * 3600;
  const signed = `${header}.${Buffer.from(JSON.stringify(claims)).toString('base64url')}`;
  return `${signed}.${createHmac('sha256', SESSION_KEY).update(signed).digest('base64url')}`;
}

export async function startLogin(argocd: ArgoCd): Promise<Login> {
  const { cluster, version } = argocd;
  const env = { ARGOCD_BINARY_NAME: 'argocd', HOME: cluster.dir, KUBECONFIG: cluster.kubeconfig };
  const bcrypt = ['account', 'bcrypt', '--password', VIEWER.password];
  const hash = await output(await program(`argocd-${version}`), bcrypt, { env });
  await argocd.configure({ 'accounts.viewer': 'login' });
  await cluster.patch(secret('argocd-secret', 'argocd'), { stringData: { 'accounts.viewer.password': hash.trim() } });
  await cluster.patch(configMap('argocd-rbac-cm', 'argocd'), {
    data: { 'policy.csv': 'p, viewer, applications, get, */*, allow' },
  });
  const url = await startApiWithLogin(cluster);
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(`${url}/api/v1/session`, { method: 'POST', headers, body: JSON.stringify(VIEWER) });
  if (!response.ok) throw new Error(`The viewer could not log in: ${await response.text()}`);
  const { token } = (await response.json()) as { token: string };
  return { url, token, expiredToken: expired(token) };
}
