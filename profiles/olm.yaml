# OLM deletes the cluster-scoped objects that it labelled for a ClusterServiceVersion or an OperatorGroup, and never a CRD
# (operator-framework/operator-lifecycle-manager, pkg/controller/operators/olm).
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: olm
spec:
  describes: { operator: Operator Lifecycle Manager, release: v0.46.0, checked: Read }
  parent:
    kinds: [ClusterServiceVersion.operators.coreos.com, OperatorGroup.operators.coreos.com]
  rules:
    - name: cluster-objects
      children:
        kinds:
          - ClusterRole.rbac.authorization.k8s.io
          - ClusterRoleBinding.rbac.authorization.k8s.io
          - MutatingWebhookConfiguration.admissionregistration.k8s.io
          - ValidatingWebhookConfiguration.admissionregistration.k8s.io
          - APIService.apiregistration.k8s.io
      match:
        - label: { key: olm.owner, namespaceKey: olm.owner.namespace, kindKey: olm.owner.kind }
      crossNamespace: true
---
# Deleting a Subscription leaves the operator that it installed.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: olm-subscriptions
spec:
  describes: { operator: Operator Lifecycle Manager, release: v0.46.0, checked: Read }
  parent:
    kinds: [Subscription.operators.coreos.com, InstallPlan.operators.coreos.com, CatalogSource.operators.coreos.com]
  rules: []
