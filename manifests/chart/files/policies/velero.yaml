# Generated from policies/velero.yaml by `npm run generate`.
- name: velero
  spec:
    mode: Enforce
    parent:
      kinds:
        - Schedule.velero.io
    rules:
      - name: backups
        children:
          kinds:
            - Backup.velero.io
          selector:
            matchExpressions:
              - key: velero.io/schedule-name
                operator: Exists
        match:
          - label:
              key: velero.io/schedule-name
        link: Tracking
        onGuardTaken: Merge
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - velero.io
        resources:
          - schedules
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - velero.io
        resources:
          - backups
        verbs:
          - get
          - list
          - watch
          - patch
          - delete
    Cluster: []
  admission:
    kinship-anchor.velero.backups:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - velero.io
            apiVersions:
              - "*"
            resources:
              - backups
            operations:
              - CREATE
              - UPDATE
            scope: "*"
        objectSelector:
          matchExpressions:
            - key: velero.io/schedule-name
              operator: Exists
      matchConditions:
        - name: selected
          expression: "'velero.io/schedule-name' in object.metadata.?labels.orValue({})"
        - name: names-a-parent
          expression: object.metadata.?labels[?'velero.io/schedule-name'].orValue('') != ''
        - name: ownerless
        - name: exposed
        - name: unguarded
        - name: not-from-git
        - name: not-written-by-kinship
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "[JSONPatch{op: 'add', path: '/metadata/ownerReferences', value: [{'apiVersion': 'v1', 'kind': 'Namespace', 'name': 'kube-system', 'uid': string(params.metadata.uid)}]}]"
    kinship-renew.velero:
      failurePolicy: Ignore
      reinvocationPolicy: Never
      paramKind:
        apiVersion: v1
        kind: Namespace
      matchConstraints:
        resourceRules:
          - apiGroups:
              - velero.io
            apiVersions:
              - "*"
            resources:
              - backups
            operations:
              - CREATE
              - UPDATE
            scope: "*"
      matchConditions:
        - name: has-a-stale-anchor
          expression: object.metadata.?ownerReferences.orValue([]).exists(owner, owner.apiVersion == 'v1' && owner.kind == 'Namespace' && owner.name == 'kube-system' && !(owner.?controller.orValue(false) || owner.?blockOwnerDeletion.orValue(false)) && owner.uid != string(params.metadata.uid))
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: "[JSONPatch{op: 'add', path: '/metadata/ownerReferences', value: dyn(object.metadata.?ownerReferences.orValue([]).filter(owner, (owner.?controller.orValue(false) || owner.?blockOwnerDeletion.orValue(false)))) + dyn([{'apiVersion': 'v1', 'kind': 'Namespace', 'name': 'kube-system', 'uid': string(params.metadata.uid)}])}]"
