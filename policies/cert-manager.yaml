# Symptom: a Certificate's Secret has no owner, so Argo CD does not show it, and lists it as an orphan.
# Policy: draws it under the Certificate, and keeps it when that goes. The key of a certificate authority cannot be issued
#   again, so its Secret gets no owner that a restore could get wrong: it is guarded and shown at the top level.
# Read: cert-manager 1.21.1.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: cert-manager
spec:
  parent:
    kinds: [Certificate.cert-manager.io]
    where: '!object.spec.?isCA.orValue(false)'
  ancestorKinds: [Ingress.networking.k8s.io, Gateway.gateway.networking.k8s.io]
  rules:
    - name: secrets
      children:
        kinds: [Secret]
        selector:
          matchLabels: { controller.cert-manager.io/fao: 'true' }
        # kubernetes-replicator would copy the owner to other namespaces, where it gets the copies deleted.
        where: object.metadata.?annotations[?'replicator.v1.mittwald.de/keep-owner-references'].orValue('') != 'true'
      # Not the Secret's annotation, which stays on a Secret that the Certificate no longer uses.
      match:
        - parentField: { path: spec.secretName }
      link: Owner
      recreated: Expected
---
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: cert-manager-authorities
spec:
  parent:
    kinds: [Certificate.cert-manager.io]
    where: object.spec.?isCA.orValue(false)
  rules:
    - name: secrets
      children:
        kinds: [Secret]
        selector:
          matchLabels: { controller.cert-manager.io/fao: 'true' }
      match:
        - parentField: { path: spec.secretName }
      link: Tracking
      recreated: Expected
