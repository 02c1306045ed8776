# Symptom: a Subscription is Healthy before its operator runs, and after that has failed, so the next sync wave starts early.
# Policy: makes a Subscription as healthy as its installed ClusterServiceVersion, which is never written to. The check from
#   `kinship generate argocd-cm` replaces Argo CD's own for Subscriptions: one that cannot be resolved stays Progressing.
# Read: Operator Lifecycle Manager 0.46.0.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: olm
spec:
  parent:
    kinds: [Subscription.operators.coreos.com]
  rules:
    - name: installed-version
      children:
        kinds: [ClusterServiceVersion.operators.coreos.com]
        selector:
          matchExpressions:
            - { key: olm.copiedFrom, operator: DoesNotExist }
      match:
        - parentField: { path: status.installedCSV }
      link: None
      health:
        rollUp:
          healthy: object.?status.?phase.orValue('') == 'Succeeded'
          degraded: object.?status.?phase.orValue('') == 'Failed'
