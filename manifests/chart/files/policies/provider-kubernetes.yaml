# Generated from policies/provider-kubernetes.yaml by `npm run generate`.
- name: provider-kubernetes
  spec:
    mode: Enforce
    parent:
      kinds:
        - Object.kubernetes.crossplane.io
        - Object.kubernetes.m.crossplane.io
      where: object.?spec.?managementPolicies.orValue(['*']).exists(action, action in ['*', 'Create'])
    rules:
      - name: volumes
        children:
          kinds:
            - PersistentVolumeClaim
        match:
          - parentField:
              expression: |-
                !object.?status.?atProvider.?manifest.?metadata.?uid.hasValue() ? [] : [{
                  'name': object.status.atProvider.manifest.metadata.name,
                  'namespace': object.status.atProvider.manifest.metadata.?namespace.orValue(''),
                  'uid': object.status.atProvider.manifest.metadata.uid
                }]
          - expression: |-
              cel.bind(managers,
                object.metadata.?managedFields.orValue([]).map(entry, entry.?manager.orValue(''))
                  .filter(manager, manager.startsWith('provider-kubernetes/')),
                size(managers) == 1 ? managers[0].split('/')[1] : '')
        link: Tracking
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
          where: "!object.metadata.name.startsWith('system:')"
        match:
          - parentField:
              expression: |-
                !object.?status.?atProvider.?manifest.?metadata.?uid.hasValue() ? [] : [{
                  'name': object.status.atProvider.manifest.metadata.name,
                  'namespace': object.status.atProvider.manifest.metadata.?namespace.orValue(''),
                  'uid': object.status.atProvider.manifest.metadata.uid
                }]
          - expression: |-
              cel.bind(managers,
                object.metadata.?managedFields.orValue([]).map(entry, entry.?manager.orValue(''))
                  .filter(manager, manager.startsWith('provider-kubernetes/')),
                size(managers) == 1 ? managers[0].split('/')[1] : '')
        link: Owner
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - kubernetes.m.crossplane.io
        resources:
          - objects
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
          - kubernetes.crossplane.io
        resources:
          - objects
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
    kinship-renew.provider-kubernetes:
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
