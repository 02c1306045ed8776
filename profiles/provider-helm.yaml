# Deleting a Release uninstalls it (Delete in crossplane-contrib/provider-helm), under the policies of any managed
# resource. Its objects are found if the Helm release has the Release's name, which is the default. The ProviderConfig
# is not read, so a local release of the same name and namespace is taken for one in another cluster.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: provider-helm
spec:
  describes: { operator: Crossplane provider-helm, release: v1.4.0, checked: Read }
  parent:
    kinds: [Release.helm.crossplane.io, Release.helm.m.crossplane.io]
  rules:
    - name: release
      children:
        selector:
          matchLabels: { app.kubernetes.io/managed-by: Helm }
      match:
        - annotation: { key: meta.helm.sh/release-name, namespaceKey: meta.helm.sh/release-namespace }
      crossNamespace: true
      when: >-
        cel.bind(may, parent.spec.?managementPolicies.orValue(['*']),
          'Delete' in may || '*' in may && parent.spec.?deletionPolicy.orValue('') != 'Orphan')
        && child.metadata.annotations[?'helm.sh/resource-policy'].orValue('') != 'keep'
        && child.metadata.annotations['meta.helm.sh/release-namespace']
          == parent.spec.forProvider.?namespace.orValue(parent.metadata.?namespace.orValue(''))
      switch: spec.deletionPolicy, managementPolicies, forProvider.namespace or helm.sh/resource-policy
