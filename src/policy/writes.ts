/** What a rule may write. The generated roles and the controller's check of its rights both follow it. */
import type { Rule } from './policy.ts';

/** Each includes those before it. */
export type Access = 'read' | 'annotate' | 'own';

/** Every link can come to the anchor, which is an ownerReference. */
export function accessToChild({ link, spec: { health } }: Rule, kindId: string | undefined): Access {
  if (link !== 'None') return 'own';
  const marksPod = health?.longRunning && health.recognizeBy !== 'Labels' && kindId === 'Pod';
  return marksPod || health?.ignore ? 'annotate' : 'read';
}
