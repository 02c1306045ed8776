/** Keeps the extension's own parameters in the page's address, and leaves Argo CD's as they are. */
import React from 'react';

const PREFIX = 'kinship.';
/** Safari allows 100 changes of the address in 30 seconds, and Argo CD draws its page again after each. */
const WRITE_EVERY_MS = 350;

/** Argo CD's router keeps a copy of the address, and would write that back if it were not told of the change. */
export function replaceAddress(url: URL): void {
  const state: unknown = history.state;
  history.replaceState(state, '', url);
  dispatchEvent(new PopStateEvent('popstate', { state }));
}

function pairsInAddress(): string[] {
  return location.search.slice(1).split('&').filter(Boolean);
}

function readOwn(): string {
  const own = pairsInAddress().filter((pair) => pair.startsWith(PREFIX));
  return new URLSearchParams(own.map((pair) => pair.slice(PREFIX.length)).join('&')).toString();
}

function writeOwn(query: string): void {
  const url = new URL(location.href);
  const own = query.split('&').flatMap((pair) => (pair ? PREFIX + pair : []));
  url.search = [...pairsInAddress().filter((pair) => !pair.startsWith(PREFIX)), ...own].join('&');
  replaceAddress(url);
}

/** State that the address holds. As with Argo CD's own filters, a change adds nothing to the browser's history. */
export function useAddress<T>(
  parse: (parameters: URLSearchParams) => T,
  format: (state: T) => URLSearchParams,
): [T, (changes: Partial<T>) => void] {
  const [state, setState] = React.useState(() => parse(new URLSearchParams(readOwn())));
  const inAddress = React.useRef({ query: readOwn(), writtenAt: -Infinity }).current;
  React.useEffect(() => {
    const follow = (): void => {
      if (readOwn() === inAddress.query) return;
      inAddress.query = readOwn();
      setState(parse(new URLSearchParams(inAddress.query)));
    };
    addEventListener('popstate', follow);
    return () => removeEventListener('popstate', follow);
  }, []);
  React.useEffect(() => {
    const [query, { pathname }] = [format(state).toString(), location];
    const write = (): void => {
      if (query === inAddress.query || pathname !== location.pathname) return;
      Object.assign(inAddress, { query, writtenAt: performance.now() });
      writeOwn(query);
    };
    const timer = setTimeout(write, Math.max(0, inAddress.writtenAt + WRITE_EVERY_MS - performance.now()));
    return () => clearTimeout(timer);
  }, [state]);
  return [state, (changes) => setState((before) => ({ ...before, ...changes }))];
}
