/** Whether a write leaves an object that Argo CD may remove. It mirrors argocd/exposure.ts. */
import {
  ANCHOR_NAMESPACE,
  ARGOCD_MANAGERS,
  HELM_HOOK,
  HOOK,
  RESOURCE_POLICY,
  SYNC_OPTIONS,
  TRACKING_ID,
} from '../../model/keys.ts';
import { allOf, anyOf, listOf, quote } from '../../policy/cel/write.ts';
import {
  ANNOTATIONS,
  anyInstanceLabel,
  LABELS,
  metadataValue,
  NAME,
  namesItself,
  OLD_LABELS,
  OWNERS,
  ownLinkRecord,
  recordsTrackingId,
  withInstanceLabels,
} from './object.ts';
import { isKinship, isWrittenByArgoCd, mayBeFromGit } from './git-origin.ts';

const WRITER = "request.?options.?fieldManager.orValue('')";
const LABELLED = anyInstanceLabel((key) => `${key} in ${LABELS}`);

/** Of several options of one name, such as `Prune=true,Prune=false`, only the first counts. */
export function hasOption(key: string, option: string, object?: string): string {
  const [name, value] = option.split('=');
  const first = value === undefined ? '' : `.find(${quote(`(^|,)\\s*${name}=[^,]*`)})`;
  return `${metadataValue('annotations', key, object)}${first}.matches(${quote(`(^|,)\\s*${option}\\s*(,|$)`)})`;
}

function hasGuards(object: string): string {
  return allOf(['Prune=false', 'Delete=false'].map((guard) => hasOption(SYNC_OPTIONS, guard, object)));
}

function isKept(object: string): string {
  return hasOption(RESOURCE_POLICY, 'keep', object);
}

const ID = metadataValue('annotations', TRACKING_ID);
export const HAS_GUARDS = hasGuards('object');
export const IS_KEPT = isKept('object');
const IS_HOOK = `(${quote(HOOK)} in ${ANNOTATIONS} ? ${metadataValue('annotations', HOOK)} != 'Skip' : !(${metadataValue('annotations', HELM_HOOK)} in ['', 'crd-install']))`;
/** `keep` stops only the deletion with the Application, so it is enough only for an object that no sync prunes. */
const GUARDED = anyOf([HAS_GUARDS, allOf([IS_KEPT, anyOf([IS_HOOK, `!${anyOf([LABELLED, namesItself(ID)])}`])])]);

/**
 * The controller may know that a label means nothing while admission still has it. They would then add and withdraw
 * protection in turn, at every update. So admission leaves to the controller an object that had the label before this
 * update, and had no protection then. `keep` alone is none, since the controller never withdraws it.
 */
const WAS_LEFT_UNPROTECTED = allOf([
  "request.operation == 'UPDATE'",
  `!(${quote(TRACKING_ID)} in ${ANNOTATIONS})`,
  'size(oldObject.metadata.?ownerReferences.orValue([])) == 0',
  `!${hasGuards('oldObject')}`,
  `!${allOf([isKept('oldObject'), anyOf([HOOK, HELM_HOOK].map((key) => `${metadataValue('annotations', key, 'oldObject')} != ''`))])}`,
  anyInstanceLabel((key) => `${key} in ${OLD_LABELS}`),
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
  unguarded: `!${anyOf([GUARDED, WAS_LEFT_UNPROTECTED])}`,
  'not-from-git': `!${mayBeFromGit()}`,
};

/** Returns, by name, the match conditions that must all be true for an object to need protection. */
export function needsProtection(instanceLabels: readonly string[]): Record<string, string> {
  const bound = Object.entries(LABEL_CONDITIONS).map(
    ([name, text]) => [name, withInstanceLabels(instanceLabels, text)] as const,
  );
  return { ...FIXED_CONDITIONS, ...Object.fromEntries(bound) };
}

/** The name of the match condition that identifies a policy which only puts guards back. */
export const LENT_ID_CONDITION = 'leaves-a-lent-id-unguarded';

/** The match conditions for an update that keeps a tracking-id which was lent for this policy, and not its guards. */
export function stripsLentId(policy: string): Record<string, string> {
  // One condition, because the server evaluates every one, and most writes should stop at the first terms.
  const strips = allOf([
    "request.operation == 'UPDATE'",
    namesItself(ID),
    `${ID} == ${metadataValue('annotations', TRACKING_ID, 'oldObject')}`,
    `!${anyOf([HAS_GUARDS, allOf([IS_KEPT, IS_HOOK])])}`,
    recordsTrackingId('oldObject'),
    `${ownLinkRecord('oldObject')}.contains(${quote(`"policy":${JSON.stringify(policy)}`)})`,
    `!${isWrittenByArgoCd()}`,
  ]);
  return { [LENT_ID_CONDITION]: strips, ...FIXED_CONDITIONS };
}
