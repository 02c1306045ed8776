/** The words that more than one view uses. */
import { labelOfKey } from '../../deletion/effects.ts';
import type { Member } from '../family/family.ts';
import { keyOfRef } from '../family/given.ts';
import type { Marks, Occasion } from '../family/marks.ts';
import type { LinkSort } from '../family/parents.ts';

export const LINK_WORDS: Readonly<Record<LinkSort, { readonly label: string; readonly meaning: string }>> = {
  git: { label: 'in Git', meaning: 'The Application deploys it from Git.' },
  tracked: { label: 'not in Git', meaning: 'The Application tracks it, but Git does not have it.' },
  unread: { label: 'not read', meaning: 'It is a hook, or a child with a Tracking link. Its Family tab says which.' },
  owner: { label: 'owner', meaning: 'It has an ownerReference to its parent, or Argo CD infers one.' },
  anchored: { label: 'anchored', meaning: 'It has an ownerReference to its parent, and the anchor keeps it.' },
  tracking: { label: 'tracking', meaning: 'Its annotation kinship.dev/link names its parent.' },
  unlisted: { label: 'not listed', meaning: 'It stands for the objects outside the tree that can go with its parent.' },
};

export const OCCASION_WORDS: Readonly<Record<Occasion, { readonly short: string; readonly long: string }>> = {
  prune: { short: 'Prune', long: 'Sync with pruning' },
  delete: { short: 'Delete app', long: 'Delete the Application' },
};

export function titleOf({ ref, link, parent }: Member): string {
  return link === 'unlisted' && parent ? `${titleOf(parent)}: ${ref.name?.toLowerCase()}` : labelOfKey(keyOfRef(ref));
}

export function explanationOf(marks: Marks, occasion: Occasion): string {
  return `${OCCASION_WORDS[occasion].long}: ${marks[occasion].outcome}. ${marks[occasion].why}`;
}
