import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';

export interface Tunnel {
  /** For a kubeconfig's `proxy-url`. */
  readonly url: string;
  /** The `host:port` of each CONNECT so far. */
  readonly asked: string[];
}

/** An HTTP proxy whose every CONNECT leads to one port on loopback, whatever it asks for. */
export async function startTunnel(port: number): Promise<Tunnel> {
  const asked: string[] = [];
  const server = createServer().on('connect', (request, client) => {
    asked.push(request.url ?? '');
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(client, connect(port, '127.0.0.1'), client, () => client.destroy());
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, asked };
}
