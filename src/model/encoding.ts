/** Strict decoding of users' files. The byte order mark gives the encoding, and a file without one is UTF-8. */
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js';

/** A file is decoded in chunks, because it can be longer than the longest string. */
const CHUNK_BYTES = 64 * 1024;
const NOT_TEXT = 'it is not UTF-8 or UTF-16 text (UTF-16 needs a byte order mark): save it as UTF-8';

/** Returns the text as UTF-8, without copying a file that already is. Throws if any byte is invalid. */
export function toUtf8(bytes: Buffer): Buffer {
  const decoder = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true });
  const converted: Buffer[] = [];
  try {
    for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
      const end = start + CHUNK_BYTES;
      const text = decoder.decode(bytes.subarray(start, end), { stream: end < bytes.length });
      if (decoder.encoding !== 'utf-8') converted.push(Buffer.from(text));
    }
  } catch (error) {
    throw new Error(NOT_TEXT, { cause: error });
  }
  const utf8 = decoder.encoding === 'utf-8' ? bytes : Buffer.concat(converted);
  // A zero byte is valid UTF-8, but YAML and JSON forbid it.
  if (utf8.includes(0)) throw new Error(NOT_TEXT);
  return utf8;
}
