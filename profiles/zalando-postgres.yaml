# On the delete event, by default with no finalizer, the operator deletes a database's workloads, Secrets and disks.
# Release 1.12.2 was run too. Release 2.0.1 spares the disks of a cluster that it has not resynced since it made them.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: zalando-postgres
spec:
  describes: { operator: Zalando postgres-operator, release: v2.0.1, checked: Run }
  parent:
    kinds: [postgresql.acid.zalan.do]
  lookups:
    - name: operator
      from:
        kinds: [Deployment.apps]
        where: >-
          object.spec.template.spec.containers.exists(c, c.?image.orValue('').contains('postgres-operator')
            && c.?env.orValue([]).exists(e, e.name in ['CONFIG_MAP_NAME', 'POSTGRES_OPERATOR_CONFIGURATION_OBJECT']))
    - name: configuration
      from: { kinds: [ConfigMap, OperatorConfiguration.acid.zalan.do] }
      reference: >-
        cel.bind(env, lookups.operator.spec.template.spec.containers[0].env,
          cel.bind(object, env.filter(e, e.name == 'POSTGRES_OPERATOR_CONFIGURATION_OBJECT'), {
            'kind': size(object) > 0 ? 'OperatorConfiguration' : 'ConfigMap',
            'name': (size(object) > 0 ? object : env.filter(e, e.name == 'CONFIG_MAP_NAME'))[0].value,
            'namespace': lookups.operator.metadata.namespace}))
    # This finds the parent itself if the operator will ignore its deletion, for lack of an annotation that it demands.
    # An annotation with a date counts as valid, since the deletion may happen on that day.
    - name: protected
      from: { kinds: [postgresql.acid.zalan.do] }
      reference: >-
        cel.bind(name, lookups.configuration.?data.?delete_annotation_name_key.orValue(
            lookups.configuration.?configuration.?kubernetes.?delete_annotation_name_key.orValue('')),
          cel.bind(date, lookups.configuration.?data.?delete_annotation_date_key.orValue(
              lookups.configuration.?configuration.?kubernetes.?delete_annotation_date_key.orValue('')),
            lookups.configuration.?data.?enable_owner_references.orValue('false') == 'false'
            && !lookups.configuration.?configuration.?kubernetes.?enable_owner_references.orValue(false)
            && (name != '' && parent.metadata.?annotations[?name].orValue('') != parent.metadata.name
              || date != '' && !parent.metadata.?annotations[?date].hasValue()) ? parent.metadata.name : ''))
    # The operator passes persistent_volume_claim_retention_policy on to the StatefulSet.
    - { name: statefulSet, from: { kinds: [StatefulSet.apps] }, reference: parent.metadata.name }
  rules:
    - name: workloads
      children:
        kinds: [StatefulSet.apps, CronJob.batch]
        selector: { matchExpressions: [{ key: application, operator: In, values: [spilo, spilo-logical-backup] }] }
      match: &cluster
        - label: { key: cluster-name }
      propagation: Orphan
      when: '!has(lookups.protected)'
      switch: delete_annotation_*_key
    - name: others
      children:
        kinds: [Pod, Deployment.apps, PodDisruptionBudget.policy, Service, Endpoints, ConfigMap]
        selector: &labelled
          matchExpressions: [{ key: application, operator: In, values: [spilo, db-connection-pooler] }]
      match: *cluster
      when: '!has(lookups.protected)'
      switch: delete_annotation_*_key
    - name: disks
      children: { kinds: [PersistentVolumeClaim], selector: { matchLabels: { application: spilo } } }
      match: *cluster
      when: >-
        !has(lookups.protected)
        && lookups.configuration.?data.?enable_persistent_volume_claim_deletion.orValue('') != 'false'
        && lookups.configuration.?configuration.?kubernetes.?enable_persistent_volume_claim_deletion.orValue(true)
      switch: enable_persistent_volume_claim_deletion or delete_annotation_*_key
      remedy: Set enable_persistent_volume_claim_deletion to false in the operator's configuration, and restart it.
    - name: secrets
      children: { kinds: [Secret], selector: *labelled }
      match: *cluster
      when: >-
        !has(lookups.protected) && lookups.configuration.?data.?enable_secrets_deletion.orValue('') != 'false'
        && lookups.configuration.?configuration.?kubernetes.?enable_secrets_deletion.orValue(true)
      switch: enable_secrets_deletion or delete_annotation_*_key
      remedy: Set enable_secrets_deletion to false in the operator's configuration, and restart it.
    # The operator's labels are configurable, and its default names then still tell whose the data is.
    - name: otherwise-labelled
      children:
        kinds: [PersistentVolumeClaim, Secret]
        where: >-
          !object.metadata.?labels[?'cluster-name'].hasValue()
          || !(object.metadata.?labels.?application.orValue('') in ['spilo', 'db-connection-pooler'])
      match:
        - name: { templates: ['pgdata-{parent}-{n}', '*.{parent}.credentials.postgresql.acid.zalan.do'] }
      uncertain: it lacks the default cluster_labels or cluster_name_label
    # The Secret of a user `NAMESPACE.NAME` is in that namespace, and does not say in which one its cluster is.
    - name: secrets-elsewhere
      children:
        kinds: [Secret]
        selector: *labelled
        where: object.metadata.name.startsWith(object.metadata.namespace + '.')
      match:
        - expression: "{'name': object.metadata.labels['cluster-name'], 'namespace': '*'}"
      crossNamespace: true
      when: parent.?spec.?users.orValue({}).exists(user, user.contains('.'))
      uncertain: it depends on enable_cross_namespace_secret
    - name: instances
      trigger: Edit
      children: { kinds: [Pod, PersistentVolumeClaim] }
      match:
        - name: { templates: ['{parent}-{n}', 'pgdata-{parent}-{n}'] }
      when: >-
        cel.bind(words, child.metadata.name.split('-'), cel.bind(n, int(words[size(words) - 1]),
          n < oldParent.?spec.?numberOfInstances.orValue(0) && n >= parent.spec.numberOfInstances))
        && (child.kind == 'Pod'
          || lookups.statefulSet.spec.?persistentVolumeClaimRetentionPolicy.?whenScaled.orValue('') == 'Delete')
      switch: persistent_volume_claim_retention_policy
      remedy: Keep spec.numberOfInstances.
