# Deleting a Release uninstalls the Helm release that has its external name (Delete in crossplane-contrib/provider-helm),
# under the policies of any managed resource. The ProviderConfig is not read, so a release of the same name and namespace
# in this cluster is listed even if the Release is for another.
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
      children: &release
        selector:
          matchLabels: { app.kubernetes.io/managed-by: Helm }
        where: >-
          object.metadata.?annotations[?'meta.helm.sh/release-name'].hasValue()
          && object.metadata.annotations[?'helm.sh/resource-policy'].orValue('') != 'keep'
      crossNamespace: true
      when: >-
        cel.bind(may, parent.spec.?managementPolicies.orValue(['*']),
          'Delete' in may || '*' in may && parent.spec.?deletionPolicy.orValue('') != 'Orphan')
        && child.metadata.annotations['meta.helm.sh/release-name']
          == parent.metadata.?annotations[?'crossplane.io/external-name'].orValue(parent.metadata.name)
        && child.metadata.annotations['meta.helm.sh/release-namespace']
          == parent.spec.forProvider.?namespace.orValue(parent.metadata.?namespace.orValue(''))
      switch: spec.deletionPolicy or managementPolicies
    - name: upgrade
      trigger: Edit
      children: *release
      crossNamespace: true
      onlyWithData: true
      when: >-
        parent.spec.?managementPolicies.orValue(['*']).exists(may, may in ['*', 'Update'])
        && child.metadata.annotations['meta.helm.sh/release-name']
          == oldParent.metadata.?annotations[?'crossplane.io/external-name'].orValue(oldParent.metadata.name)
        && child.metadata.annotations['meta.helm.sh/release-namespace']
          == oldParent.spec.forProvider.?namespace.orValue(oldParent.metadata.?namespace.orValue(''))
        && cel.bind(inputs, [oldParent.spec.forProvider, parent.spec.forProvider].map(s, [
          s.?chart.orValue({}), s.?values.orValue({}), s.?valuesFrom.orValue([]), s.?set.orValue([]),
          s.?patchesFrom.orValue([])]), inputs[0] != inputs[1])
      switch: spec.forProvider
      uncertain: Helm deletes it unless the new chart and values still give it
      remedy: 'Have the chart annotate it with helm.sh/resource-policy: keep first.'
