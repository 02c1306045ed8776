# The operator uses no finalizer, and deletes no data.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: spark
spec:
  describes: { operator: Kubeflow spark-operator, release: v2.5.2, checked: Read }
  parent:
    kinds:
      [
        ScheduledSparkApplication.sparkoperator.k8s.io,
        SparkApplication.sparkoperator.k8s.io,
        SparkConnect.sparkoperator.k8s.io,
      ]
  rules: []
