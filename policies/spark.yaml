# Symptom: Spark's drivers and executors have `restartPolicy: Never`, so Argo CD shows the ready Pods of a streaming job as
#   Progressing for ever.
# Policy: annotates them so that ready means Healthy; the operator never updates them. To keep batch jobs Progressing until
#   they end, label the streaming SparkApplications and add that label to the selector: their Pods inherit it.
# Read: Kubeflow Spark operator 2.5.2.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: spark
spec:
  parent:
    kinds: [SparkApplication.sparkoperator.k8s.io]
  rules:
    - name: drivers-and-executors
      children:
        kinds: [Pod]
        selector:
          matchExpressions:
            - { key: sparkoperator.k8s.io/app-name, operator: Exists }
            - { key: spark-role, operator: In, values: [driver, executor] }
      match:
        - label: { key: sparkoperator.k8s.io/app-name }
      link: None
      recreated: Expected
      health: { longRunning: true }
