/** Node.js can sign but cannot make a certificate, and the tests ask for no OpenSSL. */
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

function attribute(type: Buffer, value: string): Buffer {
  return der(0x31, sequence(type, der(0x0c, Buffer.from(value))));
}

function time(daysFromNow: number): Buffer {
  const digits = new Date(Date.now() + daysFromNow * 86_400_000).toISOString().replace(/\D/g, '');
  return der(0x18, Buffer.from(`${digits.slice(0, 14)}Z`));
}

/** In PEM. It is its own authority, and Kubernetes reads it as this user of this group. */
export function selfSigned(user: string, group: string): { cert: string; key: string } {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const name = sequence(attribute(ORGANIZATION, group), attribute(COMMON_NAME, user));
  const [serial, algorithm] = [der(0x02, Buffer.from([1])), sequence(ECDSA_SHA256)];
  const key = publicKey.export({ type: 'spki', format: 'der' });
  const content = sequence(serial, algorithm, name, sequence(time(-1), time(1)), name, key);
  const signature = der(0x03, Buffer.from([0]), sign('sha256', content, privateKey));
  return {
    cert: new X509Certificate(sequence(content, algorithm, signature)).toString(),
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}
