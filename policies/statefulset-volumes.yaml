# Symptom: a StatefulSet's PVCs get the labels of its selector and its claim templates. If one is Argo CD's tracking label,
#   Argo CD deletes them with the Application, and prunes them whenever the StatefulSet is away.
# Policy: guards the PVCs that have tracking metadata, and writes to no other. Argo CD itself draws them under their
#   StatefulSet. They get no owner, so a `persistentVolumeClaimRetentionPolicy` of Delete still deletes them.
#   It covers ordinals below 200.
# Read: Kubernetes' StatefulSet controller. Tried on Kubernetes 1.34.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: statefulset-volumes
spec:
  parent:
    kinds: [StatefulSet.apps]
  rules:
    - name: volumes
      children:
        kinds: [PersistentVolumeClaim]
      match:
        # The names `<template>-<StatefulSet>-<ordinal>`, for the ordinals in use and at least ten more, which a scale-down
        # may have left behind. The highest is 199. A name template would also match PVCs that only look alike.
        - parentField:
            expression: >-
              object.spec.?volumeClaimTemplates.orValue([]).map(template,
                [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19].filter(tens,
                  tens * 10 < int(object.spec.?ordinals.?start.orValue(0)) + int(object.spec.?replicas.orValue(1)) + 10
                ).map(tens, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].map(ones,
                  template.?metadata.?name.orValue('') + '-' + object.metadata.name + '-' + string(tens * 10 + ones))))
      link: Protect
      onGuardTaken: Merge
