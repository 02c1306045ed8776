# Claims follow the retention policy that the operator hands to its StatefulSets, of which each shard has one.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: prometheus
spec:
  describes: { operator: Prometheus operator, release: v0.93.0, checked: Read }
  parent:
    kinds: [Prometheus.monitoring.coreos.com, PrometheusAgent.monitoring.coreos.com, Alertmanager.monitoring.coreos.com]
  rules:
    - name: scale-down
      trigger: Edit
      children:
        kinds: [PersistentVolumeClaim]
        selector: { matchLabels: { app.kubernetes.io/managed-by: prometheus-operator } }
      match:
        - label: { key: app.kubernetes.io/instance }
      when: >-
        child.metadata.labels['app.kubernetes.io/name'] == (parent.kind == 'PrometheusAgent' ? 'prometheus-agent' : parent.kind.lowerAscii())
        && (int(child.metadata.labels[?'operator.prometheus.io/shard'].orValue('0')) >= int(parent.spec.?shards.orValue(1))
        ? oldParent.spec.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue('') == 'Delete'
        : parent.spec.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue('') == 'Delete' && cel.bind(n, child.metadata.name.split('-'),
        int(n[size(n) - 1]) >= int(parent.spec.?replicas.orValue(1)) && int(n[size(n) - 1]) < int(oldParent.spec.?replicas.orValue(1))))
      switch: spec.persistentVolumeClaimRetentionPolicy
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: prometheus-others
spec:
  describes: { operator: Prometheus operator, release: v0.93.0, checked: Read }
  parent:
    kinds:
      [
        AlertmanagerConfig.monitoring.coreos.com,
        PodMonitor.monitoring.coreos.com,
        Probe.monitoring.coreos.com,
        PrometheusRule.monitoring.coreos.com,
        ScrapeConfig.monitoring.coreos.com,
        ServiceMonitor.monitoring.coreos.com,
        ThanosRuler.monitoring.coreos.com,
      ]
  rules: []
