# Generated from policies/strimzi.yaml by `npm run generate`.
- name: strimzi
  spec:
    mode: Enforce
    parent:
      kinds:
        - Kafka.kafka.strimzi.io
    rules:
      - name: volumes
        children:
          kinds:
            - PersistentVolumeClaim
          selector:
            matchLabels:
              strimzi.io/kind: Kafka
        unless:
          kinds:
            - Deployment.apps
          where: |-
            object.spec.template.spec.containers.exists(c,
              c.?env.orValue([]).exists(e, e.?value.orValue('').contains('-ServerSideApplyPhase1'))
              || c.?image.orValue('').matches('strimzi[/-]operator:0[.]([0-9]|[1-4][0-9]|50)[.]')
                && !c.?env.orValue([]).exists(e, e.?value.orValue('').contains('+ServerSideApplyPhase1')))
        match:
          - label:
              key: strimzi.io/cluster
        link: Tracking
  gated: true
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - apps
        resources:
          - deployments
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - kafka.strimzi.io
        resources:
          - kafkas
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - persistentvolumeclaims
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
    Cluster: []
  admission:
    kinship-renew.strimzi:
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
