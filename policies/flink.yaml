# Symptom: in native mode Flink gives TaskManagers `restartPolicy: Never`, so Argo CD shows their ready Pods as Progressing
#   for ever.
# Policy: annotates them so that ready means Healthy; the operator never updates them. Standalone mode needs nothing.
# Read: Flink Kubernetes operator 1.15.0, and Flink's own Pod builder.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: flink
spec:
  parent:
    kinds: [FlinkDeployment.flink.apache.org]
  rules:
    - name: task-managers
      children:
        kinds: [Pod]
        selector:
          matchLabels: { type: flink-native-kubernetes, component: taskmanager }
      match:
        - label: { key: app }
      link: None
      recreated: Expected
      health: { longRunning: true }
