# Generated from policies/spark.yaml by `npm run generate`.
- name: spark
  spec:
    mode: Enforce
    parent:
      kinds:
        - SparkApplication.sparkoperator.k8s.io
    rules:
      - name: drivers-and-executors
        children:
          kinds:
            - Pod
          selector:
            matchExpressions:
              - key: sparkoperator.k8s.io/app-name
                operator: Exists
              - key: spark-role
                operator: In
                values:
                  - driver
                  - executor
        match:
          - label:
              key: sparkoperator.k8s.io/app-name
        link: None
        recreated: Expected
        health:
          longRunning: true
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - sparkoperator.k8s.io
        resources:
          - sparkapplications
        verbs:
          - get
          - list
          - watch
      - apiGroups:
          - ""
        resources:
          - pods
        verbs:
          - get
          - list
          - watch
          - patch
    Cluster: []
  admission: {}
