import { harmless } from '../model/text.ts';

/** Says in a full sentence why Kinship cannot tell what Argo CD would render. It never quotes a file's content. */
export class Unrenderable extends Error {
  constructor(reason: string) {
    super(harmless(withoutCredentials(reason)));
  }
}

/** Removes the user, the password and the query from each URL in the text. */
export function withoutCredentials(text: string): string {
  return text.replace(/:\/\/[^\s/]*@/g, '://').replace(/(:\/\/[^\s?]*)\?\S*[^\s.,]/g, '$1');
}

export interface UnknownRendering {
  readonly outcome: 'Unknown';
  readonly reason: string;
}

export function unknown(reason: string): UnknownRendering {
  return { outcome: 'Unknown', reason: new Unrenderable(reason).message };
}

/** Any other error is a fault in Kinship or in the machine, and ends the command. */
export function asUnknown(error: unknown): UnknownRendering {
  if (error instanceof Unrenderable) return unknown(error.message);
  throw error;
}
