# On the delete event, ECK deletes the Secrets that name the resource in their labels. They have no ownerReference.
# An Elasticsearch owns its disks unless spec.volumeClaimDeletePolicy is DeleteOnScaledownOnly, so those need no rule.
# The credentials that ECK makes for an association, as of a Kibana with an Elasticsearch, are not described.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: eck
spec:
  describes: { operator: ECK, release: v3.5.0, checked: Run }
  parent:
    kinds:
      - Elasticsearch.elasticsearch.k8s.elastic.co
      - Kibana.kibana.k8s.elastic.co
      - ApmServer.apm.k8s.elastic.co
      - EnterpriseSearch.enterprisesearch.k8s.elastic.co
      - Beat.beat.k8s.elastic.co
      - Agent.agent.k8s.elastic.co
      - ElasticMapsServer.maps.k8s.elastic.co
      - Logstash.logstash.k8s.elastic.co
      - PackageRegistry.packageregistry.k8s.elastic.co
  rules:
    - name: secrets
      children: { kinds: [Secret] }
      match:
        - label:
            key: eck.k8s.elastic.co/owner-name
            namespaceKey: eck.k8s.elastic.co/owner-namespace
            kindKey: eck.k8s.elastic.co/owner-kind
    # A node that leaves spec.nodeSets loses its disk under either volumeClaimDeletePolicy, once its shards have moved.
    - name: nodes
      trigger: Edit
      children:
        kinds: [PersistentVolumeClaim, Pod, StatefulSet.apps, Service, Secret]
        selector:
          matchExpressions: [{ key: elasticsearch.k8s.elastic.co/statefulset-name, operator: Exists }]
      match:
        - label: { key: elasticsearch.k8s.elastic.co/cluster-name }
      when: >-
        parent.kind == 'Elasticsearch' && !parent.spec.?nodeSets.orValue([]).exists(set,
          child.metadata.labels['elasticsearch.k8s.elastic.co/statefulset-name'] == parent.metadata.name + '-es-' + set.name
          && (!(child.kind in ['Pod', 'PersistentVolumeClaim'])
            || cel.bind(words, child.metadata.name.split('-'), int(words[size(words) - 1])) < set.?count.orValue(0)))
      switch: spec.nodeSets
      remedy: Keep the name and the count of its node set.
