# The in-cluster operator deletes what it installed, but no CRD (Delete in istio/istio, operator/pkg/helmreconciler). It
# waits while proxies are connected to a named revision. Istio 1.24 removed this operator.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: istio
spec:
  describes: { operator: Istio operator, release: 1.23.6, checked: Read }
  parent:
    kinds: [IstioOperator.install.istio.io]
  rules:
    - name: components
      children:
        kinds:
          - Deployment.apps
          - DaemonSet.apps
          - Service
          - ConfigMap
          - Pod
          - Secret
          - ServiceAccount
          - PodDisruptionBudget.policy
          - HorizontalPodAutoscaler.autoscaling
          - EnvoyFilter.networking.istio.io
          - '*.rbac.authorization.k8s.io'
          - MutatingWebhookConfiguration.admissionregistration.k8s.io
          - ValidatingWebhookConfiguration.admissionregistration.k8s.io
        selector:
          matchExpressions:
            - { key: operator.istio.io/component, operator: Exists }
      match:
        - label:
            key: install.operator.istio.io/owning-resource
            namespaceKey: install.operator.istio.io/owning-resource-namespace
      crossNamespace: true
---
# istiod only reads these, and sets no finalizer.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: istio-configuration
spec:
  describes: { operator: Istio, release: 1.23.6, checked: Read }
  parent:
    kinds: ['*.networking.istio.io', '*.security.istio.io', '*.telemetry.istio.io', '*.extensions.istio.io']
    where: '!has(object.metadata.finalizers)'
  rules: []
