# Installs Kinship in every cluster that Argo CD manages. Its repository holds the chart in kinship/, values/all.yaml, and
# optionally values/clusters/NAME.yaml, where NAME is the cluster's in lower case, with - for any character but letters, digits
# and dots. A cluster's `policies` replaces the fleet's, and `modes` and `customPolicies` are merged.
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
