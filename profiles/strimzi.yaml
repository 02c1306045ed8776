# With deleteClaim, the KafkaNodePool owns its claims, and the Kafka does not. The Kafka owns the CA Secrets.
# The other kinds remove only what their manifests can make again, such as a user's ACLs.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: strimzi
spec:
  describes: { operator: Strimzi, release: 1.2.0, checked: Read }
  parent:
    kinds: [Kafka.kafka.strimzi.io]
  rules:
    - name: binding
      children: { kinds: [ClusterRoleBinding.rbac.authorization.k8s.io] }
      match:
        - parentField:
            expression: >-
              'strimzi-' + object.metadata.namespace + '-' + object.metadata.name + '-kafka-init'
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: strimzi-pools
spec:
  describes: { operator: Strimzi, release: 1.2.0, checked: Read }
  parent:
    kinds: [KafkaNodePool.kafka.strimzi.io]
  rules:
    - name: removed-volume
      trigger: Edit
      children: &claims
        kinds: [PersistentVolumeClaim]
        where: object.metadata.?annotations[?'strimzi.io/delete-claim'].orValue('') == 'true'
      match: &pool
        - label: { key: strimzi.io/pool-name }
      when: >-
        oldParent.spec.storage.?volumes.orValue([]).exists(o, child.metadata.name.startsWith('data-' + string(int(o.id)) + '-')
        && !parent.spec.storage.?volumes.orValue([]).exists(v, v.id == o.id))
      remedy: Set deleteClaim to false first.
    - name: scale-down
      trigger: Edit
      children: *claims
      match: *pool
      when: parent.spec.replicas < oldParent.spec.replicas
      uncertain: it chooses the nodes that leave, and waits until they are empty unless told to skip that check
      remedy: Set deleteClaim to false first.
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: strimzi-topics
spec:
  describes: { operator: Strimzi, release: 1.2.0, checked: Read }
  parent:
    kinds: [KafkaTopic.kafka.strimzi.io]
  rules:
    - name: topic
      outside: the topic and its messages
      when: parent.metadata.?annotations[?'strimzi.io/managed'].orValue('') != 'false'
      switch: the annotation strimzi.io/managed
      remedy: Set its annotation strimzi.io/managed to "false" first.
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: strimzi-others
spec:
  describes: { operator: Strimzi, release: 1.2.0, checked: Read }
  parent:
    kinds:
      [
        KafkaBridge.kafka.strimzi.io,
        KafkaConnect.kafka.strimzi.io,
        KafkaConnector.kafka.strimzi.io,
        KafkaMirrorMaker2.kafka.strimzi.io,
        KafkaRebalance.kafka.strimzi.io,
        KafkaUser.kafka.strimzi.io,
        StrimziPodSet.core.strimzi.io,
      ]
  rules: []
