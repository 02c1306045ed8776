/** How flags are written. The commands parse their own, and read the controller's from its Deployment. */

/** The variable that can stand for a flag: KINSHIP_LOG_LEVEL for `log-level`. */
export function variableOf(flagName: string): string {
  return `KINSHIP_${flagName.toUpperCase().replaceAll('-', '_')}`;
}

export function commaList(text: string): string[] {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}

/** The pattern of a namespace's name, and of each part of an API group. */
export const DNS_LABEL = '[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?';
