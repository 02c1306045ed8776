# Symptom: NiFi nodes have `restartPolicy: Never`, so Argo CD shows their ready Pods as Progressing for ever.
# Policy: bases their health on readiness. The operator restarts a node whose Pod differs from what it wants. Its three-way
#   comparison should overlook a foreign annotation, but that is not relied on: nothing is written, and the Pod check
#   from `kinship generate argocd-cm` knows them by their labels.
# Read: NiFiKop 1.17.0.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: nifikop
spec:
  parent:
    kinds: [NifiCluster.nifi.konpyutaika.com]
  rules:
    - name: nodes
      children:
        kinds: [Pod]
        selector:
          matchLabels: { app: nifi }
          matchExpressions:
            - { key: nifi_cr, operator: Exists }
            - { key: nodeId, operator: Exists }
      match:
        - label: { key: nifi_cr }
      link: None
      health: { longRunning: true, recognizeBy: Labels }
