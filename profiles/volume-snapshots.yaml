# A VolumeSnapshot takes its content as the content's deletionPolicy says. Kinship follows that as it does a volume.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: volume-snapshots
spec:
  describes: { operator: external-snapshotter, release: v8.6.0, checked: Read }
  parent:
    kinds:
      [
        VolumeSnapshot.snapshot.storage.k8s.io,
        VolumeSnapshotClass.snapshot.storage.k8s.io,
        VolumeSnapshotContent.snapshot.storage.k8s.io,
      ]
  rules: []
