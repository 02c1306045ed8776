# Generated from policies/zalando-postgres.yaml by `npm run generate`.
- name: zalando-postgres
  spec:
    mode: Enforce
    parent:
      kinds:
        - postgresql.acid.zalan.do
    rules:
      - name: nested-up-to-1-12
        children:
          kinds:
            - StatefulSet.apps
            - Deployment.apps
            - CronJob.batch
            - PodDisruptionBudget.policy
            - Service
            - Secret
          selector:
            matchExpressions:
              - key: application
                operator: In
                values:
                  - spilo
                  - spilo-logical-backup
                  - db-connection-pooler
          where: |-
            !(object.metadata.name.startsWith(object.metadata.namespace + '.')
              && object.metadata.name.matches('^([^.]+[.]){3}credentials[.]postgresql[.]'))
        requires:
          kinds:
            - Deployment.apps
          where: |-
            object.spec.template.spec.containers.exists(c,
              c.?image.orValue('').matches('(^|/|zalando-)postgres-operator:v?1[.]([0-9]|1[0-2])([._-][^/]*)?(@[^/]*)?$')
              && !c.image.matches('(^|/)(crunchydata|movetokube)/'))
        unless:
          kinds:
            - Deployment.apps
          where: |-
            object.spec.template.spec.containers.exists(c,
              (c.name == 'postgres-operator' || c.?image.orValue('').matches('postgres-operator(-debug)?([:@][^/]*)?$'))
              && !c.?image.orValue('').matches('(^|/)(crunchydata|movetokube)/')
              && (!c.?image.orValue('').matches(':v?1[.]([0-9]|1[0-2])([._-][^/]*)?(@[^/]*)?$')
                || c.image.matches(':v?1[.]12[.][0-9]+-[0-9]+-g')))
        match:
          - label:
              key: cluster-name
        link: Owner
      - name: nested-stateful-set-by-event
        children:
          kinds:
            - StatefulSet.apps
        requires:
          kinds:
            - Deployment.apps
          where: |-
            object.spec.template.spec.containers.exists(c,
              c.?image.orValue('').matches('(^|/|zalando-)postgres-operator:v?1[.]([0-9]|1[0-2])([._-][^/]*)?(@[^/]*)?$')
              && !c.image.matches('(^|/)(crunchydata|movetokube)/'))
        unless:
          kinds:
            - Deployment.apps
          where: |-
            object.spec.template.spec.containers.exists(c,
              (c.name == 'postgres-operator' || c.?image.orValue('').matches('postgres-operator(-debug)?([:@][^/]*)?$'))
              && !c.?image.orValue('').matches('(^|/)(crunchydata|movetokube)/')
              && (!c.?image.orValue('').matches(':v?1[.]([0-9]|1[0-2])([._-][^/]*)?(@[^/]*)?$')
                || c.image.matches(':v?1[.]12[.][0-9]+-[0-9]+-g')))
        match:
          - event:
              reason: StatefulSet
              pattern: ^Statefulset "(?P<namespace>[^/"]+)/(?P<name>[^"]+)" has been
        link: Owner
      - name: nested-service-by-event
        children:
          kinds:
            - Service
        requires:
          kinds:
            - Deployment.apps
          where: |-
            object.spec.template.spec.containers.exists(c,
              c.?image.orValue('').matches('(^|/|zalando-)postgres-operator:v?1[.]([0-9]|1[0-2])([._-][^/]*)?(@[^/]*)?$')
              && !c.image.matches('(^|/)(crunchydata|movetokube)/'))
        unless:
          kinds:
            - Deployment.apps
          where: |-
            object.spec.template.spec.containers.exists(c,
              (c.name == 'postgres-operator' || c.?image.orValue('').matches('postgres-operator(-debug)?([:@][^/]*)?$'))
              && !c.?image.orValue('').matches('(^|/)(crunchydata|movetokube)/')
              && (!c.?image.orValue('').matches(':v?1[.]([0-9]|1[0-2])([._-][^/]*)?(@[^/]*)?$')
                || c.image.matches(':v?1[.]12[.][0-9]+-[0-9]+-g')))
        match:
          - event:
              reason: Services
              pattern: ^The service "(?P<namespace>[^/"]+)/(?P<name>[^"]+)" for role
        link: Owner
      - name: top-level
        children:
          kinds:
            - Service
            - Secret
            - PersistentVolumeClaim
          selector:
            matchExpressions:
              - key: application
                operator: In
                values:
                  - spilo
                  - db-connection-pooler
          where: |-
            !(object.metadata.name.startsWith(object.metadata.namespace + '.')
              && object.metadata.name.matches('^([^.]+[.]){3}credentials[.]postgresql[.]'))
        match:
          - label:
              key: cluster-name
        link: Tracking
      - name: top-level-service-by-event
        children:
          kinds:
            - Service
        match:
          - event:
              reason: Services
              pattern: ^The service "(?P<namespace>[^/"]+)/(?P<name>[^"]+)" for role
        link: Tracking
      - name: top-level-where-ignored
        children:
          kinds:
            - StatefulSet.apps
            - PodDisruptionBudget.policy
          selector:
            matchLabels:
              application: spilo
          where: object.metadata.?annotations[?'argocd.argoproj.io/sync-options'].orValue('') in ['', 'Prune=false,Delete=false'] && object.metadata.?annotations[?'argocd.argoproj.io/compare-options'].orValue('') in ['', 'IgnoreExtraneous']
        requires:
          kinds:
            - OperatorConfiguration.acid.zalan.do
            - ConfigMap
          where: object.kind == 'OperatorConfiguration' || object.?data.?ignored_annotations.hasValue()
        unless:
          kinds:
            - OperatorConfiguration.acid.zalan.do
            - ConfigMap
          where: |-
            (object.kind == 'OperatorConfiguration' || object.?data.?ignored_annotations.hasValue()
              || object.?data.?cluster_name_label.hasValue() || object.metadata.name == 'postgres-operator')
            && !['argocd.argoproj.io/tracking-id', 'argocd.argoproj.io/installation-id', 'argocd.argoproj.io/sync-options',
                 'argocd.argoproj.io/compare-options', 'argocd.argoproj.io/ignore-healthcheck', 'kinship.dev/link'
              ].all(key, key in object.?configuration.?kubernetes.?ignored_annotations.orValue([])
                || key in object.?data.?ignored_annotations.orValue('').split(','))
        match:
          - label:
              key: cluster-name
        link: Tracking
  gated: true
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - ""
        resources:
          - configmaps
          - events
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - acid.zalan.do
        resources:
          - operatorconfigurations
          - postgresqls
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - persistentvolumeclaims
          - secrets
          - services
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
      - apiGroups:
          - apps
        resources:
          - deployments
          - statefulsets
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
      - apiGroups:
          - batch
        resources:
          - cronjobs
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
      - apiGroups:
          - policy
        resources:
          - poddisruptionbudgets
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
    Cluster: []
  admission:
    kinship-anchor.zalando-postgres.top-level:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - ""
            apiVersions:
              - "*"
            resources:
              - persistentvolumeclaims
              - secrets
              - services
            operations:
              - CREATE
              - UPDATE
            scope: "*"
        objectSelector:
          matchExpressions:
            - key: application
              operator: In
              values:
                - spilo
                - db-connection-pooler
      matchConditions:
        - name: selected
          expression: ('application' in object.metadata.?labels.orValue({}) && object.metadata.?labels.orValue({})['application'] in ['spilo', 'db-connection-pooler'])
        - name: where
          expression: (!(object.metadata.name.startsWith(dyn(object.metadata.namespace + dyn('.'))) && object.metadata.name.matches('^([^.]+[.]){3}credentials[.]postgresql[.]')))
        - name: names-a-parent
          expression: object.metadata.?labels[?'cluster-name'].orValue('') != ''
        - name: ownerless
        - name: not-written-by-argocd
        - name: not-written-by-kinship
        - name: exposed
        - name: unguarded
        - name: not-from-git
        - name: may-change-owners
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "[JSONPatch{op: 'add', path: '/metadata/ownerReferences', value: [{'apiVersion': 'v1', 'kind': 'Namespace', 'name': 'kube-system', 'uid': string(params.metadata.uid)}]}]"
    kinship-renew.zalando-postgres:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - ""
            apiVersions:
              - "*"
            resources:
              - persistentvolumeclaims
              - secrets
              - services
            operations:
              - CREATE
              - UPDATE
            scope: "*"
          - apiGroups:
              - apps
            apiVersions:
              - "*"
            resources:
              - deployments
              - statefulsets
            operations:
              - CREATE
              - UPDATE
            scope: "*"
          - apiGroups:
              - batch
            apiVersions:
              - "*"
            resources:
              - cronjobs
            operations:
              - CREATE
              - UPDATE
            scope: "*"
          - apiGroups:
              - policy
            apiVersions:
              - "*"
            resources:
              - poddisruptionbudgets
            operations:
              - CREATE
              - UPDATE
            scope: "*"
      matchConditions:
        - name: has-a-stale-anchor
          expression: object.metadata.?ownerReferences.orValue([]).exists(owner, owner.apiVersion == 'v1' && owner.kind == 'Namespace' && owner.name == 'kube-system' && !(owner.?controller.orValue(false) || owner.?blockOwnerDeletion.orValue(false)) && owner.uid != string(params.metadata.uid))
        - name: may-change-owners
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "[JSONPatch{op: 'add', path: '/metadata/ownerReferences', value: dyn(object.metadata.?ownerReferences.orValue([]).filter(owner, (owner.?controller.orValue(false) || owner.?blockOwnerDeletion.orValue(false)))) + dyn([{'apiVersion': 'v1', 'kind': 'Namespace', 'name': 'kube-system', 'uid': string(params.metadata.uid)}])}]"
