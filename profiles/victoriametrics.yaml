# A VMSingle owns its claim. Without removePvcAfterDelete it releases the claim, but only while it is finalized, which a
# foreground deletion can outrun, so a claim that it owns counts as deleted. Other claims follow their StatefulSets.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: victoriametrics
spec:
  describes: { operator: VictoriaMetrics operator, release: v0.74.1, checked: Read }
  parent:
    kinds:
      [
        VMSingle.operator.victoriametrics.com,
        VMAgent.operator.victoriametrics.com,
        VLAgent.operator.victoriametrics.com,
      ]
  rules:
    - name: cluster-role
      children: { kinds: [ClusterRole.rbac.authorization.k8s.io, ClusterRoleBinding.rbac.authorization.k8s.io] }
      match:
        - parentField:
            expression: >-
              'monitoring:' + object.metadata.namespace + ':'
              + (object.kind != 'VLAgent' && object.?spec.?useLegacyNaming.orValue(false) ? '' : object.kind.lowerAscii() + '-')
              + object.metadata.name
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: victoriametrics-clusters
spec:
  describes: { operator: VictoriaMetrics operator, release: v0.74.1, checked: Read }
  parent:
    kinds:
      [
        VMCluster.operator.victoriametrics.com,
        VLCluster.operator.victoriametrics.com,
        VTCluster.operator.victoriametrics.com,
      ]
  rules:
    - name: scale-down
      trigger: Edit
      children:
        kinds: [PersistentVolumeClaim]
        selector:
          matchExpressions:
            - { key: app.kubernetes.io/name, operator: In, values: [vmstorage, vmselect, vlstorage, vtstorage] }
      match:
        - label: { key: app.kubernetes.io/instance }
      # The label names the component's field in the spec, but for a VTCluster's.
      when: >-
        cel.bind(component, child.metadata.labels['app.kubernetes.io/name'],
          component.substring(0, 2) + 'cluster' == parent.kind.lowerAscii()
          && cel.bind(field, component == 'vtstorage' ? 'storage' : component,
            cel.bind(was, oldParent.spec[?field].orValue({}), cel.bind(n, child.metadata.name.split('-'),
              field in parent.spec
              ? parent.spec[field].?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue('') == 'Delete'
                && int(n[size(n) - 1]) >= int(parent.spec[field].?replicaCount.orValue(1))
                && int(n[size(n) - 1]) < int(was.?replicaCount.orValue(1))
              : was.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue('') == 'Delete'))))
      switch: the component's persistentVolumeClaimRetentionPolicy
---
# Each shard has a StatefulSet, which goes with its shard, and when sharding or a VMAgent's statefulMode comes or goes.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: victoriametrics-workloads
spec:
  describes: { operator: VictoriaMetrics operator, release: v0.74.1, checked: Read }
  parent:
    kinds:
      [
        VMAgent.operator.victoriametrics.com,
        VMAlertmanager.operator.victoriametrics.com,
        VMAnomaly.operator.victoriametrics.com,
        VLAgent.operator.victoriametrics.com,
      ]
  rules:
    - name: scale-down
      trigger: Edit
      children:
        kinds: [PersistentVolumeClaim]
        selector: { matchLabels: { managed-by: vm-operator } }
      match:
        - label: { key: app.kubernetes.io/instance }
      when: >-
        child.metadata.labels[?'app.kubernetes.io/name'].orValue('') == parent.kind.lowerAscii()
        && cel.bind(shard, int(child.metadata.labels[?'shard-num'].orValue('-1')),
          cel.bind(hasSet, [oldParent.spec, parent.spec].map(s,
            (parent.kind != 'VMAgent' || s.?statefulMode.orValue(false)) && !s.?k8sCollector.?enabled.orValue(false)
            && (int(s.?shardCount.orValue(0)) > 0 ? shard >= 0 && shard < int(s.shardCount) : shard < 0)),
          cel.bind(n, child.metadata.name.split('-'), hasSet[0] && (hasSet[1]
            ? parent.spec.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue('') == 'Delete'
              && int(n[size(n) - 1]) >= int(parent.spec.?replicaCount.orValue(1))
              && int(n[size(n) - 1]) < int(oldParent.spec.?replicaCount.orValue(1))
            : oldParent.spec.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue('') == 'Delete'))))
      switch: spec.persistentVolumeClaimRetentionPolicy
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
