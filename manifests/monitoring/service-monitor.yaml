apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: kinship
  namespace: kinship-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: kinship
  endpoints:
    - port: metrics
