/** What a key does in the tree. It follows the WAI-ARIA pattern for tree views. */
import type { FamilyLayout, Placed } from './layout.ts';

export interface KeyEffect {
  readonly action: 'focus' | 'toggle' | 'open';
  readonly target: Placed;
}

export function effectOfKey(key: string, active: Placed, layout: FamilyLayout): KeyEffect | undefined {
  const order = [...layout.placed.values()];
  const focus = (target: Placed = active): KeyEffect => ({ action: 'focus', target });
  const toggle: KeyEffect = { action: 'toggle', target: active };
  switch (key) {
    case 'ArrowDown':
      return focus(order[order.indexOf(active) + 1]);
    case 'ArrowUp':
      return focus(order[order.indexOf(active) - 1]);
    case 'ArrowRight':
      return active.collapsed ? toggle : focus(active.children[0]);
    case 'ArrowLeft':
      return active.children.length > 0 ? toggle : focus(active.parent);
    case 'Home':
      return focus(layout.root);
    case 'End':
      return focus(order.at(-1));
    case ' ':
      return active.collapsed || active.children.length > 0 ? toggle : focus();
    case 'Enter':
      return { action: 'open', target: active };
    default:
      return undefined;
  }
}
