/** Whether a write leaves an object at Argo CD's mercy. It mirrors link/exposure.ts and store/origin.ts. */
import {
  ANCHOR_NAMESPACE,
  ARGOCD_MANAGERS,
  LAST_APPLIED,
  MANAGER,
  RESOURCE_POLICY,
  SYNC_OPTIONS,
  TRACKING_ID,
} from '../model/keys.ts';
import {
  allOf,
  ANNOTATIONS,
  anyOf,
  LABELS,
  listOf,
  metadataValue,
  namesItself,
  OWNERS,
  quote,
} from './admission-cel.ts';

const WRITER = "request.?options.?fieldManager.orValue('')";

function hasOption(key: string, option: string): string {
  return `${metadataValue('annotations', key)}.matches(${quote(`(^|,)\\s*${option}\\s*(,|$)`)})`;
}

/** A new object has no creationTimestamp yet, but its writer's entry is the latest. An older one is an operator's copy. */
function managedByArgoCd(): string {
  const entries = 'object.metadata.?managedFields.orValue([])';
  const current = `request.operation == 'CREATE' ? ${entries}.all(other, other.?time.orValue('') <= entry.time) : entry.time >= oldObject.metadata.creationTimestamp`;
  return `${entries}.exists(entry, entry.?manager.orValue('') in ${listOf(ARGOCD_MANAGERS)} && (!has(entry.time) || (${current})))`;
}

/** The server's CEL cannot parse JSON, so this relies on the sorted keys that kubectl and Argo CD write. */
function appliedWithTrackingLabel(instanceLabels: readonly string[]): string {
  if (instanceLabels.length === 0) return 'false';
  const name = `'"name":"' + object.metadata.?name.orValue('') + '"'`;
  const names = allOf([
    `text.contains('"kind":"' + request.kind.kind + '","metadata":{')`,
    anyOf([
      `text.contains(${name} + '}')`,
      `text.contains(${name} + ',"namespace":"' + (has(object.metadata.namespace) ? object.metadata.namespace + '"' : ''))`,
    ]),
    anyOf(instanceLabels.map((key) => `text.contains(${quote(`"${key}":`)})`)),
  ]);
  return `[${metadataValue('annotations', LAST_APPLIED)}].exists(text, ${names})`;
}

/** By name. All must hold. */
export function needsAnchor(instanceLabels: readonly string[]): Record<string, string> {
  const labelled = anyOf(instanceLabels.map((key) => `${quote(key)} in ${LABELS}`));
  const guarded = anyOf([
    allOf([hasOption(SYNC_OPTIONS, 'Prune=false'), hasOption(SYNC_OPTIONS, 'Delete=false')]),
    allOf([hasOption(RESOURCE_POLICY, 'keep'), `!(${labelled})`]),
  ]);
  const fromGit = anyOf([
    `${WRITER} in ${listOf(ARGOCD_MANAGERS)}`,
    namesItself(metadataValue('annotations', TRACKING_ID)),
    managedByArgoCd(),
    appliedWithTrackingLabel(instanceLabels),
  ]);
  return {
    ownerless: allOf([
      `size(${OWNERS}) == 0`,
      '!has(object.metadata.deletionTimestamp)',
      `!(request.kind.kind == 'Namespace' && object.metadata.?name.orValue('') == ${quote(ANCHOR_NAMESPACE)})`,
    ]),
    exposed: anyOf([`${quote(TRACKING_ID)} in ${ANNOTATIONS}`, labelled]),
    unguarded: `!${guarded}`,
    'not-from-git': `!${fromGit}`,
    'not-written-by-kinship': `!(${WRITER} + '/').startsWith(${quote(`${MANAGER}/`)})`,
  };
}
