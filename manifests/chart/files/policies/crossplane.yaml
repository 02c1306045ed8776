# Generated from policies/crossplane.yaml by `npm run generate`.
- name: crossplane
  spec:
    mode: Enforce
    parent:
      categories:
        - claim
    rules:
      - name: composites
        children:
          categories:
            - composite
        match:
          - claimRef: {}
        link: Tracking
  gated: false
  categories:
    - claim
    - composite
  rules:
    Namespaced:
      - apiGroups:
          - category:claim
        resources:
          - any
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - category:composite
        resources:
          - any
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
    Cluster:
      - apiGroups:
          - category:claim
        resources:
          - any
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - category:composite
        resources:
          - any
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
  aggregationRule:
    clusterRoleSelectors:
      - matchLabels:
          rbac.crossplane.io/aggregate-to-ns-view: "true"
  admission:
    kinship-anchor.crossplane.composites:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - category:composite
            apiVersions:
              - "*"
            resources:
              - any
            operations:
              - CREATE
              - UPDATE
            scope: "*"
      matchConditions:
        - name: names-a-parent
          expression: "(type(object[?'spec'].orValue([])) == list ? dyn(object[?'spec'].orValue([])) : dyn([object[?'spec'].orValue([])])).exists(step1, (type(step1[?'claimRef'].orValue([])) == list ? dyn(step1[?'claimRef'].orValue([])) : dyn([step1[?'claimRef'].orValue([])])).exists(to, type(to) == string ? to != '' : to.?name.orValue('') != ''))"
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
    kinship-renew.crossplane:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - category:composite
            apiVersions:
              - "*"
            resources:
              - any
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
