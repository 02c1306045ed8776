# The finalizers of these kinds remove from Grafana what their own manifests define (grafana/grafana-operator, controllers).
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: grafana
spec:
  describes: { operator: Grafana Operator, release: v5.24.0, checked: Read }
  parent:
    kinds:
      - GrafanaDashboard.grafana.integreatly.org
      - GrafanaDatasource.grafana.integreatly.org
      - GrafanaAlertRuleGroup.grafana.integreatly.org
      - GrafanaContactPoint.grafana.integreatly.org
      - GrafanaLibraryPanel.grafana.integreatly.org
      - GrafanaMuteTiming.grafana.integreatly.org
      - GrafanaNotificationTemplate.grafana.integreatly.org
  rules: []
---
# A folder is deleted by force, also with what people have saved in it by hand.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: grafana-folders
spec:
  describes: { operator: Grafana Operator, release: v5.24.0, checked: Read }
  parent:
    kinds: [GrafanaFolder.grafana.integreatly.org]
  rules:
    - name: contents
      outside: the dashboards and alert rules in its folder
