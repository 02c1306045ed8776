# Generated from policies/statefulset-volumes.yaml by `npm run generate`.
- name: statefulset-volumes
  spec:
    mode: Enforce
    parent:
      kinds:
        - StatefulSet.apps
    rules:
      - name: volumes
        children:
          kinds:
            - PersistentVolumeClaim
        match:
          - parentField:
              expression: |-
                object.spec.?volumeClaimTemplates.orValue([]).map(template,
                  [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19].filter(tens,
                    tens * 10 < int(object.spec.?ordinals.?start.orValue(0)) + int(object.spec.?replicas.orValue(1)) + 10
                  ).map(tens, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9].map(ones,
                    template.?metadata.?name.orValue('') + '-' + object.metadata.name + '-' + string(tens * 10 + ones))))
        link: Protect
        onGuardTaken: Merge
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - apps
        resources:
          - statefulsets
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
    kinship-renew.statefulset-volumes:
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
