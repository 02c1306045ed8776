# Generated from policies/flink.yaml by `npm run generate`.
- name: flink
  spec:
    mode: Enforce
    parent:
      kinds:
        - FlinkDeployment.flink.apache.org
    rules:
      - name: task-managers
        children:
          kinds:
            - Pod
          selector:
            matchLabels:
              type: flink-native-kubernetes
              component: taskmanager
        match:
          - label:
              key: app
        link: None
        recreated: Expected
        health:
          longRunning: true
  gated: false
  categories: []
  rules:
    Namespaced:
      - apiGroups:
          - flink.apache.org
        resources:
          - flinkdeployments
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
