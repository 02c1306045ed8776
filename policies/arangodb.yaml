# Symptom: ArangoDB's servers have `restartPolicy: Never`, so Argo CD shows their ready Pods as Progressing for ever.
# Policy: bases their health on readiness. The operator strips foreign annotations once an ArangoDeployment sets any of its
#   own, so nothing is written: the Pod check from `kinship generate argocd-cm` knows them by their labels.
# Read: kube-arangodb 1.4.4.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: arangodb
spec:
  parent:
    kinds: [ArangoDeployment.database.arangodb.com]
  rules:
    - name: servers
      children:
        kinds: [Pod]
        selector:
          matchLabels: { app: arangodb }
          matchExpressions:
            - { key: arango_deployment, operator: Exists }
      match:
        - label: { key: arango_deployment }
      link: None
      health: { longRunning: true, recognizeBy: Labels }
