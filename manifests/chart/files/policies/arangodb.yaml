# Generated from policies/arangodb.yaml by `npm run generate`.
- name: arangodb
  spec:
    mode: Enforce
    parent:
      kinds:
        - ArangoDeployment.database.arangodb.com
    rules:
      - name: servers
        children:
          kinds:
            - Pod
          selector:
            matchLabels:
              app: arangodb
            matchExpressions:
              - key: arango_deployment
                operator: Exists
        match:
          - label:
              key: arango_deployment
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
          - database.arangodb.com
        resources:
          - arangodeployments
        verbs:
          - get
          - list
          - watch
    Cluster: []
  admission: {}
