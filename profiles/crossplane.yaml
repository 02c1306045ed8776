# A claim deletes its composite, which owns the composed resources. Pausing a claim or a Usage only delays that.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: crossplane
spec:
  describes: { operator: Crossplane, release: v1.20.11, checked: Run }
  parent: { categories: [claim] }
  rules:
    - name: composite
      children: { categories: [composite] }
      match:
        - parentField: { path: spec.resourceRef }
        - claimRef: {}
      remedy: Keep the claim. No guard on the composite stops this.
    - name: another-composition
      trigger: Edit
      outside: composed resources
      when: >-
        cel.bind(was, oldParent.?spec.?compositionRef.?name.orValue(''),
          was != '' && was != parent.?spec.?compositionRef.?name.orValue(was))
      uncertain: those go that the other Composition does not give
---
# A composite's finalizer deletes nothing. Crossplane 2 has its own fields under spec.crossplane.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: crossplane-composites
spec:
  describes: { operator: Crossplane, release: v1.20.11, checked: Read }
  parent: { categories: [composite] }
  rules:
    - name: another-composition
      trigger: Edit
      outside: composed resources
      when: >-
        cel.bind(was, oldParent.?spec.?compositionRef.?name.orValue(oldParent.?spec.?crossplane.?compositionRef.?name.orValue('')),
          was != '' && was != parent.?spec.?compositionRef.?name.orValue(parent.?spec.?crossplane.?compositionRef.?name.orValue(was)))
      uncertain: those go that the other Composition does not give
---
# This is how crossplane-runtime, on which providers are built, decides. An explicit Delete overrides Orphan.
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
---
# The finalizers delete every claim and composite, and then the CRDs, even if those no longer have the XRD as an owner.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: crossplane-definitions
spec:
  describes: { operator: Crossplane, release: v1.20.11, checked: Run }
  parent: { kinds: [CompositeResourceDefinition.apiextensions.crossplane.io] }
  rules:
    - name: instances
      everyInstanceOf: >-
        [parent.spec.names.kind, parent.spec.?claimNames.?kind.orValue(parent.spec.names.kind)]
          .map(kind, kind + '.' + parent.spec.group)
---
# Deleting a Composition leaves its composites. An edit deletes each composed resource that it no longer gives. The names
# in `resources` tell whether there is one, also in a step's input. What any other function gives cannot be read.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: crossplane-compositions
spec:
  describes: { operator: Crossplane, release: v1.20.11, checked: Run }
  parent: { kinds: [Composition.apiextensions.crossplane.io] }
  rules:
    - name: dropped-resources
      trigger: Edit
      children: { categories: [composite] }
      match:
        - claimRef: { path: spec.compositionRef }
        - claimRef: { path: spec.crossplane.compositionRef }
      action: Empty
      when: >-
        child.spec.?compositionUpdatePolicy.orValue(child.spec.?crossplane.?compositionUpdatePolicy.orValue('')) != 'Manual'
        && cel.bind(steps, parent.spec.?pipeline.orValue([]), cel.bind(were, oldParent.spec.?pipeline.orValue([]),
          size(steps) != size(were)
          || oldParent.spec.?resources.orValue([]).exists(r,
            has(r.name) && !parent.spec.?resources.orValue([]).exists(n, n.?name.orValue('') == r.name))
          || were.exists(was, cel.bind(same, steps.filter(s, s.step == was.step && s.functionRef == was.functionRef),
            size(same) == 0 || same[0].?input.orValue({}) != was.?input.orValue({})
            && (!was.?input.?apiVersion.orValue('').startsWith('pt.fn.crossplane.io/')
              || was.input.resources.exists(r, !same[0].?input.?resources.orValue([]).exists(n, n.name == r.name)))))))
      uncertain: it loses each composed resource that the Composition no longer gives
      remedy: Set the composite's compositionUpdatePolicy to Manual first.
---
# A package owns its revisions and their CRDs or XRDs, so garbage collection takes every managed resource with a Provider.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: crossplane-packages
spec:
  describes: { operator: Crossplane, release: v1.20.11, checked: Read }
  parent: { kinds: ['*.pkg.crossplane.io', CompositionRevision.apiextensions.crossplane.io] }
  rules: []
