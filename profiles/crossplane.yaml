# A claim deletes its composite, which owns the composed resources. A managed resource deletes what it stands for.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: crossplane
spec:
  describes: { operator: Crossplane, release: v1.20.11, checked: Read }
  parent: { categories: [claim] }
  rules:
    - name: composite
      children: { categories: [composite] }
      match:
        - parentField: { path: spec.resourceRef }
        - claimRef: {}
      remedy: Keep the claim. No guard on the composite stops this.
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: crossplane-composites
spec:
  describes: { operator: Crossplane, release: v1.20.11, checked: Read }
  parent: { categories: [composite] }
  rules: []
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: crossplane-managed
spec:
  describes: { operator: Crossplane, release: v1.20.11, checked: Read }
  parent: { categories: [managed] }
  rules:
    - name: external-resource
      outside: the external resource that it manages
      when: >-
        cel.bind(policies, parent.?spec.?managementPolicies.orValue(['*']), 'Delete' in policies
          || '*' in policies && parent.?spec.?deletionPolicy.orValue('Delete') != 'Orphan')
      switch: spec.deletionPolicy and spec.managementPolicies
      remedy: Set spec.deletionPolicy to Orphan first, or take Delete out of spec.managementPolicies.
