# Symptom: Argo CD shows an IstioOperator with nothing under it, and lists istiod and the gateways as orphans.
# Policy: draws them under the IstioOperator, and leaves deleting them to the operator. Those in another namespace are
#   guarded and shown at the top level. Webhook configurations and roles are left out, so Kinship needs no right to patch
#   them. Istio 1.24 dropped the in-cluster operator: its Helm charts and the Sail operator need no policy.
# Read: Istio 1.23.6.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: istio
spec:
  parent:
    kinds: [IstioOperator.install.istio.io]
  rules:
    - name: components
      children:
        kinds:
          - Deployment.apps
          - DaemonSet.apps
          - Service
          - ServiceAccount
          - ConfigMap
          - PodDisruptionBudget.policy
          - HorizontalPodAutoscaler.autoscaling
        selector:
          matchExpressions:
            - { key: install.operator.istio.io/owning-resource, operator: Exists }
      match:
        - label:
            key: install.operator.istio.io/owning-resource
            namespaceKey: install.operator.istio.io/owning-resource-namespace
      link: Owner
      crossNamespace: true
