# Read in external-secrets/external-secrets, pkg/controllers. An ExternalSecret's finalizer deletes only a Secret that
# it owns anyway, but deletes a target of another kind by name.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: external-secrets
spec:
  describes: { operator: External Secrets Operator, release: v2.9.0, checked: Read }
  parent:
    kinds: [ExternalSecret.external-secrets.io]
  rules:
    - name: other-target
      children: {}
      match:
        - parentField:
            expression: >-
              object.spec.?target.?manifest.hasValue() ? [{
                'apiVersion': object.spec.target.manifest.apiVersion, 'kind': object.spec.target.manifest.kind,
                'name': object.spec.target.?name.orValue(object.metadata.name)}] : []
      when: parent.spec.target.?deletionPolicy.orValue('') == 'Delete'
      switch: spec.target.deletionPolicy
    - name: renamed-target
      trigger: Edit
      children: { kinds: [Secret] }
      match: [owner: {}]
      when: >-
        parent.spec.?target.?creationPolicy.orValue('Owner') == 'Owner'
        && child.metadata.?labels[?'reconcile.external-secrets.io/created-by'].hasValue()
        && child.metadata.name != parent.spec.?target.?name.orValue(parent.metadata.name)
      switch: spec.target.name
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: external-secrets-cluster
spec:
  describes: { operator: External Secrets Operator, release: v2.9.0, checked: Read }
  parent:
    kinds: [ClusterExternalSecret.external-secrets.io]
  rules:
    - name: external-secrets
      children: &made { kinds: [ExternalSecret.external-secrets.io] }
      match: [owner: {}]
    - name: renamed
      trigger: Edit
      children: *made
      match: [owner: {}]
      when: child.metadata.name != parent.spec.?externalSecretName.orValue(parent.metadata.name)
      switch: spec.externalSecretName
    - name: other-namespaces
      trigger: Edit
      children: *made
      match: [owner: {}]
      when: >-
        !(child.metadata.namespace in parent.spec.?namespaces.orValue([]))
        && (child.metadata.namespace in oldParent.spec.?namespaces.orValue([])
          || parent.spec.?namespaceSelector.orValue({}) != oldParent.spec.?namespaceSelector.orValue({})
          || oldParent.spec.?namespaceSelectors.orValue([]).exists(s, !(s in parent.spec.?namespaceSelectors.orValue([]))))
      switch: spec.namespaces or its selectors
      uncertain: it goes unless a selector still fits its namespace
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: external-secrets-push
spec:
  describes: { operator: External Secrets Operator, release: v2.9.0, checked: Read }
  parent:
    kinds: [PushSecret.external-secrets.io]
  rules:
    - name: pushed
      outside: the secrets that it pushed to the provider
      when: parent.spec.?deletionPolicy.orValue('') == 'Delete'
      switch: spec.deletionPolicy
      remedy: Set spec.deletionPolicy to None first.
    - name: removed-entry
      trigger: Edit
      outside: the pushed secrets that it no longer lists
      when: >-
        parent.spec.?deletionPolicy.orValue('') == 'Delete'
        && (oldParent.spec.?data.orValue([]).exists(old,
            !parent.spec.?data.orValue([]).exists(d, d.match.remoteRef == old.match.remoteRef))
          || oldParent.spec.secretStoreRefs.exists(old, !parent.spec.secretStoreRefs.exists(s,
            s.?name.orValue('') == old.?name.orValue('') && s.?kind.orValue('SecretStore') == old.?kind.orValue('SecretStore')))
          || oldParent.spec.?dataTo.orValue([]).exists(old, !parent.spec.?dataTo.orValue([]).exists(d,
            d.?match.orValue({}) == old.?match.orValue({}) && d.?remoteKey.orValue('') == old.?remoteKey.orValue('')
            && d.?rewrite.orValue([]) == old.?rewrite.orValue([]))))
      switch: spec.deletionPolicy
---
# A PushSecret also erases what it pushed when its source goes.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: external-secrets-push-source
spec:
  describes: { operator: External Secrets Operator, release: v2.9.0, checked: Read }
  parent:
    kinds: [Secret]
  rules:
    - name: pushed
      children:
        kinds: [PushSecret.external-secrets.io]
        where: object.spec.?deletionPolicy.orValue('') == 'Delete'
      match:
        - expression: object.spec.selector.?secret.?name.orValue('')
      action: Empty
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: external-secrets-stores
spec:
  describes: { operator: External Secrets Operator, release: v2.9.0, checked: Read }
  parent:
    kinds:
      [SecretStore.external-secrets.io, ClusterSecretStore.external-secrets.io, ClusterPushSecret.external-secrets.io]
  rules: []
