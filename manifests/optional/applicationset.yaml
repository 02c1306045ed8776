# Installs Kinship in every cluster that Argo CD manages. See docs/install.md#fleets.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: kinship
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
    # Add a `selector` here to choose clusters by the labels on their Secrets.
    - clusters: {}
  # A cluster that drops out of the list keeps its controller, so that new children there are still protected.
  syncPolicy:
    preserveResourcesOnDeletion: true
  template:
    metadata:
      name: 'kinship-{{ .nameNormalized }}'
    spec:
      project: default
      destination:
        server: '{{ .server }}'
        namespace: kinship-system
      source:
        # It holds the unpacked chart in kinship/, and your values in values/.
        repoURL: YOUR-REPOSITORY
        targetRevision: HEAD
        path: kinship
        helm:
          # Without this, the objects would have another name in each cluster.
          releaseName: kinship
          valueFiles:
            - ../values/all.yaml
            - '../values/clusters/{{ .nameNormalized }}.yaml'
          ignoreMissingValueFiles: true
      syncPolicy:
        automated: { prune: true, selfHeal: true }
        syncOptions: [CreateNamespace=true]
