# Rook holds a deletion while other Ceph resources or volumes depend on the object, and goes on once they are gone, so a
# hold keeps nothing. The bucket claim's logic is lib-bucket-provisioner's, which was read at an untagged commit.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: rook
spec:
  describes: { operator: Rook, release: v1.20.6, checked: Read }
  parent:
    kinds: [CephCluster.ceph.rook.io]
  rules:
    - name: disks
      outside: the data on its hosts and disks
      when: parent.spec.?cleanupPolicy.?confirmation.orValue('') == 'yes-really-destroy-data'
      switch: spec.cleanupPolicy.confirmation
    - name: keys
      outside: the keys of its encrypted disks in the KMS
      when: >-
        size(parent.spec.?security.?kms.?connectionDetails.orValue({})) > 0
        && parent.spec.?storage.?storageClassDeviceSets.orValue([]).exists(s, s.?encrypted.orValue(false))
      switch: spec.security.kms
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: rook-pools
spec:
  describes: { operator: Rook, release: v1.20.6, checked: Read }
  parent:
    kinds:
      [CephBlockPool.ceph.rook.io, CephBlockPoolRadosNamespace.ceph.rook.io, CephFilesystemSubVolumeGroup.ceph.rook.io]
  rules:
    - name: forced
      outside: all that is stored in it
      when: parent.metadata.?annotations[?'rook.io/force-deletion'].orValue('').lowerAscii() == 'true'
      remedy: Remove its annotation rook.io/force-deletion first.
    - name: unused
      outside: what is left in it
      uncertain: it waits only until no image or subvolume is left
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: rook-filesystems
spec:
  describes: { operator: Rook, release: v1.20.6, checked: Read }
  parent:
    kinds: [CephFilesystem.ceph.rook.io]
  rules:
    # preservePoolsOnDelete keeps the filesystem too.
    - name: files
      outside: the filesystem and its pools
      when: '!parent.spec.?preserveFilesystemOnDelete.orValue(false) && !parent.spec.?preservePoolsOnDelete.orValue(false)'
      switch: spec.preserveFilesystemOnDelete
      remedy: Set spec.preserveFilesystemOnDelete to true first.
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: rook-object-stores
spec:
  describes: { operator: Rook, release: v1.20.6, checked: Read }
  parent:
    kinds: [CephObjectStore.ceph.rook.io, CephObjectZone.ceph.rook.io]
  rules:
    # The pools of a store in a zone are the zone's, which keeps them by default.
    - name: pools
      outside: its pools
      when: "!parent.spec.?preservePoolsOnDelete.orValue(parent.kind == 'CephObjectZone') && parent.spec.?zone.?name.orValue('') == ''"
      switch: spec.preservePoolsOnDelete
      remedy: Set spec.preservePoolsOnDelete to true first.
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: rook-buckets
spec:
  describes: { operator: Rook, release: v1.20.6, checked: Read }
  parent:
    kinds: [ObjectBucketClaim.objectbucket.io]
  lookups:
    - name: bucket
      from: { kinds: [ObjectBucket.objectbucket.io] }
      reference: "'obc-' + parent.metadata.namespace + '-' + parent.metadata.name"
    - name: class
      from: { kinds: [StorageClass.storage.k8s.io] }
      reference: parent.spec.storageClassName
  rules:
    # A StorageClass that names a bucket only grants access to it.
    - name: contents
      outside: the bucket and its contents
      when: has(lookups.bucket) && lookups.bucket.spec.reclaimPolicy == 'Delete' && lookups.class.?parameters.?bucketName.orValue('') == ''
      switch: the ObjectBucket's spec.reclaimPolicy
      remedy: Set the ObjectBucket's spec.reclaimPolicy to Retain first.
    - name: record
      children: { kinds: [ObjectBucket.objectbucket.io] }
      match:
        - claimRef: {}
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: rook-bucket-records
spec:
  describes: { operator: Rook, release: v1.20.6, checked: Read }
  parent:
    kinds: [ObjectBucket.objectbucket.io]
  rules: []
