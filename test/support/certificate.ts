/** Node.js can sign but cannot make a certificate, and the tests ask for no OpenSSL. */
import { isIPv4 } from 'node:net';
import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';

function der(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const { length } = body;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

const sequence = (...parts: Buffer[]): Buffer => der(0x30, ...parts);
const oid = (hex: string): Buffer => der(0x06, Buffer.from(hex, 'hex'));
const [ECDSA_SHA256, COMMON_NAME, ORGANIZATION] = [oid('2a8648ce3d040302'), oid('550403'), oid('55040a')];
const [BASIC_CONSTRAINTS, ALTERNATIVE_NAMES] = [oid('551d13'), oid('551d11')];

function attribute(type: Buffer, value: string): Buffer {
  return der(0x31, sequence(type, der(0x0c, Buffer.from(value))));
}

function time(daysFromNow: number): Buffer {
  const digits = new Date(Date.now() + daysFromNow * 86_400_000).toISOString().replace(/\D/g, '');
  return der(0x18, Buffer.from(`${digits.slice(0, 14)}Z`));
}

export interface Certified {
  /** In PEM, like the key. */
  readonly cert: string;
  readonly key: string;
  readonly subject: Buffer;
}

export interface CertificateOptions {
  readonly group?: string;
  /** Default: the certificate itself. */
  readonly issuer?: Certified;
  readonly isAuthority?: boolean;
  /** A server's names and IPv4 addresses. */
  readonly hosts?: readonly string[];
  readonly expired?: boolean;
}

function extensions({ isAuthority, hosts }: CertificateOptions): Buffer {
  const constraints = isAuthority ? sequence(der(0x01, Buffer.from([0xff]))) : sequence();
  const names = hosts?.map((host) =>
    isIPv4(host) ? der(0x87, Buffer.from(host.split('.').map(Number))) : der(0x82, Buffer.from(host)),
  );
  const alternatives = names ? [sequence(ALTERNATIVE_NAMES, der(0x04, sequence(...names)))] : [];
  return der(0xa3, sequence(sequence(BASIC_CONSTRAINTS, der(0x04, constraints)), ...alternatives));
}

export function certificate(name: string, options: CertificateOptions = {}): Certified {
  const { group = 'tests', issuer, expired } = options;
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const subject = sequence(attribute(ORGANIZATION, group), attribute(COMMON_NAME, name));
  const [version, serial] = [der(0xa0, der(0x02, Buffer.from([2]))), der(0x02, Buffer.from([1]))];
  const algorithm = sequence(ECDSA_SHA256);
  const content = sequence(
    version,
    serial,
    algorithm,
    issuer?.subject ?? subject,
    sequence(time(-2), time(expired ? -1 : 1)),
    subject,
    publicKey.export({ type: 'spki', format: 'der' }),
    extensions(options),
  );
  const signature = der(0x03, Buffer.from([0]), sign('sha256', content, issuer?.key ?? privateKey));
  return {
    cert: new X509Certificate(sequence(content, algorithm, signature)).toString(),
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
    subject,
  };
}

/** It is its own authority, and Kubernetes reads it as this user of this group. */
export function selfSigned(user: string, group: string): Certified {
  return certificate(user, { group });
}
