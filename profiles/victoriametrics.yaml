# A VMSingle owns its claim. Without removePvcAfterDelete it releases the claim, but only while it is finalized, which a
# foreground deletion can outrun, so a claim that it owns counts as deleted. Other claims follow their StatefulSets.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: victoriametrics
spec:
  describes: { operator: VictoriaMetrics operator, release: v0.74.1, checked: Read }
  parent:
    kinds: [VMSingle.operator.victoriametrics.com, VMAgent.operator.victoriametrics.com]
  rules:
    - name: cluster-role
      children: { kinds: [ClusterRole.rbac.authorization.k8s.io, ClusterRoleBinding.rbac.authorization.k8s.io] }
      match:
        - parentField:
            expression: >-
              'monitoring:' + object.metadata.namespace + ':'
              + (object.?spec.?useLegacyNaming.orValue(false) ? '' : object.kind.lowerAscii() + '-') + object.metadata.name
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: victoriametrics-clusters
spec:
  describes: { operator: VictoriaMetrics operator, release: v0.74.1, checked: Read }
  parent:
    kinds: [VMCluster.operator.victoriametrics.com]
  rules:
    - name: scale-down
      trigger: Edit
      children:
        kinds: [PersistentVolumeClaim]
        selector: { matchLabels: { app.kubernetes.io/name: vmstorage } }
      match:
        - label: { key: app.kubernetes.io/instance }
      when: >-
        has(parent.spec.vmstorage) ? parent.spec.vmstorage.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue('') == 'Delete'
        && cel.bind(n, child.metadata.name.split('-'), int(n[size(n) - 1]) >= int(parent.spec.vmstorage.?replicaCount.orValue(1))
        && int(n[size(n) - 1]) < int(oldParent.spec.?vmstorage.?replicaCount.orValue(1)))
        : oldParent.spec.?vmstorage.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue('') == 'Delete'
      switch: spec.vmstorage.persistentVolumeClaimRetentionPolicy
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: victoriametrics-others
spec:
  describes: { operator: VictoriaMetrics operator, release: v0.74.1, checked: Read }
  parent:
    kinds:
      [
        VMAlert.operator.victoriametrics.com,
        VMAlertmanager.operator.victoriametrics.com,
        VMAlertmanagerConfig.operator.victoriametrics.com,
        VMAuth.operator.victoriametrics.com,
        VMNodeScrape.operator.victoriametrics.com,
        VMPodScrape.operator.victoriametrics.com,
        VMProbe.operator.victoriametrics.com,
        VMRule.operator.victoriametrics.com,
        VMScrapeConfig.operator.victoriametrics.com,
        VMServiceScrape.operator.victoriametrics.com,
        VMStaticScrape.operator.victoriametrics.com,
        VMUser.operator.victoriametrics.com,
        VLogs.operator.victoriametrics.com,
        VLSingle.operator.victoriametrics.com,
        VTSingle.operator.victoriametrics.com,
      ]
  rules: []
