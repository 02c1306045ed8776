# Symptom: PVCs and Backups have their Cluster's name in `app.kubernetes.io/instance`, and may have no owner. Under label
#   tracking Argo CD prunes them if the Application has that name too. Otherwise it does not show them.
# Policy: guards them and shows them at the top level. The Cluster's `terminationPolicy` still decides what KubeBlocks
#   deletes.
# Read: KubeBlocks 0.9.3 and 1.0.2.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: kubeblocks
spec:
  parent:
    kinds: [Cluster.apps.kubeblocks.io]
  rules:
    - name: volumes
      children:
        kinds: [PersistentVolumeClaim]
        selector:
          matchLabels: { app.kubernetes.io/managed-by: kubeblocks }
      match:
        - label: { key: app.kubernetes.io/instance }
      link: Tracking
      onGuardTaken: Merge

    - name: backups
      children:
        kinds: [Backup.dataprotection.kubeblocks.io]
        selector:
          matchExpressions:
            - { key: dataprotection.kubeblocks.io/backup-policy, operator: Exists }
      # A Backup outlives its Cluster, so the UID keeps it from a later Cluster of the same name.
      match:
        - expression: >-
            {'name': object.metadata.?labels[?'app.kubernetes.io/instance'].orValue(''),
             'uid': object.metadata.?labels[?'dataprotection.kubeblocks.io/cluster-uid'].orValue('')}
      link: Tracking
      onGuardTaken: Merge
