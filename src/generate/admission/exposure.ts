/** Whether a write leaves an object that Argo CD may remove. It mirrors argocd/exposure.ts. */
import { ANCHOR_NAMESPACE, ARGOCD_MANAGERS, RESOURCE_POLICY, SYNC_OPTIONS, TRACKING_ID } from '../../model/keys.ts';
import { allOf, anyOf, listOf, quote } from './cel.ts';
import { ANNOTATIONS, anyInstanceLabel, LABELS, metadataValue, NAME, OWNERS, withInstanceLabels } from './object.ts';
import { isKinship, mayBeFromGit } from './git-origin.ts';

const WRITER = "request.?options.?fieldManager.orValue('')";
const LABELLED = anyInstanceLabel((key) => `${key} in ${LABELS}`);

function hasOption(key: string, option: string): string {
  return `${metadataValue('annotations', key)}.matches(${quote(`(^|,)\\s*${option}\\s*(,|$)`)})`;
}

const GUARDED = anyOf([
  allOf([hasOption(SYNC_OPTIONS, 'Prune=false'), hasOption(SYNC_OPTIONS, 'Delete=false')]),
  allOf([hasOption(RESOURCE_POLICY, 'keep'), `!${LABELLED}`]),
]);

/** The conditions, by name, that are the same for every installation. */
export const FIXED_CONDITIONS: Readonly<Record<string, string>> = {
  ownerless: allOf([
    `size(${OWNERS}) == 0`,
    '!has(object.metadata.deletionTimestamp)',
    `!(request.kind.kind == 'Namespace' && ${NAME} == ${quote(ANCHOR_NAMESPACE)})`,
  ]),
  'not-written-by-argocd': `!(${WRITER} in ${listOf(ARGOCD_MANAGERS)})`,
  'not-written-by-kinship': `!${isKinship(WRITER)}`,
};

/** The conditions, by name, that read the variable `instanceLabels`. */
export const LABEL_CONDITIONS: Readonly<Record<string, string>> = {
  exposed: anyOf([`${quote(TRACKING_ID)} in ${ANNOTATIONS}`, LABELLED]),
  unguarded: `!${GUARDED}`,
  'not-from-git': `!${mayBeFromGit()}`,
};

/** Returns, by name, the match conditions that must all be true for an object to need protection. */
export function needsProtection(instanceLabels: readonly string[]): Record<string, string> {
  const bound = Object.entries(LABEL_CONDITIONS).map(
    ([name, text]) => [name, withInstanceLabels(instanceLabels, text)] as const,
  );
  return { ...FIXED_CONDITIONS, ...Object.fromEntries(bound) };
}
