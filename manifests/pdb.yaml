apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: kinship
  namespace: kinship-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: kinship
