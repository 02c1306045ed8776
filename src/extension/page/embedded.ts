/** What the build puts into the script deflated and in Base64, to keep it small. */
import { messageOf } from '../../model/errors.ts';
import type { Profile } from '../../policy/profile/profile.ts';
import { unpackProfiles } from '../family/profiles.ts';
import type { Answer } from './answers.ts';

declare const EMBEDDED: { readonly styles: string; readonly profiles: string };

async function inflate(base64: string): Promise<string> {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate'))).text();
}

export async function addStyles(): Promise<void> {
  document.head.append(Object.assign(document.createElement('style'), { textContent: await inflate(EMBEDDED.styles) }));
}

export async function inflateProfiles(): Promise<Answer<Profile[]>> {
  try {
    return { value: unpackProfiles(await inflate(EMBEDDED.profiles)) };
  } catch (error) {
    return { failure: messageOf(error) };
  }
}
