# Deleting a Backup object leaves what it stored, which goes only by a DeleteBackupRequest or when it expires. A Schedule
# owns its Backups if it has useOwnerReferencesInBackup. A Restore deletes only its own logs.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: velero
spec:
  describes: { operator: Velero, release: v1.18.1, checked: Read }
  parent:
    kinds:
      [
        Backup.velero.io,
        BackupRepository.velero.io,
        BackupStorageLocation.velero.io,
        Restore.velero.io,
        Schedule.velero.io,
        VolumeSnapshotLocation.velero.io,
      ]
  rules: []
