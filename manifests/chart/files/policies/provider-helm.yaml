# Generated from policies/provider-helm.yaml by `npm run generate`.
- name: provider-helm
  spec:
    mode: Enforce
    parent:
      kinds:
        - Release.helm.crossplane.io
        - Release.helm.m.crossplane.io
      where: object.metadata.?annotations[?'crossplane.io/external-name'].orValue(object.metadata.name) == object.metadata.name
    rules:
      - name: volumes
        children:
          kinds:
            - PersistentVolumeClaim
          selector:
            matchLabels:
              app.kubernetes.io/managed-by: Helm
          where: |-
            object.metadata.?managedFields.orValue([]).exists(entry,
              entry.?manager.orValue('').matches('helm-provider|^provider-helm'))
        match:
          - annotation:
              key: meta.helm.sh/release-name
              namespaceKey: meta.helm.sh/release-namespace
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
            matchLabels:
              app.kubernetes.io/managed-by: Helm
          where: |-
            object.metadata.?managedFields.orValue([]).exists(entry,
              entry.?manager.orValue('').matches('helm-provider|^provider-helm'))
        match:
          - annotation:
              key: meta.helm.sh/release-name
              namespaceKey: meta.helm.sh/release-namespace
        link: Owner
        crossNamespace: true
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - helm.m.crossplane.io
        resources:
          - releases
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
          - helm.crossplane.io
        resources:
          - releases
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
    kinship-anchor.provider-helm.volumes:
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
        objectSelector:
          matchExpressions:
            - key: app.kubernetes.io/managed-by
              operator: In
              values:
                - Helm
      matchConditions:
        - name: selected
          expression: ('app.kubernetes.io/managed-by' in object.metadata.?labels.orValue({}) && object.metadata.?labels.orValue({})['app.kubernetes.io/managed-by'] in ['Helm'])
        - name: where
          expression: dyn(object.metadata.?managedFields.orValue(dyn([]))).exists(x0, dyn(x0.?manager.orValue('')).matches('helm-provider|^provider-helm'))
        - name: names-a-parent
          expression: object.metadata.?annotations[?'meta.helm.sh/release-name'].orValue('') != ''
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
    kinship-anchor.provider-helm.objects:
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
            - key: app.kubernetes.io/managed-by
              operator: In
              values:
                - Helm
      matchConditions:
        - name: selected
          expression: ('app.kubernetes.io/managed-by' in object.metadata.?labels.orValue({}) && object.metadata.?labels.orValue({})['app.kubernetes.io/managed-by'] in ['Helm'])
        - name: where
          expression: dyn(object.metadata.?managedFields.orValue(dyn([]))).exists(x0, dyn(x0.?manager.orValue('')).matches('helm-provider|^provider-helm'))
        - name: names-a-parent
          expression: object.metadata.?annotations[?'meta.helm.sh/release-name'].orValue('') != ''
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
    kinship-renew.provider-helm:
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
