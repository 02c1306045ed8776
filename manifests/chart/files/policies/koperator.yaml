# Generated from policies/koperator.yaml by `npm run generate`.
- name: koperator
  spec:
    mode: Enforce
    parent:
      kinds:
        - KafkaCluster.kafka.banzaicloud.io
    rules:
      - name: brokers
        children:
          kinds:
            - Pod
          selector:
            matchLabels:
              app: kafka
            matchExpressions:
              - key: kafka_cr
                operator: Exists
              - key: brokerId
                operator: Exists
        match:
          - label:
              key: kafka_cr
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
          - kafka.banzaicloud.io
        resources:
          - kafkaclusters
        verbs:
          - get
          - list
          - watch
    Cluster: []
  admission: {}
