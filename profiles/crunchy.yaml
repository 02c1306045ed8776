# A PostgresCluster owns its claims, those of its backup repositories too. An instance set with no name is named 00, 01…
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: crunchy
spec:
  describes: { operator: Crunchy PGO, release: v6.0.3, checked: Read }
  parent:
    kinds: [PostgresCluster.postgres-operator.crunchydata.com]
  rules:
    - name: patroni
      children:
        kinds: [Endpoints]
        selector: { matchExpressions: [{ key: postgres-operator.crunchydata.com/patroni, operator: Exists }] }
      match: &cluster
        - label: { key: postgres-operator.crunchydata.com/cluster }
    - name: removed-set
      trigger: Edit
      children: &instances
        kinds: [PersistentVolumeClaim]
        selector: { matchExpressions: [{ key: postgres-operator.crunchydata.com/instance-set, operator: Exists }] }
      match: *cluster
      when: >-
        cel.bind(set, child.metadata.labels['postgres-operator.crunchydata.com/instance-set'],
        !parent.spec.instances.exists(i, i.?name.orValue('') == set || i.?name.orValue('') == '' && set.startsWith('0')))
    - name: scale-down
      trigger: Edit
      children: *instances
      match: *cluster
      when: >-
        oldParent.spec.instances.exists(o, cel.bind(n, o.?name.orValue(''),
        n in ['', child.metadata.labels['postgres-operator.crunchydata.com/instance-set']] && (
        !parent.spec.instances.exists(i, i.?name.orValue('') == n && i.?replicas.orValue(1) >= o.?replicas.orValue(1))
        || n == '' && parent.spec.instances.map(i, i.?name.orValue('')) != oldParent.spec.instances.map(i, i.?name.orValue('')))))
      uncertain: it chooses the instances that leave
    - name: removed-repository
      trigger: Edit
      children:
        kinds: [PersistentVolumeClaim]
        selector: { matchExpressions: [{ key: postgres-operator.crunchydata.com/pgbackrest-repo, operator: Exists }] }
      match: *cluster
      when: >-
        size(parent.spec.?backups.orValue({})) > 0
        ? !parent.spec.backups.?pgbackrest.?repos.orValue([]).exists(r,
        has(r.volume) && r.name == child.metadata.labels['postgres-operator.crunchydata.com/pgbackrest-repo'])
        : [parent, oldParent].exists(p, p.metadata.?annotations[?'postgres-operator.crunchydata.com/authorizeBackupRemoval'].orValue('') == 'true')
