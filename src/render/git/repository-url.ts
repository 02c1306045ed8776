/** Tells whether two URLs name one repository, whatever their protocol, user, port and case. */
import { posix } from 'node:path';

export interface RepositoryName {
  /** Empty for a repository on the disk. */
  readonly host: string;
  readonly path: string;
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function repositoryName(url: string): RepositoryName {
  const text = url.trim().toLowerCase();
  const parts =
    /^[a-z+]+:\/\/(?:[^/]*@)?([^/]*?)(?::\d*)?(\/.*)?$/.exec(text) ?? /^(?:[^/]*@)?([^/:]+):(.*)$/.exec(text);
  const [, server = '', rest = ''] = parts ?? ['', '', text];
  const host = server.replace(/^(www|ssh|altssh|vs-ssh)\./, '');
  const path = posix
    .join('/', decoded(rest))
    .replace(/\/?(\.git)?\/?$/, '')
    .slice(1);
  // Azure DevOps and Bitbucket Data Center give a repository different paths for HTTPS and for SSH.
  const azure = /^(?:dev\.azure\.com|(?:(.+)\.)?visualstudio\.com)$/.exec(host);
  if (!azure) return { host, path: host ? path.replace(/^scm\/(?=[^/]+\/[^/]+$)/, '') : path };
  const steps = [azure[1], ...path.replace(/^(v3|defaultcollection)\//, '').split('/')].filter(
    (step) => step && step !== '_git',
  );
  // A repository that is named like its project may be written without it.
  return { host: 'dev.azure.com', path: (steps.length === 2 ? [...steps, steps[1]] : steps).join('/') };
}

export function repositoryId(url: string): string {
  const { host, path } = repositoryName(url);
  return `${host}/${path}`;
}
