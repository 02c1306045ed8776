# Traefik only reads these, and sets no finalizer (traefik/traefik, pkg/provider/kubernetes/crd).
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: traefik
spec:
  describes: { operator: Traefik, release: v3.7.9, checked: Read }
  parent:
    kinds: ['*.traefik.io']
    where: '!has(object.metadata.finalizers)'
  rules: []
