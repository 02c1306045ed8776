import type { ResourceRef } from '../family/given.ts';

/** Opens Argo CD's own panel for the resource. Extensions have no call for that, but the page follows its address. */
export function openPanel({ group = '', kind = '', namespace = '', name = '' }: ResourceRef): void {
  const url = new URL(location.href);
  url.searchParams.set('node', [group, kind, namespace, name, 0].join('/'));
  // The flyout would cover the panel, and the tab that is open may not exist for this resource.
  for (const parameter of ['extension', 'tab']) url.searchParams.delete(parameter);
  const state: unknown = history.state;
  history.replaceState(state, '', url);
  dispatchEvent(new PopStateEvent('popstate', { state }));
}
