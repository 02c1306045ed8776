# A KafkaCluster owns its claims, and deletes the topics and users that are labelled NAME.NAMESPACE, in any namespace.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: koperator
spec:
  describes: { operator: Koperator, release: v0.25.1, checked: Read }
  parent:
    kinds: [KafkaCluster.kafka.banzaicloud.io]
  rules:
    - name: topics-and-users
      children:
        kinds: [KafkaTopic.kafka.banzaicloud.io, KafkaUser.kafka.banzaicloud.io]
        selector: { matchExpressions: [{ key: kafkaCluster, operator: Exists }] }
      crossNamespace: true
      match:
        - expression: >-
            cel.bind(v, object.metadata.labels.kafkaCluster, cel.bind(ns, v.split('.')[size(v.split('.')) - 1],
            {'name': v.substring(0, size(v) - size(ns) - 1), 'namespace': ns}))
    - name: removed-broker
      trigger: Edit
      children: { kinds: [PersistentVolumeClaim] }
      match:
        - label: { key: kafka_cr }
      when: >-
        cel.bind(id, int(child.metadata.labels.brokerId),
        oldParent.spec.brokers.exists(b, int(b.id) == id) && !parent.spec.brokers.exists(b, int(b.id) == id))
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: koperator-topics
spec:
  describes: { operator: Koperator, release: v0.25.1, checked: Read }
  parent:
    kinds: [KafkaTopic.kafka.banzaicloud.io]
  rules:
    - name: topic
      outside: the topic and its messages
      when: parent.metadata.?annotations.?managedBy.orValue('koperator').lowerAscii() == 'koperator'
      switch: the annotation managedBy
      remedy: Set its annotation managedBy to another name first.
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: koperator-users
spec:
  describes: { operator: Koperator, release: v0.25.1, checked: Read }
  parent:
    kinds: [KafkaUser.kafka.banzaicloud.io]
  rules: []
