# Generated from policies/kyverno.yaml by `npm run generate`.
- name: kyverno
  spec:
    mode: Enforce
    parent:
      kinds:
        - ClusterPolicy.kyverno.io
        - Policy.kyverno.io
      where: object.?spec.?useServerSideApply.orValue(false) || !object.?spec.?rules.orValue([]).exists(rule, rule.?generate.?synchronize.orValue(false))
    rules:
      - name: generated
        children:
          kinds:
            - Secret
            - ConfigMap
            - NetworkPolicy.networking.k8s.io
            - ResourceQuota
            - LimitRange
          selector:
            matchExpressions:
              - key: generate.kyverno.io/rule-name
                operator: Exists
        match:
          - label:
              key: generate.kyverno.io/policy-name
        link: Tracking
        recreated: Expected
        unselectedParent: Ignore
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - kyverno.io
        resources:
          - policies
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - configmaps
          - limitranges
          - resourcequotas
          - secrets
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
      - apiGroups:
          - networking.k8s.io
        resources:
          - networkpolicies
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
    Cluster:
      - apiGroups:
          - kyverno.io
        resources:
          - clusterpolicies
        verbs:
          - get
          - list
          - watch
  admission:
    kinship-renew.kyverno:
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
              - configmaps
              - limitranges
              - resourcequotas
              - secrets
            operations:
              - CREATE
              - UPDATE
            scope: "*"
          - apiGroups:
              - networking.k8s.io
            apiVersions:
              - "*"
            resources:
              - networkpolicies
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
