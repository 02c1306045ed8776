# Generated from policies/nifikop.yaml by `npm run generate`.
- name: nifikop
  spec:
    mode: Enforce
    parent:
      kinds:
        - NifiCluster.nifi.konpyutaika.com
    rules:
      - name: nodes
        children:
          kinds:
            - Pod
          selector:
            matchLabels:
              app: nifi
            matchExpressions:
              - key: nifi_cr
                operator: Exists
              - key: nodeId
                operator: Exists
        match:
          - label:
              key: nifi_cr
        link: None
        health:
          longRunning: true
          recognizeBy: Labels
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - ""
        resources:
          - pods
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - nifi.konpyutaika.com
        resources:
          - nificlusters
        verbs:
          - get
          - list
          - watch
    Cluster: []
  admission: {}
