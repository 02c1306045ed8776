# On the delete event, with no finalizer, the operator deletes a database's workloads, Secrets and disks.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: zalando-postgres
spec:
  describes: { operator: Zalando postgres-operator, release: v2.0.1, checked: Read }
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
  rules:
    - name: workloads
      children:
        kinds: [StatefulSet.apps, Deployment.apps, CronJob.batch, PodDisruptionBudget.policy, Service]
        selector:
          matchExpressions:
            - { key: application, operator: In, values: [spilo, spilo-logical-backup, db-connection-pooler] }
      match: &cluster
        - label: { key: cluster-name }
    - name: disks
      children: { kinds: [PersistentVolumeClaim], selector: &spilo { matchLabels: { application: spilo } } }
      match: *cluster
      when: >-
        lookups.configuration.?data.?enable_persistent_volume_claim_deletion.orValue('') != 'false'
        && lookups.configuration.?configuration.?kubernetes.?enable_persistent_volume_claim_deletion.orValue(true)
      switch: enable_persistent_volume_claim_deletion
      remedy: Set enable_persistent_volume_claim_deletion to false in the operator's configuration, and restart it.
    - name: secrets
      children: { kinds: [Secret], selector: *spilo }
      match: *cluster
      when: >-
        lookups.configuration.?data.?enable_secrets_deletion.orValue('') != 'false'
        && lookups.configuration.?configuration.?kubernetes.?enable_secrets_deletion.orValue(true)
      switch: enable_secrets_deletion
      remedy: Set enable_secrets_deletion to false in the operator's configuration, and restart it.
