# A Volume deletes the PersistentVolume and the claim that its status names, whatever their reclaim policy.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: longhorn
spec:
  describes: { operator: Longhorn, release: v1.12.1, checked: Read }
  parent:
    kinds: [Volume.longhorn.io]
  rules:
    - name: replicas
      outside: its replicas and snapshots on the nodes' disks
    - name: volume
      children: { kinds: [PersistentVolume] }
      match:
        - parentField: { path: status.kubernetesStatus.pvName }
    - name: claim
      children: { kinds: [PersistentVolumeClaim] }
      match:
        - parentField:
            expression: >-
              [object.?status.?kubernetesStatus.orValue({})].filter(k, k.?pvcName.orValue('') != '' && k.?lastPVCRefAt.orValue('') == '')
              .map(k, {'name': k.pvcName, 'namespace': k.namespace})
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: longhorn-backups
spec:
  describes: { operator: Longhorn, release: v1.12.1, checked: Read }
  parent:
    kinds: [Backup.longhorn.io, BackupVolume.longhorn.io]
  lookups:
    - name: setting
      from: { kinds: [Setting.longhorn.io] }
      reference: "'auto-cleanup-when-delete-backup'"
  rules:
    - name: stored
      outside: what it stands for in the backup target
      when: "!('longhorn.io/delete-custom-resource-only' in parent.metadata.?labels.orValue({}))"
      switch: the label longhorn.io/delete-custom-resource-only
      remedy: Give it the label longhorn.io/delete-custom-resource-only first.
    - name: snapshot
      children: { kinds: [Snapshot.longhorn.io] }
      match:
        - parentField: { path: spec.snapshotName }
      when: lookups.?setting.?value.orValue('') == 'true'
      switch: the Setting auto-cleanup-when-delete-backup
