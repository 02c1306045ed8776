# A NifiCluster owns its claims. reclaimPolicy: Retain releases one only while the cluster is finalized, which a
# foreground deletion can outrun, so a claim that it owns counts as deleted.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: nifikop
spec:
  describes: { operator: NiFiKop, release: v1.17.0, checked: Read }
  parent:
    kinds: [NifiCluster.nifi.konpyutaika.com]
  rules:
    - name: users
      children:
        kinds: [NifiUser.nifi.konpyutaika.com]
        selector: { matchExpressions: [{ key: nifiCluster, operator: Exists }] }
      crossNamespace: true
      match:
        - expression: >-
            cel.bind(v, object.metadata.labels.nifiCluster, cel.bind(ns, v.split('.')[size(v.split('.')) - 1],
            {'name': v.substring(0, size(v) - size(ns) - 1), 'namespace': ns}))
      when: has(parent.spec.listenersConfig) && has(parent.spec.listenersConfig.sslSecrets)
      switch: spec.listenersConfig.sslSecrets
    - name: removed-storage
      trigger: Edit
      children:
        kinds: [PersistentVolumeClaim]
        selector: { matchLabels: { nifi.konpyutaika.com/nifi-volume-reclaim-policy: Delete } }
      match:
        - label: { key: nifi_cr }
      when: >-
        !parent.spec.nodes.exists(n, int(n.id) == int(child.metadata.labels.nodeId)
        && [n.?nodeConfig.orValue({}), parent.spec.?nodeConfigGroups[?n.?nodeConfigGroup.orValue('')].orValue({})].exists(c,
        c.?storageConfigs.orValue([]).exists(s, s.name == child.metadata.labels.storageName)))
      remedy: Set the storage's reclaimPolicy to Retain first.
