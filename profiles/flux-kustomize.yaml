# Deleting a Kustomization deletes the objects in its inventory that still have its labels (finalize in
# fluxcd/kustomize-controller).
# Not predicted: what it prunes after a change to another object, such as its source or what substituteFrom names.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: flux-kustomize
spec:
  describes: { operator: Flux kustomize-controller, release: v1.9.4, checked: Read }
  parent:
    kinds: [Kustomization.kustomize.toolkit.fluxcd.io]
  rules:
    - name: inventory
      children: &applied
        selector:
          matchExpressions:
            - { key: kustomize.toolkit.fluxcd.io/name, operator: Exists }
        # Flux takes each of these from a label or an annotation.
        where: >-
          ![object.metadata.labels, object.metadata.?annotations.orValue({})].exists(m,
            m[?'kustomize.toolkit.fluxcd.io/prune'].orValue('') == 'disabled'
            || m[?'kustomize.toolkit.fluxcd.io/reconcile'].orValue('') == 'disabled'
            || m[?'kustomize.toolkit.fluxcd.io/ssa'].orValue('') == 'Ignore')
      match: &labels
        - label: { key: kustomize.toolkit.fluxcd.io/name, namespaceKey: kustomize.toolkit.fluxcd.io/namespace }
      crossNamespace: true
      # An entry's id is namespace_name_group_kind, with two underscores for a colon in the name.
      when: >-
        !parent.spec.?suspend.orValue(false)
        && (parent.spec.?deletionPolicy.orValue('MirrorPrune') == 'MirrorPrune'
          ? parent.spec.prune : parent.spec.deletionPolicy != 'Orphan')
        && cel.bind(start, child.metadata.?namespace.orValue('') + '_' + child.metadata.name.split(':')[0] + '_',
          parent.status.inventory.entries.exists(e, e.id.startsWith(start) && e.id.endsWith('_' + child.kind)))
      switch: spec.deletionPolicy, prune, suspend or status.inventory
      remedy: Set spec.deletionPolicy to Orphan first.
    - name: remote-inventory
      outside: what it applied to another cluster
      when: >-
        has(parent.spec.kubeConfig) && !parent.spec.?suspend.orValue(false)
        && (parent.spec.?deletionPolicy.orValue('MirrorPrune') == 'MirrorPrune'
          ? parent.spec.prune : parent.spec.deletionPolicy != 'Orphan')
      switch: spec.kubeConfig, deletionPolicy, prune or suspend
    - name: other-source
      trigger: Edit
      children: *applied
      match: *labels
      crossNamespace: true
      when: >-
        parent.spec.prune && !parent.spec.?suspend.orValue(false)
        && cel.bind(builds, [oldParent.spec, parent.spec].map(s, [s.sourceRef.kind, s.sourceRef.name,
          s.sourceRef.?namespace.orValue(''), s.?path.orValue(''), s.?targetNamespace.orValue(''),
          s.?namePrefix.orValue(''), s.?nameSuffix.orValue('')]), builds[0] != builds[1])
      switch: spec.prune
      uncertain: Flux prunes it unless the new source, path and names still give it
    - name: other-build
      trigger: Edit
      children: *applied
      match: *labels
      crossNamespace: true
      onlyWithData: true
      when: >-
        parent.spec.prune && !parent.spec.?suspend.orValue(false)
        && cel.bind(inputs, [oldParent.spec, parent.spec].map(s, [
          s.?patches.orValue([]), s.?components.orValue([]), s.?postBuild.?substitute.orValue({}),
          s.?postBuild.?substituteFrom.orValue([]).map(one, one.name)]), inputs[0] != inputs[1])
      switch: spec.prune
      uncertain: Flux prunes it unless the new patches, components and variables still give it
      remedy: 'Annotate it with kustomize.toolkit.fluxcd.io/prune: disabled first.'
