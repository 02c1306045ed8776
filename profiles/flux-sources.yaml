# The finalizer of a source removes only its cached artifact (fluxcd/source-controller). What was applied from it stays.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: flux-sources
spec:
  describes: { operator: Flux source-controller, release: v1.9.1, checked: Read }
  parent:
    kinds: ['*.source.toolkit.fluxcd.io']
  rules: []
