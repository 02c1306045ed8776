/** Each way to a green mark or count, with each of its inputs missing, stale or refused. */
import { describe, expect, test } from '@jest/globals';
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { isOutdated, revisionOf } from '../../src/extension/family/comparison.ts';
import { HOOK } from '../../src/model/keys.ts';
import { groupOf } from '../../src/model/kind.ts';
import { nameOf, objectsOfCase } from '../profiles/fixture.ts';
import { SYNC_OPTIONS, TRACKING_ID, type Fields } from '../support/objects.ts';
import { yamlNames } from '../support/operator-fixtures.ts';
import { projectPath } from '../support/project.ts';
import { ANCHOR, byName, familyOf, GUARDS, item, outcomesOf } from './given.ts';

const claim = (name: string, more?: Fields) => item(name, { kind: 'PersistentVolumeClaim', ...more });
const safetiesOf = (items: Fields[], given?: Fields) => byName(items, ({ safety }) => safety, given);
const REFLECTED = { 'reflector.v1.k8s.emberstack.com/reflection-auto-enabled': 'true' };
const FORCED = { [SYNC_OPTIONS]: 'Force=true,Replace=true' };

describe('a guarded claim from Git', () => {
  const disk = claim('disk', { git: true, annotations: { [SYNC_OPTIONS]: 'Delete=false' } });
  const failed = (type: string) => ({ status: { conditions: [{ type, message: 'the cause' }] } });

  test('is kept when everything was read, by the revision that was compared', () => {
    expect([outcomesOf([disk]), safetiesOf([disk])]).toEqual([{ disk: 'kept kept' }, {}]);
    expect(byName([disk], ({ marks }) => marks.prune.why).disk).toBe('Revision v1 has it. A newer commit may not.');
  });

  test.each([
    ['the comparison failed', {}, failed('ComparisonError'), /the cause/],
    ['the spec is invalid', {}, failed('InvalidSpecError'), /the cause/],
    ['nothing was compared yet', {}, { status: { reconciledAt: undefined } }, /has not compared/],
    ['the sync status is unknown', {}, { status: { sync: { status: 'Unknown' } } }, /has not compared/],
    ['the source has changed since', {}, { spec: { source: { path: 'new' } } }, /source has changed/],
    [
      'the destination has changed since',
      {},
      { status: { sync: { status: 'Synced', comparedTo: { destination: { namespace: 'old' } } } } },
      /destination has changed/,
    ],
    ['the comparison is old', {}, { outdated: true }, /minutes old/],
    ['the tree lacks a resource', {}, { status: { resources: [{ name: 'x', requiresPruning: true }] } }, /tree/],
    ['it was not read', {}, { objects: [] }, /not read/],
    ['it has changed since it was read', { stale: true }, {}, /changed since/],
    ['an earlier object of its name was read', {}, { objects: [{ metadata: { name: 'disk', uid: 'x' } }] }, /not read/],
  ])('is unknown if %s', (_, more, given, cause) => {
    const { marks } = familyOf([{ ...disk, ...more }], given).members.get('PersistentVolumeClaim/shop/disk')!;
    expect(marks).toMatchObject({
      prune: { outcome: 'unknown', command: 'kinship impact application/shop -n argocd --sync-to rendered/' },
      delete: { outcome: 'unknown', why: expect.stringMatching(cause), command: expect.stringMatching(/--cascade$/) },
    });
  });
});

test('the revision of each source is named, and a comparison is old after 15 minutes', () => {
  const status = { reconciledAt: '2026-01-01T00:00:00Z', sync: { revisions: ['a1'.repeat(20), '1.2.3'] } };
  const application = { metadata: { name: 'shop' }, status };
  expect(revisionOf(application)).toBe('a1a1a1a, 1.2.3');
  const at = (time: string) => isOutdated(application, Date.parse(`2026-01-01T00:${time}Z`));
  expect([at('14:59'), at('15:00')]).toEqual([false, true]);
});

describe('a sync deletes more than it prunes', () => {
  const pruneOf = (items: Fields[], given?: Fields) => byName(items, ({ marks }) => marks.prune.outcome, given);

  test('what it replaces by force, a hook, and what has a manifest that was not read', () => {
    const items = [
      claim('forced', { git: true, annotations: FORCED }),
      claim('soon', { git: true, target: { annotations: FORCED } }),
      claim('edited', { git: true, target: {} }),
      claim('hook', { hook: true, applied: true, opened: true, annotations: { [HOOK]: 'PreSync' } }),
    ];
    expect(pruneOf(items)).toEqual({ forced: 'deleted', soon: 'deleted', edited: 'kept', hook: 'unknown' });
    expect(pruneOf(items, { targets: undefined })).toMatchObject({ soon: 'unknown', edited: 'unknown' });
  });

  test('the claims of a StatefulSet that it scales down', () => {
    const spec = {
      replicas: 2,
      persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete' },
      volumeClaimTemplates: [{ metadata: { name: 'data' } }],
    };
    const target = { spec: { ...spec, replicas: 1 } };
    const set = item('web', { kind: 'StatefulSet', group: 'apps', git: true, spec, target });
    const claims = [0, 1].map((at) => claim(`data-web-${at}`, { owners: [set], opened: true }));
    expect(pruneOf([set, ...claims])).toEqual({ web: 'kept', 'data-web-0': 'kept', 'data-web-1': 'deleted' });
    expect(pruneOf([set, ...claims], { objects: [] })).toMatchObject({ 'data-web-1': 'unknown' });
  });
});

describe('what the page cannot list', () => {
  const nested = (more: Fields) => item('inner', { kind: 'Application', group: 'argoproj.io', git: true, ...more });
  const finalizers = ['resources-finalizer.argocd.argoproj.io'];
  const custom = (kind: string, group: string) => item('it', { kind, group, git: true });

  test.each([
    ['a nested Application', nested({ finalizers }), 'kept unknown'],
    ['one that has no finalizer', nested({}), undefined],
    ['one that has changed since it was read', nested({ stale: true }), 'unknown unknown'],
    ['one that the sync changes', nested({ target: {} }), 'unknown kept'],
    ['a Namespace', item('edge', { kind: 'Namespace', namespace: '', git: true }), 'kept deleted'],
    ['an ordinary Secret', item('tls', { kind: 'Secret', git: true, annotations: { team: 'a' } }), undefined],
    ['one that Reflector may copy', item('tls', { kind: 'Secret', git: true, annotations: REFLECTED }), 'kept unknown'],
    ['a kind that has no profile', custom('Db', 'example.com'), 'kept unknown'],
    ['a kind whose operator deletes nothing', custom('Certificate', 'cert-manager.io'), undefined],
    ['the same under a `where`', custom('VirtualService', 'networking.istio.io'), 'kept unknown'],
  ])('%s', (_, one, outcomes) => {
    const unlisted = [...familyOf([one]).members.values()].find(({ link }) => link === 'unlisted');
    expect(unlisted && `${unlisted.marks!.prune.outcome} ${unlisted.marks!.delete.outcome}`).toBe(outcomes);
    expect(unlisted?.safety).toBe(outcomes && 'unknown');
  });

  test('a nested Application may take data of this one along', () => {
    expect(outcomesOf([nested({ finalizers }), claim('disk', { annotations: GUARDS })]).disk).toBe('kept unknown');
  });

  test('a postgresql that waits to be pruned puts its data at risk, in the tree or not', () => {
    const postgres = (git: boolean) => item('orders', { kind: 'postgresql', group: 'acid.zalan.do', git });
    const disk = claim('disk', { annotations: GUARDS, labels: { application: 'spilo', 'cluster-name': 'orders' } });
    const other = claim('other', { annotations: GUARDS });
    expect(safetiesOf([postgres(false), disk, other])).toEqual({
      disk: 'at-risk',
      other: 'protected',
      'Other children': 'at-risk',
    });
    expect(safetiesOf([postgres(true), disk])).toEqual({ disk: 'unknown', 'Other children': 'unknown' });
    expect(outcomesOf([postgres(false), disk], { profiles: undefined }).disk).toBe('unknown unknown');
  });
});

test('data from Git is counted, unless Git can make it again', () => {
  const secret = (manager: string) =>
    item(manager, { kind: 'Secret', git: true, managedFields: [{ manager, fieldsV1: { 'f:data': {} } }] });
  const items = [claim('disk', { git: true }), secret('argocd-controller'), secret('operator')];
  expect(safetiesOf(items)).toEqual({ disk: 'at-risk', operator: 'at-risk' });
});

describe.each(yamlNames('profiles'))('the fixture of profile %s', (name) => {
  const text = readFileSync(projectPath('test/fixtures/profiles', `${name}.yaml`), 'utf8');
  const { objects, cases } = parse(text, { merge: true });

  /** The parent has left Git, and the anchor keeps whatever has no owner from Argo CD. */
  function itemOf(object: Fields, isParent: boolean, isRead: boolean): Fields {
    const { apiVersion, kind, metadata } = object;
    const { name, namespace = '', uid, ownerReferences = [] } = metadata;
    const [group, version] = [groupOf(apiVersion), apiVersion.split('/').at(-1)];
    const annotations = { ...metadata.annotations, [TRACKING_ID]: `shop:${group}/${kind}:${namespace}/${name}` };
    const owners = ownerReferences.map((one: Fields) => ({ ...one, group: groupOf(one.apiVersion) }));
    const common = { kind, group, version, namespace, uid };
    const live = { ...object, metadata: { ...metadata, resourceVersion: '5', ...(isParent && { annotations }) } };
    return isParent
      ? item(name, { ...common, git: false, object: live, stale: !isRead })
      : item(name, { ...common, owners: owners.length > 0 ? owners : [ANCHOR], object: live, opened: isRead });
  }

  test('nothing that `impact` says may go is kept, whatever the page has read', () => {
    const wronglyKept = cases.flatMap((one: Fields) => {
      if (!one.delete) return [];
      const doomed = [one.delete, ...(one.deleted ?? []), ...(one.unknown ?? [])];
      return ['all', 'the parent', 'the children'].flatMap((read) => {
        const items = objectsOfCase(objects, one).map((object) => {
          const isParent = nameOf(object) === one.delete;
          return itemOf(object, isParent, read !== (isParent ? 'the children' : 'the parent'));
        });
        return [...familyOf(items).members.values()]
          .filter(({ ref, marks }) => {
            const id = `${ref.kind}/${ref.name}`;
            const isLoss = one.destroys && id === one.delete && !marks!.prune.isData;
            const isNoted = () =>
              familyOf(items).members.has(`${ref.kind}.${ref.group}/${ref.namespace}/${ref.name}/*`);
            return (doomed.includes(id) && marks!.prune.outcome === 'kept') || (isLoss && !isNoted());
          })
          .map(({ key }) => `${one.name}, having read ${read}: ${key}`);
      });
    });
    expect(wronglyKept).toEqual([]);
  });
});
