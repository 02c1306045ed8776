/** The headers for a kubeconfig's `as`, `as-uid`, `as-groups` and `as-user-extra`. The library sends only the first. */
import { UsageError } from '../model/errors.ts';
import { isRecord } from '../model/object.ts';

/** Throws if a field is malformed, because a request without it would have other rights than were asked for. */
export function impersonationHeaders(user: Readonly<Record<string, unknown>>, who: string): Record<string, string[]> {
  const headers: Record<string, string[]> = {};
  const add = (header: string, field: string, value: unknown): void => {
    const values = [value ?? []].flat();
    if (!values.every((one): one is string => typeof one === 'string' && !/\p{Cc}/u.test(one)))
      throw new UsageError(`${who} has a value in ${field} that is not one line of text`);
    // Node writes a header as Latin-1, and the server reads it as UTF-8.
    if (values.length > 0) headers[header] = values.map((one) => Buffer.from(one).toString('latin1'));
  };
  add('Impersonate-Uid', 'as-uid', user['as-uid']);
  add('Impersonate-Group', 'as-groups', user['as-groups']);
  const extra = user['as-user-extra'] ?? {};
  if (!isRecord(extra)) throw new UsageError(`${who} has an as-user-extra that is not a mapping`);
  for (const [key, values] of Object.entries(extra)) {
    const escaped = encodeURIComponent(key).replaceAll('(', '%28').replaceAll(')', '%29');
    add(`Impersonate-Extra-${escaped}`, 'as-user-extra', values);
  }
  if (user.as === undefined && Object.keys(headers).length > 0)
    throw new UsageError(`${who} has as-uid, as-groups or as-user-extra, but no "as" that names a user`);
  add('Impersonate-User', 'as', user.as);
  return headers;
}
