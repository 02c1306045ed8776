# For the Prometheus Operator, and for Grafana's dashboard sidecar. Apply it beside the base.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - service-monitor.yaml
  - prometheus-rule.yaml
configMapGenerator:
  - name: kinship-dashboard
    namespace: kinship-system
    files: [kinship.json=dashboard.json]
    options:
      disableNameSuffixHash: true
      labels:
        grafana_dashboard: '1'
labels:
  - pairs:
      app.kubernetes.io/name: kinship
