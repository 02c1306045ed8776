# Generated from policies/external-secrets.yaml by `npm run generate`.
- name: external-secrets
  spec:
    mode: Enforce
    parent:
      kinds:
        - ExternalSecret.external-secrets.io
    ancestorKinds:
      - ClusterExternalSecret.external-secrets.io
    rules:
      - name: secrets
        children:
          kinds:
            - Secret
          selector:
            matchLabels:
              reconcile.external-secrets.io/managed: "true"
        match:
          - parentField:
              expression: "!(object.spec.?target.?creationPolicy.orValue('Owner') in ['Orphan', 'Merge', 'CreateOrMerge']) ? '' : object.spec.target.?name.orValue('') != '' ? object.spec.target.name : object.metadata.name"
        link: Tracking
        recreated: Expected
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - external-secrets.io
        resources:
          - externalsecrets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - secrets
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
    Cluster:
      - apiGroups:
          - external-secrets.io
        resources:
          - clusterexternalsecrets
        verbs:
          - get
          - list
          - watch
  admission:
    kinship-anchor.external-secrets.secrets:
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
              - secrets
            operations:
              - CREATE
              - UPDATE
            scope: "*"
        objectSelector:
          matchExpressions:
            - key: reconcile.external-secrets.io/managed
              operator: In
              values:
                - "true"
      matchConditions:
        - name: selected
          expression: ('reconcile.external-secrets.io/managed' in object.metadata.?labels.orValue({}) && object.metadata.?labels.orValue({})['reconcile.external-secrets.io/managed'] in ['true'])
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
    kinship-renew.external-secrets:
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
              - secrets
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
