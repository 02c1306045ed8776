# A Pipeline or Task has no controller, so its runs stay. A run has no finalizer of Tekton's, and only what it owns goes
# with it (tektoncd/pipeline, pkg/reconciler).
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: tekton
spec:
  describes: { operator: Tekton Pipelines, release: v1.15.0, checked: Read }
  parent:
    kinds: ['*.tekton.dev']
  rules: []
