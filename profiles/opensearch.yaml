# Claims stay, both when the cluster is deleted and when it shrinks. But nodes leave undrained without smartScaler.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: opensearch
spec:
  describes: { operator: OpenSearch operator, release: v2.8.0, checked: Read }
  parent:
    kinds: [OpenSearchCluster.opensearch.opster.io]
  rules:
    - name: undrained
      trigger: Edit
      outside: the shards on the nodes that leave
      when: >-
        !parent.spec.?confMgmt.?smartScaler.orValue(false) && oldParent.spec.nodePools.exists(o, o.roles.exists(r, r.startsWith('data'))
        && !parent.spec.nodePools.exists(p, p.component == o.component && p.replicas >= o.replicas))
      uncertain: they may have no replica elsewhere
      remedy: Set spec.confMgmt.smartScaler to true first.
