/** Says what a rule may write. Both the generated roles and the controller's check of its permissions use this. */
import type { Rule } from './policy.ts';

/** Each level of access includes the levels before it. */
export type Access = 'read' | 'annotate' | 'own';

/** Every type of link needs `own`, because each can fall back to the anchor, which is an ownerReference. */
export function accessToChild({ link, spec: { health } }: Rule, kindId: string | undefined): Access {
  if (link !== 'None') return 'own';
  const annotatesPod = health?.longRunning && health.recognizeBy !== 'Labels' && kindId === 'Pod';
  return annotatesPod || health?.ignore ? 'annotate' : 'read';
}
