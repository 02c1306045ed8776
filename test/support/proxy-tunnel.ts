/** Proxies for a kubeconfig's `proxy-url`. Every connection leads to one port on loopback, whatever it asks for. */
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { connect, createServer, type AddressInfo, type Server } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';

export interface Tunnel {
  readonly url: string;
  /** The `host:port` of each connection so far, after `user:password@` if the client gave those. */
  readonly asked: string[];
}

/** Returns the port. */
export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return (server.address() as AddressInfo).port;
}

function join(client: Duplex, port: number): void {
  pipeline(client, connect(port, '127.0.0.1'), client, () => client.destroy());
}

/** An HTTP proxy, or with a certificate an HTTPS proxy. */
export async function startTunnel(port: number, tls?: { cert: string; key: string }): Promise<Tunnel> {
  const asked: string[] = [];
  const server: Server = tls ? https.createServer(tls) : http.createServer();
  server.on('connect', ({ url, headers }: http.IncomingMessage, client: Duplex) => {
    const login = headers['proxy-authorization']?.replace('Basic ', '');
    asked.push(`${login ? `${atob(login)}@` : ''}${url}`);
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    join(client, port);
  });
  return { url: `${tls ? 'https' : 'http'}://127.0.0.1:${await listen(server)}`, asked };
}

/** A SOCKS5 proxy without authentication, as `ssh -D` gives. */
export async function startSocks(port: number): Promise<Tunnel> {
  const asked: string[] = [];
  const server = createServer((client) => {
    client.on('error', () => {});
    client.once('data', () => {
      client.write(Buffer.from([5, 0]));
      client.once('data', (request: Buffer) => {
        const isName = request[3] === 3;
        const host = isName ? request.subarray(5, -2).toString() : request.subarray(4, -2).join('.');
        asked.push(`${host}:${request.readUInt16BE(request.length - 2)}`);
        client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
        join(client, port);
      });
    });
  });
  return { url: `socks5://127.0.0.1:${await listen(server)}`, asked };
}
