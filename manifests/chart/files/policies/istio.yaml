# Generated from policies/istio.yaml by `npm run generate`.
- name: istio
  spec:
    mode: Enforce
    parent:
      kinds:
        - IstioOperator.install.istio.io
    rules:
      - name: components
        children:
          kinds:
            - Deployment.apps
            - DaemonSet.apps
            - Service
            - ServiceAccount
            - ConfigMap
            - PodDisruptionBudget.policy
            - HorizontalPodAutoscaler.autoscaling
          selector:
            matchExpressions:
              - key: install.operator.istio.io/owning-resource
                operator: Exists
        match:
          - label:
              key: install.operator.istio.io/owning-resource
              namespaceKey: install.operator.istio.io/owning-resource-namespace
        link: Owner
        crossNamespace: true
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - install.istio.io
        resources:
          - istiooperators
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - configmaps
          - serviceaccounts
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
          - daemonsets
          - deployments
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
      - apiGroups:
          - autoscaling
        resources:
          - horizontalpodautoscalers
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
    kinship-anchor.istio.components:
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
              - serviceaccounts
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
              - daemonsets
              - deployments
            operations:
              - CREATE
              - UPDATE
            scope: "*"
          - apiGroups:
              - autoscaling
            apiVersions:
              - "*"
            resources:
              - horizontalpodautoscalers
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
        objectSelector:
          matchExpressions:
            - key: install.operator.istio.io/owning-resource
              operator: Exists
      matchConditions:
        - name: selected
          expression: "'install.operator.istio.io/owning-resource' in object.metadata.?labels.orValue({})"
        - name: names-a-parent
          expression: object.metadata.?labels[?'install.operator.istio.io/owning-resource'].orValue('') != ''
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
    kinship-renew.istio:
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
              - serviceaccounts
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
              - daemonsets
              - deployments
            operations:
              - CREATE
              - UPDATE
            scope: "*"
          - apiGroups:
              - autoscaling
            apiVersions:
              - "*"
            resources:
              - horizontalpodautoscalers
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
