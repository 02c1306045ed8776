# Generated from policies/clickhouse.yaml by `npm run generate`.
- name: clickhouse
  spec:
    mode: Enforce
    parent:
      kinds:
        - ClickHouseInstallation.clickhouse.altinity.com
    rules:
      - name: volumes
        children:
          kinds:
            - PersistentVolumeClaim
          selector:
            matchExpressions:
              - key: clickhouse.altinity.com/chi
                operator: Exists
        match:
          - label:
              key: clickhouse.altinity.com/chi
        link: Tracking
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - clickhouse.altinity.com
        resources:
          - clickhouseinstallations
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
    kinship-anchor.clickhouse.volumes:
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
            - key: clickhouse.altinity.com/chi
              operator: Exists
      matchConditions:
        - name: selected
          expression: "'clickhouse.altinity.com/chi' in object.metadata.?labels.orValue({})"
        - name: names-a-parent
          expression: object.metadata.?labels[?'clickhouse.altinity.com/chi'].orValue('') != ''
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
    kinship-renew.clickhouse:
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
- name: clickhouse-keeper
  spec:
    mode: Enforce
    parent:
      kinds:
        - ClickHouseKeeperInstallation.clickhouse-keeper.altinity.com
    rules:
      - name: volumes
        children:
          kinds:
            - PersistentVolumeClaim
          selector:
            matchExpressions:
              - key: clickhouse-keeper.altinity.com/chk
                operator: Exists
        match:
          - label:
              key: clickhouse-keeper.altinity.com/chk
        link: Tracking
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - clickhouse-keeper.altinity.com
        resources:
          - clickhousekeeperinstallations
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
    kinship-anchor.clickhouse-keeper.volumes:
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
            - key: clickhouse-keeper.altinity.com/chk
              operator: Exists
      matchConditions:
        - name: selected
          expression: "'clickhouse-keeper.altinity.com/chk' in object.metadata.?labels.orValue({})"
        - name: names-a-parent
          expression: object.metadata.?labels[?'clickhouse-keeper.altinity.com/chk'].orValue('') != ''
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
    kinship-renew.clickhouse-keeper:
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
