import type { Member } from '../family/family.ts';
import { replaceAddress } from './address.ts';

/** Argo CD numbers the tabs of extensions. Every object that is in the cluster has at least this one. */
const FIRST_EXTENSION_TAB = 'extension-0';

/** Opens Argo CD's own panel for the resource. Extensions have no call for that, but the page follows its address. */
export function openPanel({ ref, link, parent }: Member): void {
  // What the page cannot list has no panel, and its parent's Family tab shows it.
  const { group = '', kind = '', namespace = '', name = '', uid } = link === 'unlisted' && parent ? parent.ref : ref;
  const url = new URL(location.href);
  url.searchParams.set('node', [group, kind, namespace, name, 0].join('/'));
  // The flyout would cover the panel.
  url.searchParams.delete('extension');
  // One Family tab leads to the next, but a tab that the resource does not have would leave the panel blank.
  if (!uid || url.searchParams.get('tab') !== FIRST_EXTENSION_TAB) url.searchParams.delete('tab');
  replaceAddress(url);
}
