# Generated from policies/kro.yaml by `npm run generate`.
- name: kro
  spec:
    mode: Enforce
    parent:
      kinds:
        - "*.kro.run"
    rules:
      - name: volumes
        children:
          kinds:
            - PersistentVolumeClaim
            - postgresql.acid.zalan.do
          selector:
            matchExpressions:
              - key: kro.run/instance-group
                operator: In
                values:
                  - kro.run
        match:
          - label:
              key: kro.run/instance-name
              namespaceKey: kro.run/instance-namespace
              kindKey: kro.run/instance-kind
        link: Tracking
        crossNamespace: true
      - name: objects
        children:
          kinds:
            - Deployment.apps
            - StatefulSet.apps
            - DaemonSet.apps
            - CronJob.batch
            - Service
            - ServiceAccount
            - ConfigMap
            - Secret
            - Ingress.networking.k8s.io
            - NetworkPolicy.networking.k8s.io
            - PodDisruptionBudget.policy
            - HorizontalPodAutoscaler.autoscaling
            - Role.rbac.authorization.k8s.io
            - RoleBinding.rbac.authorization.k8s.io
            - ClusterRole.rbac.authorization.k8s.io
            - ClusterRoleBinding.rbac.authorization.k8s.io
          selector:
            matchExpressions:
              - key: kro.run/instance-group
                operator: In
                values:
                  - kro.run
        match:
          - label:
              key: kro.run/instance-name
              namespaceKey: kro.run/instance-namespace
              kindKey: kro.run/instance-kind
        link: Owner
        crossNamespace: true
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - kro.run
        resources:
          - "*"
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - configmaps
          - persistentvolumeclaims
          - secrets
          - serviceaccounts
          - services
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
      - apiGroups:
          - acid.zalan.do
        resources:
          - postgresqls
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
          - statefulsets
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
          - networking.k8s.io
        resources:
          - ingresses
          - networkpolicies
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
    Cluster:
      - apiGroups:
          - kro.run
        resources:
          - resourcegraphdefinitions
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - rbac.authorization.k8s.io
        resources:
          - clusterrolebindings
          - clusterroles
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
  admission:
    kinship-anchor.kro.volumes:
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
          - apiGroups:
              - acid.zalan.do
            apiVersions:
              - "*"
            resources:
              - postgresqls
            operations:
              - CREATE
              - UPDATE
            scope: "*"
        objectSelector:
          matchExpressions:
            - key: kro.run/instance-group
              operator: In
              values:
                - kro.run
      matchConditions:
        - name: selected
          expression: ('kro.run/instance-group' in object.metadata.?labels.orValue({}) && object.metadata.?labels.orValue({})['kro.run/instance-group'] in ['kro.run'])
        - name: names-a-parent
          expression: object.metadata.?labels[?'kro.run/instance-name'].orValue('') != ''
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
    kinship-anchor.kro.objects:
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
              - statefulsets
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
              - networking.k8s.io
            apiVersions:
              - "*"
            resources:
              - ingresses
              - networkpolicies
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
          - apiGroups:
              - rbac.authorization.k8s.io
            apiVersions:
              - "*"
            resources:
              - clusterrolebindings
              - clusterroles
              - rolebindings
              - roles
            operations:
              - CREATE
              - UPDATE
            scope: "*"
        objectSelector:
          matchExpressions:
            - key: kro.run/instance-group
              operator: In
              values:
                - kro.run
      matchConditions:
        - name: selected
          expression: ('kro.run/instance-group' in object.metadata.?labels.orValue({}) && object.metadata.?labels.orValue({})['kro.run/instance-group'] in ['kro.run'])
        - name: names-a-parent
          expression: object.metadata.?labels[?'kro.run/instance-name'].orValue('') != ''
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
    kinship-renew.kro:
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
              - persistentvolumeclaims
              - secrets
              - serviceaccounts
              - services
            operations:
              - CREATE
              - UPDATE
            scope: "*"
          - apiGroups:
              - acid.zalan.do
            apiVersions:
              - "*"
            resources:
              - postgresqls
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
              - statefulsets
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
              - networking.k8s.io
            apiVersions:
              - "*"
            resources:
              - ingresses
              - networkpolicies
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
          - apiGroups:
              - rbac.authorization.k8s.io
            apiVersions:
              - "*"
            resources:
              - clusterrolebindings
              - clusterroles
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
