# Symptom: a Certificate's Secret and an ACME issuer's account key have no owner, so Argo CD does not show them, and lists
#   them as orphans.
# Policy: guards them and shows them at the top level. They get no owner, which would have them deleted when they are
#   restored from YAML into another cluster. An account key is known by the label that cert-manager gives it from 1.18.
#   Add that label to an older one.
# Read: cert-manager 1.21.1.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: cert-manager
spec:
  parent:
    kinds: [Certificate.cert-manager.io]
  ancestorKinds: [Ingress.networking.k8s.io, Gateway.gateway.networking.k8s.io, ListenerSet.gateway.networking.k8s.io]
  rules:
    - name: secrets
      children:
        kinds: [Secret]
        selector:
          matchLabels: { controller.cert-manager.io/fao: 'true' }
      # Not the Secret's annotation, which stays on a Secret that the Certificate no longer uses.
      match:
        - parentField: { path: spec.secretName }
      link: Tracking
      recreated: Expected
---
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: cert-manager-accounts
spec:
  parent:
    kinds: [Issuer.cert-manager.io]
  rules:
    - name: account-keys
      children:
        kinds: [Secret]
        # A key that you supply, and the issuer only reads, lacks this label.
        selector:
          matchLabels: { app.kubernetes.io/managed-by: cert-manager }
      match:
        - parentField: { path: spec.acme.privateKeySecretRef.name }
      link: Tracking
---
# A ClusterIssuer does not say in which namespace its key is. Where an Issuer has a key of the same name, the policy above
# comes first. To rule out the key of a deleted Issuer too, add a `namespaceSelector` for cert-manager's own namespace.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: cert-manager-cluster-accounts
spec:
  parent:
    kinds: [ClusterIssuer.cert-manager.io]
  rules:
    - name: account-keys
      children:
        kinds: [Secret]
        # A key that you supply, and the issuer only reads, lacks this label.
        selector:
          matchLabels: { app.kubernetes.io/managed-by: cert-manager }
      match:
        - parentField: { path: spec.acme.privateKeySecretRef.name }
      link: Tracking
