# Symptom: PVCs, Secrets and scheduled backups have their cluster's name in `app.kubernetes.io/instance`, and no owner. Under
#   label tracking Argo CD prunes them if the Application has that name too, passwords and encryption keys included.
# Policy: guards them and shows them at the top level. The operator for Percona Server for MySQL replaces the annotations of
#   its Secrets and PVCs, so those get the anchor instead. A cluster's finalizers still decide what the operator deletes.
#   Strip the ownerReferences from anchored objects that you back up as YAML. Backups are covered from XtraDB operator 1.16
#   and MongoDB operator 1.17.
# Read: Percona's operators for XtraDB Cluster 1.19.0, MongoDB 1.22.0, MySQL 1.2.0 and PostgreSQL 3.0.0.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: percona
spec:
  parent:
    kinds:
      - PerconaXtraDBCluster.pxc.percona.com
      - PerconaServerMongoDB.psmdb.percona.com
      - PerconaServerMySQL.ps.percona.com
      - PerconaPGCluster.pgv2.percona.com
  rules:
    - name: mysql
      children:
        kinds: [Secret, PersistentVolumeClaim]
        selector:
          matchLabels: { app.kubernetes.io/managed-by: percona-server-mysql-operator }
      link: Protect
      onGuardTaken: Anchor

    - name: data
      children:
        kinds:
          - PersistentVolumeClaim
          - PerconaXtraDBClusterBackup.pxc.percona.com
          - PerconaServerMongoDBBackup.psmdb.percona.com
        selector: &others
          matchExpressions:
            - key: app.kubernetes.io/managed-by
              operator: In
              values: [percona-xtradb-cluster-operator, percona-server-mongodb-operator, percona-postgresql-operator]
      match: &cluster
        - expression: >-
            {'name': object.metadata.?labels[?'app.kubernetes.io/instance'].orValue(''), 'kind': {
              'percona-xtradb-cluster-operator': 'PerconaXtraDBCluster',
              'percona-server-mongodb-operator': 'PerconaServerMongoDB',
              'percona-postgresql-operator': 'PerconaPGCluster'
            }[object.metadata.labels['app.kubernetes.io/managed-by']]}
      link: Tracking
      onGuardTaken: Merge

    - name: secrets
      children:
        kinds: [Secret]
        selector: *others
      match: *cluster
      link: Tracking
      recreated: Expected
