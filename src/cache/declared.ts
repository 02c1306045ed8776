/** When an object enters Git, a value that its manifest declares is no longer Kinship's, even if Kinship wrote it first. */
import { appliedManifestOf, isManagedByArgoCd } from '../argocd/git-origin.ts';
import { isAnchor, type ObjectKey } from '../model/cached-object.ts';
import { LINK_RECORD } from '../model/keys.ts';
import {
  annotationField,
  own,
  referenceField,
  valuesAt,
  type ObjectMeta,
  type OwnerReference,
} from '../model/object.ts';
import type { Provenance } from './provenance.ts';

/**
 * A client-side apply does not take over a field whose value it leaves as it is, so `managedFields` is not enough, and
 * the applied manifest is read as well.
 */
export function withoutWhatGitDeclares(provenance: Provenance, metadata: ObjectMeta, objectKey: ObjectKey): Provenance {
  const { managed } = provenance;
  if (!managed) return provenance;
  const manifest = appliedManifestOf(metadata, objectKey);
  const applied = manifest?.isOfThisObject ? manifest.metadata : undefined;
  const { annotations = {}, ownerReferences = [] } = metadata;
  // A sync with Replace=true leaves no manifest. It removes the link record, and any value that outlasts it is declared.
  const wasReplaced = annotations[LINK_RECORD] === undefined;
  const declaresAnnotation = (key: string): boolean =>
    wasReplaced ||
    own(applied?.annotations, key) === annotations[key] ||
    isManagedByArgoCd(metadata, annotationField(key));
  const declaresReference = (reference: OwnerReference): boolean =>
    valuesAt(applied, ['ownerReferences', 'uid']).includes(reference.uid) ||
    isManagedByArgoCd(metadata, referenceField(reference));

  const references = managed.references.filter((reference) => !declaresReference(reference));
  const anchors = ownerReferences.filter((reference) => isAnchor(reference) && !declaresReference(reference));
  const rest = {
    ...managed,
    anchor: anchors.length > 0,
    anchorUids: anchors.map(({ uid }) => uid),
    references,
    annotations: Object.fromEntries(Object.entries(managed.annotations).filter(([key]) => !declaresAnnotation(key))),
    hasLinkRecord: managed.hasLinkRecord && !declaresAnnotation(LINK_RECORD),
    copied: managed.copied && anchors.length > 0,
  };
  const holdsAny = rest.anchor || rest.hasLinkRecord || references.length + Object.keys(rest.annotations).length > 0;
  return {
    ...provenance,
    managed: holdsAny ? rest : undefined,
    owners: ownerReferences.filter((reference) => !anchors.includes(reference) && !references.includes(reference)),
  };
}
