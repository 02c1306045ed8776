# A Cluster owns its disks and Secrets, and Backups and snapshots if it is told to, so its deletion needs no rule for them.
# Not described: a major upgrade clones the replicas anew, and a Secret of default queries goes as the ConfigMap does.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: cloudnative-pg
spec:
  describes: { operator: CloudNativePG, release: v1.30.0, checked: Run }
  parent: { kinds: [Cluster.postgresql.cnpg.io] }
  lookups:
    - { name: cluster, from: { kinds: [Cluster.postgresql.cnpg.io] } }
  rules:
    - name: default-queries
      children: { kinds: [ConfigMap], selector: { matchExpressions: [{ key: cnpg.io/reload, operator: Exists }] } }
      match:
        - parentField: { expression: "'cnpg-default-monitoring'" }
      when: >-
        lookups.cluster.metadata.namespace != parent.metadata.namespace
        || lookups.cluster.metadata.name == parent.metadata.name
      switch: whether the namespace's last Cluster goes
    # The replicas with the highest serial numbers go, and never the primary.
    - name: instances
      trigger: Edit
      children: &instances
        kinds: [PersistentVolumeClaim, Pod]
        selector: { matchExpressions: [{ key: cnpg.io/instanceName, operator: Exists }] }
      match: &cluster
        - label: { key: cnpg.io/cluster }
      when: >-
        cel.bind(own, child.metadata.labels['cnpg.io/instanceName'], cel.bind(all, oldParent.?status.?instanceNames.orValue([]),
          own in all && own != oldParent.status.?currentPrimary.orValue('')
          && size(all.filter(other, other != oldParent.status.?currentPrimary.orValue('')
            && (size(other) > size(own) || size(other) == size(own) && other > own)))
            < size(all) - parent.spec.?instances.orValue(1)))
      remedy: Keep spec.instances.
    - name: instances-while-unhealthy
      trigger: Edit
      children: *instances
      match: *cluster
      when: >-
        parent.spec.?instances.orValue(1) < oldParent.spec.?instances.orValue(1)
        && oldParent.?status.?readyInstances.orValue(0) != oldParent.spec.?instances.orValue(1)
      uncertain: which instance goes depends on which are ready by then
    - name: replicas-budget
      trigger: Edit
      children: { kinds: [PodDisruptionBudget.policy] }
      match:
        - name: { templates: ['{parent}'] }
      when: parent.spec.?instances.orValue(1) < 3 && oldParent.spec.?instances.orValue(1) >= 3
---
# The instance manager drops what these stand for. A Database is also dropped by spec.ensure.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: cloudnative-pg-databases
spec:
  describes: { operator: CloudNativePG, release: v1.30.0, checked: Read }
  parent:
    kinds:
      - Database.postgresql.cnpg.io
      - DatabaseRole.postgresql.cnpg.io
      - Publication.postgresql.cnpg.io
      - Subscription.postgresql.cnpg.io
  rules:
    - name: reclaimed
      outside: what it stands for in PostgreSQL
      when: >-
        'delete' in [parent.spec.?databaseReclaimPolicy.orValue(''), parent.spec.?databaseRoleReclaimPolicy.orValue(''),
          parent.spec.?publicationReclaimPolicy.orValue(''), parent.spec.?subscriptionReclaimPolicy.orValue('')]
      switch: its reclaim policy
      remedy: Set its reclaim policy to retain first.
    - name: absent
      trigger: Edit
      outside: the database
      when: >-
        parent.kind == 'Database' && parent.spec.?ensure.orValue('') == 'absent' && oldParent.spec.?ensure.orValue('') != 'absent'
      remedy: Keep spec.ensure as present.
---
# Deleting a Backup leaves what it stored.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: cloudnative-pg-others
spec:
  describes: { operator: CloudNativePG, release: v1.30.0, checked: Read }
  parent: { kinds: [Backup.postgresql.cnpg.io, ScheduledBackup.postgresql.cnpg.io, Pooler.postgresql.cnpg.io] }
  rules: []
