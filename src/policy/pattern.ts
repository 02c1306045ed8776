import { RE2JS } from 're2js';
import { messageOf } from '../model/errors.ts';
import { LIMITS } from './limits.ts';

/** Users' patterns run on RE2, in time linear in the text. */
export function compilePattern(source: string): RE2JS {
  if (source.length > LIMITS.patternLength)
    throw new Error(`has a pattern of more than ${LIMITS.patternLength} characters`);
  let pattern: RE2JS;
  try {
    pattern = RE2JS.compile(source);
  } catch (error) {
    const reason = messageOf(error).replace('error parsing regexp: ', '');
    throw new Error(`is not a valid RE2 pattern: ${reason}`, { cause: error });
  }
  if (pattern.programSize() > LIMITS.patternSize)
    throw new Error(`has a pattern that compiles to more than the limit of ${LIMITS.patternSize} instructions`);
  return pattern;
}

export function compileEventPattern(source: string): RE2JS {
  const pattern = compilePattern(source);
  if (!('name' in pattern.namedGroups())) throw new Error('needs a group (?P<name>…) for the name of the child');
  return pattern;
}
