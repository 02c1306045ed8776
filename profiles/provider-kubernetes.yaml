# Deleting an Object deletes the object that its manifest names (Delete in crossplane-contrib/provider-kubernetes),
# under the policies of any managed resource.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: provider-kubernetes
spec:
  describes: { operator: Crossplane provider-kubernetes, release: v1.2.1, checked: Read }
  parent:
    kinds: [Object.kubernetes.crossplane.io, Object.kubernetes.m.crossplane.io]
  rules:
    - name: manifest
      children: {}
      # The manifest may be for another cluster. The UID in the status tells that from a namesake in this one.
      match:
        - parentField:
            expression: >-
              cel.bind(m, object.spec.forProvider.manifest, {
                'apiVersion': m.apiVersion, 'kind': m.kind,
                'name': m.?metadata.?name.orValue(object.metadata.name),
                'namespace': m.?metadata.?namespace.orValue(''),
                'uid': object.?status.?atProvider.?manifest.?metadata.?uid.orValue('')})
      crossNamespace: true
      when: >-
        cel.bind(may, parent.spec.?managementPolicies.orValue(['*']),
          'Delete' in may || '*' in may && parent.spec.?deletionPolicy.orValue('') != 'Orphan')
      switch: spec.deletionPolicy or managementPolicies
