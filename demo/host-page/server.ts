/**
 * Serves a small page that hosts the extension, since conda-forge's argocd-server has the API but no web page. The
 * demo and the browser tests both use it. It listens on loopback, and passes only reads on to Argo CD.
 */
import { build } from 'esbuild';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, get } from 'node:http';
import { pipeline } from 'node:stream';
import { freePort } from '../../test/support/ports.ts';
import { projectPath } from '../../test/support/project.ts';

export interface HostPage {
  /** The address of the page for one Application. */
  urlOf(application: string): string;
  stop(): void;
}

/** Argo CD's page has React 16 up to release 3.4, and React 19 after that. */
export type ReactVersion = 16 | 19;

async function bundlePage(react: ReactVersion): Promise<string> {
  const { outputFiles } = await build({
    absWorkingDir: projectPath(),
    entryPoints: ['demo/host-page/page.tsx'],
    bundle: true,
    write: false,
    jsx: 'transform',
    // React's development build warns of mistakes, and the tests fail on a warning.
    define: { 'process.env.NODE_ENV': '"development"' },
    alias: react === 16 ? { react: 'react-16', 'react-dom/client': 'react-dom-16' } : {},
  });
  return outputFiles.map(({ text }) => text).join('');
}

export async function startHostPage(argoCdUrl: string, react: ReactVersion = 19): Promise<HostPage> {
  const files = new Map<string, [type: string, content: string | Buffer]>([
    ['/', ['text/html', readFileSync(projectPath('demo/host-page/index.html'))]],
    ['/page.js', ['text/javascript', await bundlePage(react)]],
    ['/extensions.js', ['text/javascript', readFileSync(projectPath('dist/extension-kinship.js'))]],
  ]);
  const server = createServer(({ method, url = '', headers: { accept = '*/*', cookie = '' } }, response) => {
    const file = files.get(url.split('?')[0] ?? '');
    if (method !== 'GET') return void response.writeHead(405).end();
    if (file) return void response.writeHead(200, { 'content-type': `${file[0]}; charset=utf-8` }).end(file[1]);
    if (!url.startsWith('/api/')) return void response.writeHead(404).end();
    const request = get(argoCdUrl + url, { headers: { accept, cookie } }, (answer) =>
      pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.headers), () => undefined),
    );
    request.on('error', () => response.destroy());
    response.on('close', () => request.destroy());
  });
  const port = await freePort();
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    urlOf: (application) => `http://127.0.0.1:${port}/?application=${encodeURIComponent(application)}`,
    stop: () => server.close().closeAllConnections(),
  };
}
