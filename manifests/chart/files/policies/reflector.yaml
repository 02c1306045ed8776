# Generated from policies/reflector.yaml by `npm run generate`.
- name: reflector
  spec:
    mode: Enforce
    parent:
      kinds:
        - Secret
        - ConfigMap
      where: object.metadata.?annotations[?'reflector.v1.k8s.emberstack.com/reflection-allowed'].orValue('').matches('^(?i)true$')
    ancestorKinds:
      - Certificate.cert-manager.io
      - ExternalSecret.external-secrets.io
      - SealedSecret.bitnami.com
      - ClusterExternalSecret.external-secrets.io
      - Ingress.networking.k8s.io
      - Gateway.gateway.networking.k8s.io
      - ListenerSet.gateway.networking.k8s.io
    rules:
      - name: copies
        children:
          kinds:
            - Secret
            - ConfigMap
          where: object.metadata.?annotations[?'reflector.v1.k8s.emberstack.com/reflects'].orValue('').matches('^[^/]+/[^/]+$') && object.metadata.annotations[?'reflector.v1.k8s.emberstack.com/auto-reflects'].orValue('') != 'False'
        match:
          - expression: |-
              {'kind': object.kind,
               'namespace': object.metadata.annotations['reflector.v1.k8s.emberstack.com/reflects'].split('/')[0],
               'name': object.metadata.annotations['reflector.v1.k8s.emberstack.com/reflects'].split('/')[1]}
        link: Tracking
        crossNamespace: true
        recreated: Expected
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - bitnami.com
        resources:
          - sealedsecrets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - cert-manager.io
        resources:
          - certificates
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - external-secrets.io
        resources:
          - externalsecrets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - gateway.networking.k8s.io
        resources:
          - gateways
          - listenersets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - networking.k8s.io
        resources:
          - ingresses
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - configmaps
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
    kinship-anchor.reflector.copies:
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
              - secrets
            operations:
              - CREATE
              - UPDATE
            scope: "*"
      matchConditions:
        - name: where
          expression: (dyn(object.metadata.?annotations[?'reflector.v1.k8s.emberstack.com/reflects'].orValue('')).matches('^[^/]+/[^/]+$') && (dyn(object.metadata.?annotations.orValue({})[?'reflector.v1.k8s.emberstack.com/auto-reflects'].orValue('')) != 'False'))
        - name: names-a-parent
          expression: "[dyn({'kind': object.kind, 'namespace': dyn(object.metadata.?annotations.orValue({})['reflector.v1.k8s.emberstack.com/reflects'].split('/'))[0], 'name': dyn(object.metadata.?annotations.orValue({})['reflector.v1.k8s.emberstack.com/reflects'].split('/'))[1]})].exists(to, type(to) == string ? to != '' : (to.?name.orValue('') != '' && (to.?kind.orValue('').lowerAscii() in ['', 'secret'] || to.?kind.orValue('').lowerAscii() in ['', 'configmap'])))"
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
    kinship-renew.reflector:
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
