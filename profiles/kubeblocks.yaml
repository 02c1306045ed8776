# A Cluster deletes by the label app.kubernetes.io/instance alone, so a Secret of yours with that label goes too.
# whenDeleted: Retain releases a claim only while the InstanceSet is finalized, so a claim that it owns counts as deleted.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: kubeblocks
spec:
  describes: { operator: KubeBlocks, release: v1.0.2, checked: Read }
  parent:
    kinds: [Cluster.apps.kubeblocks.io]
  rules:
    - name: labelled
      children: { kinds: [Component.apps.kubeblocks.io, Service, Secret] }
      match: &cluster
        - label: { key: app.kubernetes.io/instance }
      when: parent.spec.terminationPolicy in ['Delete', 'WipeOut']
      switch: spec.terminationPolicy
    - name: backups
      children: { kinds: [Backup.dataprotection.kubeblocks.io] }
      match: *cluster
      when: >-
        child.?spec.?deletionPolicy.orValue('') != 'Retain' && (parent.spec.terminationPolicy == 'WipeOut'
        || parent.spec.terminationPolicy == 'Delete' && child.?status.?phase.orValue('') == 'Failed'
        && child.metadata.labels[?'dataprotection.kubeblocks.io/backup-type'].orValue('') != 'Continuous')
      switch: spec.terminationPolicy and the Backup's spec.deletionPolicy
    # The InstanceSets delete these, but may not have been read.
    - name: disks
      children: &claims
        kinds: [PersistentVolumeClaim]
        selector: { matchLabels: { app.kubernetes.io/managed-by: kubeblocks } }
      match: *cluster
      when: >-
        parent.spec.terminationPolicy in ['Delete', 'WipeOut']
        && !(parent.spec.?componentSpecs.orValue([]).exists(c, c.name == child.metadata.labels[?'apps.kubeblocks.io/component-name'].orValue('')
        && c.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue('') == 'Retain')
        || parent.spec.?shardings.orValue([]).exists(s, s.name == child.metadata.labels[?'apps.kubeblocks.io/sharding-name'].orValue('')
        && s.template.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue('') == 'Retain'))
      switch: spec.terminationPolicy and persistentVolumeClaimRetentionPolicy.whenDeleted
    - name: removed-component
      trigger: Edit
      children: *claims
      match: *cluster
      when: >-
        oldParent.spec.?componentSpecs.orValue([]).exists(o, o.name == child.metadata.labels[?'apps.kubeblocks.io/component-name'].orValue('')
        && o.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue('') != 'Retain'
        && !parent.spec.?componentSpecs.orValue([]).exists(c, c.name == o.name))
    - name: scale-in
      trigger: Edit
      children: *claims
      match: *cluster
      when: >-
        parent.spec.?componentSpecs.orValue([]).exists(c, c.name == child.metadata.labels[?'apps.kubeblocks.io/component-name'].orValue('')
        && c.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue('') != 'Retain'
        && oldParent.spec.?componentSpecs.orValue([]).exists(o, o.name == c.name && (
        c.?offlineInstances.orValue([]) != o.?offlineInstances.orValue([])
        || o.?instances.orValue([]).map(i, i.name + '/' + string(i.?replicas.orValue(1)))
        != c.?instances.orValue([]).map(i, i.name + '/' + string(i.?replicas.orValue(1)))
        || c.?replicas.orValue(1) < o.?replicas.orValue(1) && (has(o.instances) || has(o.offlineInstances)
        || cel.bind(n, child.metadata.name.split('-'), int(n[size(n) - 1])) >= int(c.?replicas.orValue(1))))))
      uncertain: it deletes the claims of the instances that leave
      remedy: Set the component's persistentVolumeClaimRetentionPolicy.whenScaled to Retain first.
    - name: shards
      trigger: Edit
      children: *claims
      match: *cluster
      when: >-
        oldParent.spec.?shardings.orValue([]).exists(o, o.name == child.metadata.labels[?'apps.kubeblocks.io/sharding-name'].orValue(o.name)
        && !parent.spec.?shardings.orValue([]).exists(s, s.name == o.name && s.shards >= o.shards && s.template.replicas >= o.template.replicas))
      uncertain: it chooses which shards and instances leave
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: kubeblocks-components
spec:
  describes: { operator: KubeBlocks, release: v1.0.2, checked: Read }
  parent:
    kinds: [Component.apps.kubeblocks.io]
  rules:
    - name: labelled
      children:
        kinds: [InstanceSet.workloads.kubeblocks.io, Service, Secret, ConfigMap]
        selector:
          matchLabels: { app.kubernetes.io/managed-by: kubeblocks }
          matchExpressions: [{ key: apps.kubeblocks.io/component-name, operator: Exists }]
      match:
        - expression: >-
            object.metadata.labels[?'app.kubernetes.io/instance'].orValue('') + '-' + object.metadata.labels['apps.kubeblocks.io/component-name']
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: kubeblocks-instance-sets
spec:
  describes: { operator: KubeBlocks, release: v1.0.2, checked: Read }
  parent:
    kinds: [InstanceSet.workloads.kubeblocks.io]
  rules:
    - name: disks
      children: { kinds: [PersistentVolumeClaim] }
      match:
        - label: { key: workloads.kubeblocks.io/instance }
      when: parent.?spec.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue('') != 'Retain'
      switch: persistentVolumeClaimRetentionPolicy.whenDeleted
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: kubeblocks-backups
spec:
  describes: { operator: KubeBlocks, release: v1.0.2, checked: Read }
  parent:
    kinds: [Backup.dataprotection.kubeblocks.io]
  rules:
    - name: files
      outside: its files and volume snapshots
      when: parent.?spec.?deletionPolicy.orValue('') != 'Retain'
      switch: spec.deletionPolicy
    # These go even if the policy of the Backup that they build on is Retain.
    - name: increments
      children: { kinds: [Backup.dataprotection.kubeblocks.io] }
      match:
        - expression: object.?status.?parentBackupName.orValue('')
        - expression: object.?status.?baseBackupName.orValue('')
