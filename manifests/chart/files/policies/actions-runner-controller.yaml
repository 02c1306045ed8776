# Generated from policies/actions-runner-controller.yaml by `npm run generate`.
- name: actions-runner-controller
  spec:
    mode: Enforce
    parent:
      kinds:
        - AutoscalingRunnerSet.actions.github.com
    rules:
      - name: roles
        children:
          kinds:
            - Role.rbac.authorization.k8s.io
            - RoleBinding.rbac.authorization.k8s.io
          selector:
            matchExpressions:
              - key: actions.github.com/scale-set-name
                operator: Exists
          where: object.metadata.name.endsWith('-listener')
        match:
          - label:
              key: actions.github.com/scale-set-name
        link: Owner
        recreated: Expected
      - name: listeners-up-to-0-14-2
        children:
          kinds:
            - AutoscalingListener.actions.github.com
        unless:
          kinds:
            - Deployment.apps
          where: |-
            (object.metadata.?labels[?'app.kubernetes.io/part-of'].orValue('') == 'gha-rs-controller'
              || object.spec.template.spec.containers.exists(c, c.?image.orValue('').contains('gha-runner-scale-set-controller')))
            && !object.spec.template.spec.containers.exists(c,
              c.?image.orValue('').matches('controller:0[.](([0-9]|1[0-3])[.][0-9]+|14[.][0-2])(@.*)?$'))
        match:
          - label:
              key: actions.github.com/scale-set-name
              namespaceKey: actions.github.com/scale-set-namespace
        link: Tracking
        crossNamespace: true
        recreated: Expected
      - name: listeners
        children:
          kinds:
            - AutoscalingListener.actions.github.com
        link: Protect
        recreated: Expected
  gated: true
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - actions.github.com
        resources:
          - autoscalingrunnersets
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - apps
        resources:
          - deployments
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - actions.github.com
        resources:
          - autoscalinglisteners
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
      - apiGroups:
          - rbac.authorization.k8s.io
        resources:
          - rolebindings
          - roles
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
    Cluster: []
  admission:
    kinship-anchor.actions-runner-controller.roles:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - rbac.authorization.k8s.io
            apiVersions:
              - "*"
            resources:
              - rolebindings
              - roles
            operations:
              - CREATE
              - UPDATE
            scope: "*"
        objectSelector:
          matchExpressions:
            - key: actions.github.com/scale-set-name
              operator: Exists
      matchConditions:
        - name: selected
          expression: "'actions.github.com/scale-set-name' in object.metadata.?labels.orValue({})"
        - name: where
          expression: object.metadata.name.endsWith('-listener')
        - name: names-a-parent
          expression: object.metadata.?labels[?'actions.github.com/scale-set-name'].orValue('') != ''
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
    kinship-anchor.actions-runner-controller.listeners:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - actions.github.com
            apiVersions:
              - "*"
            resources:
              - autoscalinglisteners
            operations:
              - CREATE
              - UPDATE
            scope: "*"
      matchConditions:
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
    kinship-renew.actions-runner-controller:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - actions.github.com
            apiVersions:
              - "*"
            resources:
              - autoscalinglisteners
            operations:
              - CREATE
              - UPDATE
            scope: "*"
          - apiGroups:
              - rbac.authorization.k8s.io
            apiVersions:
              - "*"
            resources:
              - rolebindings
              - roles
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
