# The operator writes each claim's reclaimPolicy into a label. A Keeper's deletion leaves its claims.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: clickhouse
spec:
  describes: { operator: Altinity clickhouse-operator, release: 0.25.6, checked: Read }
  parent:
    kinds: [ClickHouseInstallation.clickhouse.altinity.com]
  rules:
    # Retain does not keep a claim whose template has left the spec.
    - name: disks
      children: { kinds: [PersistentVolumeClaim] }
      match:
        - label: { key: clickhouse.altinity.com/chi }
      when: >-
        child.metadata.labels[?'clickhouse.altinity.com/reclaimPolicy'].orValue('') != 'Retain'
        || !has(parent.spec.useTemplates)
        && !parent.spec.?templates.?volumeClaimTemplates.orValue([]).exists(t, child.metadata.name.startsWith(t.name + '-'))
      switch: reclaimPolicy
      remedy: Set spec.defaults.storageManagement.reclaimPolicy to Retain first.
    - name: tables
      outside: its tables
      when: >-
        cel.bind(d, parent.spec.?defaults.?storageManagement.?reclaimPolicy.orValue(''),
        !parent.spec.?templates.?volumeClaimTemplates.orValue([]).exists(t, t.?reclaimPolicy.orValue(d) == 'Retain'))
      switch: reclaimPolicy
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: clickhouse-layout
spec:
  describes: { operator: Altinity clickhouse-operator, release: 0.25.6, checked: Read }
  parent:
    kinds: [ClickHouseInstallation.clickhouse.altinity.com, ClickHouseKeeperInstallation.clickhouse-keeper.altinity.com]
  rules:
    - name: removed-host
      trigger: Edit
      children: { kinds: [PersistentVolumeClaim] }
      match:
        - expression: >-
            {'name': object.metadata.?labels[?'clickhouse.altinity.com/chi'].orValue(''), 'kind': 'ClickHouseInstallation'}
        - expression: >-
            {'name': object.metadata.?labels[?'clickhouse-keeper.altinity.com/chk'].orValue(''), 'kind': 'ClickHouseKeeperInstallation'}
      when: >-
        child.metadata.labels[?parent.apiVersion.split('/')[0] + '/reclaimPolicy'].orValue('') != 'Retain' && (
        oldParent.spec.?configuration.?clusters.orValue([]).exists(o, !parent.spec.?configuration.?clusters.orValue([]).exists(c,
        c.name == o.name && ['shards', 'replicas'].all(k, c.?layout[?k + 'Count'].orValue(1) >= o.?layout[?k + 'Count'].orValue(1)
        && c.?layout[?k].orValue([]) == o.?layout[?k].orValue([]))))
        || oldParent.spec.?templates.?volumeClaimTemplates.orValue([]).exists(o, child.metadata.name.startsWith(o.name + '-')
        && !parent.spec.?templates.?volumeClaimTemplates.orValue([]).exists(t, t.name == o.name)))
      uncertain: it deletes each claim that the new layout does not use
      remedy: Set spec.defaults.storageManagement.reclaimPolicy to Retain first.
