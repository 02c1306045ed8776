apiVersion: v1
kind: Service
metadata:
  name: kinship-metrics
  namespace: kinship-system
spec:
  selector:
    app.kubernetes.io/name: kinship
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
