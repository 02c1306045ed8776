# Symptom: Kafka brokers have `restartPolicy: Never`, so Argo CD shows their ready Pods as Progressing for ever.
# Policy: bases their health on readiness. The operator restarts a broker whose Pod differs from what it wants. Its
#   three-way comparison should overlook a foreign annotation, but that is not relied on: nothing is written, and the
#   Pod check from `kinship generate argocd-cm` knows them by their labels.
# Read: Koperator 0.25.1.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: koperator
spec:
  parent:
    kinds: [KafkaCluster.kafka.banzaicloud.io]
  rules:
    - name: brokers
      children:
        kinds: [Pod]
        selector:
          matchLabels: { app: kafka }
          matchExpressions:
            - { key: kafka_cr, operator: Exists }
            - { key: brokerId, operator: Exists }
      match:
        - label: { key: kafka_cr }
      link: None
      health: { longRunning: true, recognizeBy: Labels }
