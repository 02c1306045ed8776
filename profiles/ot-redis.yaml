# The finalizer deletes the disks of the current ordinals, by name. OPERATOR_STS_PVC_TEMPLATE_NAME changes how the names
# start, and such a disk is told by the label that it has from its StatefulSet.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: ot-redis
spec:
  describes: { operator: OT redis-operator, release: v0.26.0, checked: Run }
  parent: { kinds: [Redis.redis.redis.opstreelabs.in, RedisReplication.redis.redis.opstreelabs.in] }
  rules:
    - name: disks
      children: { kinds: [PersistentVolumeClaim] }
      match:
        - name: { templates: ['*-{parent}-{n}'] }
      when: >-
        has(parent.spec.storage) && !parent.spec.storage.?keepAfterDelete.orValue(false)
        && cel.bind(words, child.metadata.name.split('-'), int(words[size(words) - 1])) < parent.spec.?clusterSize.orValue(1)
        && (child.metadata.name.startsWith(parent.metadata.name + '-' + parent.metadata.name + '-')
          || child.metadata.?labels.?app.orValue('') == parent.metadata.name)
      switch: spec.storage.keepAfterDelete or the disk's name
      remedy: Set spec.storage.keepAfterDelete to true first.
    - name: replicas
      trigger: Edit
      children:
        kinds: [Pod, PersistentVolumeClaim]
        selector: { matchLabels: { redis_setup_type: replication } }
      match:
        - label: { key: app }
      when: >-
        cel.bind(words, child.metadata.name.split('-'), cel.bind(n, int(words[size(words) - 1]),
          n < oldParent.spec.?clusterSize.orValue(1) && n >= parent.spec.?clusterSize.orValue(1)))
        && (child.kind == 'Pod'
          || parent.spec.?kubernetesConfig.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue('') == 'Delete')
      remedy: Keep spec.clusterSize.
---
# A RedisCluster has a StatefulSet of leaders and one of followers, each with its own count.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: ot-redis-cluster
spec:
  describes: { operator: OT redis-operator, release: v0.26.0, checked: Run }
  parent: { kinds: [RedisCluster.redis.redis.opstreelabs.in] }
  rules:
    - name: disks
      children: { kinds: [PersistentVolumeClaim] }
      match: &roles
        - name: { templates: ['*-{parent}-leader-{n}', '*-{parent}-follower-{n}'] }
      when: >-
        has(parent.spec.storage) && !parent.spec.storage.?keepAfterDelete.orValue(false)
        && cel.bind(words, child.metadata.name.split('-'), cel.bind(role, words[size(words) - 2],
          int(words[size(words) - 1]) < (role == 'leader' ? parent.spec.?redisLeader.?replicas
            : parent.spec.?redisFollower.?replicas).orValue(parent.spec.?clusterSize.orValue(0))
          && cel.bind(set, parent.metadata.name + '-' + role, child.metadata.?labels.?app.orValue('') == set
            || [set, 'node-conf'].exists(start, child.metadata.name.startsWith(start + '-' + set + '-')))))
      switch: spec.storage.keepAfterDelete or the disk's name
      remedy: Set spec.storage.keepAfterDelete to true first.
    - name: replicas
      trigger: Edit
      children: { kinds: [PersistentVolumeClaim], selector: { matchLabels: { redis_setup_type: cluster } } }
      match: *roles
      when: >-
        parent.spec.?kubernetesConfig.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue('') == 'Delete'
        && cel.bind(words, child.metadata.name.split('-'), int(words[size(words) - 1])
          >= (words[size(words) - 2] == 'leader' ? parent.spec.?redisLeader.?replicas
            : parent.spec.?redisFollower.?replicas).orValue(parent.spec.?clusterSize.orValue(0)))
      remedy: Set whenScaled to Retain in spec.kubernetesConfig.persistentVolumeClaimRetentionPolicy.
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: ot-redis-sentinel
spec:
  describes: { operator: OT redis-operator, release: v0.26.0, checked: Read }
  parent: { kinds: [RedisSentinel.redis.redis.opstreelabs.in] }
  rules: []
