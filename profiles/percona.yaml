# Percona's four operators delete only what a finalizer on the resource asks for. A Secret that they delete by name goes
# even if you supplied it. With delete-ssl, cert-manager's Issuers and Certificates go too; only the Secrets are listed.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: percona-xtradb
spec:
  describes: { operator: Percona XtraDB Cluster, release: v1.19.0, checked: Read }
  parent:
    kinds: [PerconaXtraDBCluster.pxc.percona.com]
  rules:
    - name: disks
      children:
        kinds: [PersistentVolumeClaim]
        selector: { matchLabels: { app.kubernetes.io/managed-by: percona-xtradb-cluster-operator } }
      match:
        - label: { key: app.kubernetes.io/instance }
      when: >-
        'percona.com/delete-' + child.metadata.labels[?'app.kubernetes.io/component'].orValue('') + '-pvc' in parent.metadata.?finalizers.orValue([])
      switch: metadata.finalizers
      remedy: Remove the finalizers percona.com/delete-pxc-pvc and delete-proxysql-pvc first.
    - name: passwords
      children: { kinds: [Secret] }
      match:
        - parentField:
            expression: >-
              cel.bind(n, object.metadata.name, [object.?spec.?secretsName.orValue(n + '-secrets'), 'internal-' + n, n + '-mysql-init'])
      when: "'percona.com/delete-pxc-pvc' in parent.metadata.?finalizers.orValue([])"
      switch: metadata.finalizers
    - name: certificates
      children: { kinds: [Secret] }
      match:
        - parentField:
            expression: >-
              cel.bind(n, object.metadata.name, [object.?spec.?sslSecretName.orValue(n + '-ssl'),
              object.?spec.?sslInternalSecretName.orValue(n + '-ssl-internal'), n + '-ca-cert'])
      when: "'percona.com/delete-ssl' in parent.metadata.?finalizers.orValue([])"
      switch: metadata.finalizers
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: percona-xtradb-backups
spec:
  describes: { operator: Percona XtraDB Cluster, release: v1.19.0, checked: Read }
  parent:
    kinds: [PerconaXtraDBClusterBackup.pxc.percona.com]
  rules:
    - name: stored
      outside: the stored backup
      when: &asked "'percona.com/delete-backup' in parent.metadata.?finalizers.orValue([])"
      switch: metadata.finalizers
      remedy: Remove the finalizer percona.com/delete-backup first.
    - name: disk
      children: { kinds: [PersistentVolumeClaim] }
      match:
        - parentField:
            expression: "cel.bind(d, object.?status.?destination.orValue(''), d.startsWith('pvc/') ? [d.substring(4)] : [])"
      when: *asked
      switch: metadata.finalizers
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: percona-mongodb
spec:
  describes: { operator: Percona Server for MongoDB, release: v1.22.0, checked: Read }
  parent:
    kinds: [PerconaServerMongoDB.psmdb.percona.com]
  rules:
    - name: disks
      children: &claims
        kinds: [PersistentVolumeClaim]
        selector: { matchLabels: { app.kubernetes.io/managed-by: percona-server-mongodb-operator } }
      match: &cluster
        - label: { key: app.kubernetes.io/instance }
      when: &asked parent.metadata.?finalizers.orValue([]).exists(f, f.endsWith('delete-psmdb-pvc'))
      switch: metadata.finalizers
      remedy: Remove the finalizer percona.com/delete-psmdb-pvc first.
    - name: passwords-and-key
      children: { kinds: [Secret] }
      match:
        - parentField:
            expression: >-
              cel.bind(n, object.metadata.name, [object.?spec.?secrets.?users.orValue('percona-server-mongodb-users'),
              'internal-' + n, 'internal-' + n + '-users', n + '-mongodb-encryption-key'])
      when: *asked
      switch: metadata.finalizers
    - name: oplog
      outside: the stored oplog for point-in-time recovery
      when: "'percona.com/delete-pitr-chunks' in parent.metadata.?finalizers.orValue([])"
      switch: metadata.finalizers
    # The claims of a replica set that is removed go only with the next scale-down, but count at once.
    - name: scale-down
      trigger: Edit
      children: *claims
      match: *cluster
      when: >-
        [parent, oldParent].exists(p, p.metadata.?finalizers.orValue([]).exists(f, f.endsWith('delete-psmdb-pvc')))
        && oldParent.spec.replsets.exists(o, !parent.spec.replsets.exists(r, r.?name.orValue('rs0') == o.?name.orValue('rs0') && r.size >= o.size))
        && child.metadata.labels[?'app.kubernetes.io/component'].orValue('') == 'mongod'
        && cel.bind(n, child.metadata.name.split('-'), !parent.spec.replsets.exists(r,
        r.?name.orValue('rs0') == child.metadata.labels['app.kubernetes.io/replset'] && int(r.size) > int(n[size(n) - 1])))
      remedy: Remove the finalizer percona.com/delete-psmdb-pvc first.
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: percona-mongodb-backups
spec:
  describes: { operator: Percona Server for MongoDB, release: v1.22.0, checked: Read }
  parent:
    kinds: [PerconaServerMongoDBBackup.psmdb.percona.com]
  rules:
    - name: stored
      outside: the stored backup
      when: parent.metadata.?finalizers.orValue([]).exists(f, f in ['percona.com/delete-backup', 'delete-backup'])
      switch: metadata.finalizers
      remedy: Remove the finalizer percona.com/delete-backup first.
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: percona-mysql
spec:
  describes: { operator: Percona Server for MySQL, release: v1.2.0, checked: Read }
  parent:
    kinds: [PerconaServerMySQL.ps.percona.com]
  rules:
    - name: disks
      children:
        kinds: [PersistentVolumeClaim]
        selector: { matchLabels: { app.kubernetes.io/part-of: percona-server, app.kubernetes.io/name: mysql } }
      match:
        - label: { key: app.kubernetes.io/instance }
      when: &asked "'percona.com/delete-mysql-pvc' in parent.metadata.?finalizers.orValue([])"
      switch: metadata.finalizers
      remedy: Remove the finalizer percona.com/delete-mysql-pvc first.
    - name: passwords
      children: { kinds: [Secret] }
      match:
        - parentField:
            expression: cel.bind(n, object.metadata.name, [object.?spec.?secretsName.orValue(n + '-secrets'), 'internal-' + n])
      when: *asked
      switch: metadata.finalizers
    - name: certificates
      children: { kinds: [Secret] }
      match:
        - parentField:
            expression: cel.bind(n, object.metadata.name, [object.?spec.?sslSecretName.orValue(n + '-ssl'), n + '-ca-cert'])
      when: "'percona.com/delete-ssl' in parent.metadata.?finalizers.orValue([])"
      switch: metadata.finalizers
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: percona-mysql-backups
spec:
  describes: { operator: Percona Server for MySQL, release: v1.2.0, checked: Read }
  parent:
    kinds: [PerconaServerMySQLBackup.ps.percona.com]
  rules:
    - name: stored
      outside: the stored backup
      when: "'percona.com/delete-backup' in parent.metadata.?finalizers.orValue([])"
      switch: metadata.finalizers
      remedy: Remove the finalizer percona.com/delete-backup first.
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: percona-postgres
spec:
  describes: { operator: Percona PostgreSQL, release: v3.0.0, checked: Read }
  parent:
    kinds: [PerconaPGCluster.pgv2.percona.com]
  rules:
    - name: disks-and-passwords
      children:
        kinds: [PersistentVolumeClaim, Secret]
        where: object.kind != 'Secret' || object.metadata.?labels[?'postgres-operator.crunchydata.com/role'].orValue('') == 'pguser'
      match: &cluster
        - label: { key: postgres-operator.crunchydata.com/cluster }
      when: "'percona.com/delete-pvc' in parent.metadata.?finalizers.orValue([])"
      switch: metadata.finalizers
      remedy: Remove the finalizer percona.com/delete-pvc first.
    - name: certificates
      children:
        kinds: [Secret]
        where: object.metadata.?labels[?'postgres-operator.crunchydata.com/role'].orValue('') != 'pguser'
      match:
        - label: { key: postgres-operator.crunchydata.com/cluster }
        - parentField:
            expression: >-
              ['-pgbackrest', '-pgbouncer', '-cluster-ca-cert', '-cluster-cert', '-replication-cert'].map(s, object.metadata.name + s)
        - parentField: { expression: "'pgo-root-cacert'" }
      when: "'percona.com/delete-ssl' in parent.metadata.?finalizers.orValue([])"
      switch: metadata.finalizers
    - name: repositories
      outside: every pgBackRest repository, remote ones too
      when: &asked "'percona.com/delete-backups' in parent.metadata.?finalizers.orValue([])"
      switch: metadata.finalizers
      remedy: Remove the finalizer percona.com/delete-backups first.
    - name: backups
      children: { kinds: [PerconaPGBackup.pgv2.percona.com] }
      match:
        - expression: object.spec.pgCluster
      when: *asked
      switch: metadata.finalizers
    - name: removed-repository
      trigger: Edit
      children:
        kinds: [PersistentVolumeClaim]
        selector: { matchExpressions: [{ key: postgres-operator.crunchydata.com/pgbackrest-repo, operator: Exists }] }
      match: *cluster
      when: >-
        cel.bind(listed, [oldParent, parent].map(p, p.spec.?backups.?enabled.orValue(true) && p.spec.?backups.?pgbackrest.?repos.orValue([]).exists(r,
        has(r.volume) && r.name == child.metadata.labels['postgres-operator.crunchydata.com/pgbackrest-repo'])), listed[0] && !listed[1])
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: percona-postgres-others
spec:
  describes: { operator: Percona PostgreSQL, release: v3.0.0, checked: Read }
  parent:
    kinds: [PerconaPGBackup.pgv2.percona.com, PostgresCluster.upstream.pgv2.percona.com]
  rules: []
