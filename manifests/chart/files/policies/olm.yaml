# Generated from policies/olm.yaml by `npm run generate`.
- name: olm
  spec:
    mode: Enforce
    parent:
      kinds:
        - Subscription.operators.coreos.com
    rules:
      - name: installed-version
        children:
          kinds:
            - ClusterServiceVersion.operators.coreos.com
          selector:
            matchExpressions:
              - key: olm.copiedFrom
                operator: DoesNotExist
        match:
          - parentField:
              path: status.installedCSV
        link: None
        health:
          rollUp:
            healthy: object.?status.?phase.orValue('') == 'Succeeded'
            degraded: object.?status.?phase.orValue('') == 'Failed'
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - operators.coreos.com
        resources:
          - clusterserviceversions
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - operators.coreos.com
        resources:
          - subscriptions
        verbs:
          - get
          - list
          - watch
          - patch
    Cluster: []
  admission: {}
