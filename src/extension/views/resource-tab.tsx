/** The Family tab in Argo CD's panel for one resource. */
import React from 'react';
import { labelOfKey } from '../../deletion/effects.ts';
import { keyOf } from '../../model/cached-object.ts';
import type { KubeObject } from '../../model/object.ts';
import type { ApplicationFamily, Member } from '../family/family.ts';
import { keyOfRef, refOfObject } from '../family/given.ts';
import { OCCASIONS } from '../family/marks.ts';
import { rolledUpHealthOf, writtenLinkOf, type WrittenLink } from '../family/written.ts';
import type { PageProps } from '../page/use-family.ts';
import { Advice, explainRisk } from './advice.tsx';
import { HealthBadge, LinkBadge } from './badges.tsx';
import { MemberButton, MemberList } from './member-list.tsx';
import { WithFamily } from './with-family.tsx';
import { LINK_WORDS, OCCASION_WORDS } from './words.ts';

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
      {named && !isDrawnThere && <div>Its link names {labelOfKey(named)}, but it is not drawn there.</div>}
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

function Relatives({ family, resource }: { family: ApplicationFamily; resource: KubeObject }): React.ReactElement {
  const isApplication = resource.metadata.uid === family.root.ref.uid;
  const member = isApplication ? family.root : family.members.get(keyOf(keyOfRef(refOfObject(resource))));
  const written = writtenLinkOf(resource);
  const marks = member?.marks;
  return (
    <>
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
              <b className="kinship-mark" data-outcome={marks[occasion].outcome}>
                {marks[occasion].outcome}
              </b>{' '}
              {marks[occasion].why}
              <Advice mark={marks[occasion]} />
            </Row>
          ))}
      </dl>
      <section className="kinship-box" aria-label="Children">
        <h3>Children</h3>
        <MemberList members={member?.children ?? []} explain={(one) => one.link === 'unlisted' && explainRisk(one)} />
      </section>
    </>
  );
}

export function ResourceTab(page: Required<PageProps>): React.ReactElement {
  return (
    <WithFamily page={page} className="kinship-sheet">
      {(family) => <Relatives family={family} resource={page.resource} />}
    </WithFamily>
  );
}
