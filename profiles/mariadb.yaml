# A MariaDB's claims follow its StatefulSet's retention policy. The operator drops nothing in SQL once the MariaDB is
# being deleted, but nothing says which of the two goes first, so the drop always counts.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: mariadb
spec:
  describes: { operator: mariadb-operator, release: v26.6.0, checked: Read }
  parent:
    kinds: [MariaDB.k8s.mariadb.com]
  rules:
    - name: scale-down
      trigger: Edit
      children:
        kinds: [PersistentVolumeClaim]
        selector: { matchLabels: { app.kubernetes.io/name: mariadb } }
      match:
        - label: { key: app.kubernetes.io/instance }
      when: >-
        parent.spec.?storage.?pvcRetentionPolicy.?whenScaled.orValue('') == 'Delete' && cel.bind(n, child.metadata.name.split('-'),
        int(n[size(n) - 1]) >= int(parent.spec.?replicas.orValue(1)) && int(n[size(n) - 1]) < int(oldParent.spec.?replicas.orValue(1)))
      switch: spec.storage.pvcRetentionPolicy.whenScaled
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: mariadb-maxscale
spec:
  describes: { operator: mariadb-operator, release: v26.6.0, checked: Read }
  parent:
    kinds: [MaxScale.k8s.mariadb.com]
  rules:
    - name: disks
      children:
        kinds: [PersistentVolumeClaim]
        selector: { matchLabels: { app.kubernetes.io/name: maxscale } }
      match:
        - label: { key: app.kubernetes.io/instance }
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: mariadb-sql
spec:
  describes: { operator: mariadb-operator, release: v26.6.0, checked: Read }
  parent:
    kinds: [Database.k8s.mariadb.com, User.k8s.mariadb.com, Grant.k8s.mariadb.com]
  rules:
    - name: drop
      outside: what it stands for in the SQL server
      when: parent.?spec.?cleanupPolicy.orValue('Delete') == 'Delete'
      switch: spec.cleanupPolicy
      remedy: Set spec.cleanupPolicy to Skip first.
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: mariadb-others
spec:
  describes: { operator: mariadb-operator, release: v26.6.0, checked: Read }
  parent:
    kinds:
      [
        Backup.k8s.mariadb.com,
        Connection.k8s.mariadb.com,
        ExternalMariaDB.k8s.mariadb.com,
        PhysicalBackup.k8s.mariadb.com,
        PointInTimeRecovery.k8s.mariadb.com,
        Restore.k8s.mariadb.com,
        SqlJob.k8s.mariadb.com,
      ]
  rules: []
