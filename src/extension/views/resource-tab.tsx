/** The Family tab in Argo CD's panel for one resource. */
import React from 'react';
import { keyOf } from '../../model/cached-object.ts';
import { splitKindId } from '../../model/kind.ts';
import type { KubeObject } from '../../model/object.ts';
import type { Member } from '../family/family.ts';
import { keyOfRef, refOfObject } from '../family/given.ts';
import { OCCASIONS } from '../family/marks.ts';
import { rolledUpHealthOf, writtenLinkOf, type WrittenLink } from '../family/written.ts';
import { useFamily } from '../page/use-family.ts';
import { HealthBadge, Problems } from './badges.tsx';
import { LinkBadge } from './edges.tsx';
import type { ViewProps } from './family-view.tsx';
import { MemberButton, MemberList } from './member-list.tsx';
import { LINK_WORDS, OCCASION_WORDS, titleOf } from './words.ts';

function Row({ name, children }: { name: string; children: React.ReactNode }): React.ReactElement {
  return (
    <div className="kinship-row">
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function ParentOf({ member, written }: { member?: Member; written?: WrittenLink }): React.ReactElement {
  const named = written?.parent;
  const isDrawnThere =
    named && member?.parent?.ref.name === named.name && member.parent.resource?.kindId === named.kindId;
  return (
    <>
      {member?.parent && member.link ? (
        <>
          <MemberButton member={member.parent} /> <LinkBadge link={member.link} />{' '}
          <span className="kinship-muted">{LINK_WORDS[member.link].meaning}</span>
        </>
      ) : (
        "It has none in this Application's tree."
      )}
      {named && !isDrawnThere && (
        <div>
          Its link names {titleOf({ ref: { ...named, ...splitKindId(named.kindId) } })}, but it is not drawn there.
        </div>
      )}
    </>
  );
}

function RolledUp({ resource }: { resource: KubeObject }): React.ReactElement {
  const health = rolledUpHealthOf(resource);
  if (!health) return <span className="kinship-muted">No policy rolls its children's health up.</span>;
  return (
    <>
      <HealthBadge health={health} /> {health.message}{' '}
      <span className="kinship-muted">(policy {health.policies.join(', ')})</span>
    </>
  );
}

function policyOf(written: WrittenLink | undefined): React.ReactNode {
  const otherwise = written ? 'Its metadata does not say which policy protects it.' : 'Kinship has not linked it.';
  return written?.policy ?? <span className="kinship-muted">{otherwise}</span>;
}

export function ResourceTab({ application, tree, resource }: ViewProps & { resource: KubeObject }): React.ReactElement {
  const { family, problems } = useFamily(application, tree, resource);
  if (!family) return <div className="kinship kinship-empty">Loading…</div>;
  const isApplication = resource.metadata.uid === application.metadata.uid;
  const member = isApplication ? family.root : family.members.get(keyOf(keyOfRef(refOfObject(resource))));
  const written = writtenLinkOf(resource);
  const marks = member?.marks;
  return (
    <div className="kinship kinship-sheet">
      <Problems problems={problems} />
      <dl className="kinship-box">
        <Row name="Parent">
          <ParentOf member={member} written={written} />
        </Row>
        <Row name="Policy">{policyOf(written)}</Row>
        <Row name="Rolled-up health">
          <RolledUp resource={resource} />
        </Row>
        {marks &&
          OCCASIONS.map((occasion) => (
            <Row key={occasion} name={OCCASION_WORDS[occasion].long}>
              <b className="kinship-mark" data-fate={marks[occasion].fate}>
                {marks[occasion].fate}
              </b>{' '}
              {marks[occasion].why}
            </Row>
          ))}
      </dl>
      <section className="kinship-box" aria-label="Children">
        <h3>Children</h3>
        <MemberList members={member?.children ?? []} />
      </section>
    </div>
  );
}
