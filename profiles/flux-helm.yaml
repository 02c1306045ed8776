# Deleting a HelmRelease uninstalls its release (reconcileDelete in fluxcd/helm-controller), and so does an edit that
# changes where the release is installed (ReleaseTargetChanged).
# Not predicted: Helm's own records of the release, and what is rendered anew after a change to another object, such as
# the ConfigMap of valuesFrom or the source of the chart.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: flux-helm
spec:
  describes: { operator: Flux helm-controller, release: v1.6.3, checked: Read }
  parent:
    kinds: [HelmRelease.helm.toolkit.fluxcd.io]
  rules:
    - name: release
      children: &release
        selector:
          matchExpressions:
            - { key: helm.toolkit.fluxcd.io/name, operator: Exists }
        # The chart's crds/ folder gets the label too, but is not part of the release.
        where: object.metadata.?annotations[?'meta.helm.sh/release-name'].hasValue()
      match: &labels
        - label: { key: helm.toolkit.fluxcd.io/name, namespaceKey: helm.toolkit.fluxcd.io/namespace }
      crossNamespace: true
      when: >-
        !parent.spec.?suspend.orValue(false)
        && child.metadata.annotations[?'helm.sh/resource-policy'].orValue('') != 'keep'
      switch: spec.suspend or helm.sh/resource-policy
      remedy: &keep 'Have the chart annotate it with helm.sh/resource-policy: keep first.'
    - name: remote-release
      outside: its release in another cluster
      when: has(parent.spec.kubeConfig) && !parent.spec.?suspend.orValue(false)
      switch: spec.kubeConfig or spec.suspend
    - name: moved-release
      trigger: Edit
      children: *release
      match: *labels
      crossNamespace: true
      when: >-
        !parent.spec.?suspend.orValue(false)
        && child.metadata.annotations[?'helm.sh/resource-policy'].orValue('') != 'keep'
        && cel.bind(targets, [oldParent.spec, parent.spec].map(s, [
          s.?releaseName.orValue((has(s.targetNamespace) ? s.targetNamespace + '-' : '') + oldParent.metadata.name),
          s.?targetNamespace.orValue(oldParent.metadata.namespace),
          s.?storageNamespace.orValue(oldParent.metadata.namespace)]), targets[0] != targets[1])
      switch: spec.releaseName, targetNamespace or storageNamespace
      remedy: *keep
    - name: moved-remote-release
      trigger: Edit
      outside: its release in another cluster
      when: >-
        has(parent.spec.kubeConfig) && cel.bind(targets, [oldParent.spec, parent.spec].map(s, [
          s.?releaseName.orValue(''), s.?targetNamespace.orValue(''), s.?storageNamespace.orValue(''),
          s.?chart.?spec.?chart.orValue(s.?chartRef.?name.orValue(''))]), targets[0] != targets[1])
      uncertain: Flux uninstalls the release if its name, its namespaces or its chart's name change
    # The name that counts is the one inside the chart, which a path or a chartRef does not show.
    - name: other-chart
      trigger: Edit
      children: *release
      match: *labels
      crossNamespace: true
      when: >-
        !parent.spec.?suspend.orValue(false)
        && child.metadata.annotations[?'helm.sh/resource-policy'].orValue('') != 'keep'
        && parent.spec.?upgrade.?chartNameChangeStrategy.orValue('') != 'InPlaceUpdate'
        && cel.bind(charts, [oldParent.spec, parent.spec].map(s,
          s.?chart.?spec.?chart.orValue(s.?chartRef.?name.orValue(''))), charts[0] != charts[1])
      switch: spec.chart or spec.chartRef
      uncertain: Flux uninstalls the release if the new chart has another name
      remedy: Set spec.upgrade.chartNameChangeStrategy to InPlaceUpdate.
    - name: upgrade
      trigger: Edit
      children: *release
      match: *labels
      crossNamespace: true
      onlyWithData: true
      when: >-
        !parent.spec.?suspend.orValue(false)
        && child.metadata.annotations[?'helm.sh/resource-policy'].orValue('') != 'keep'
        && cel.bind(inputs, [oldParent.spec, parent.spec].map(s, [
          s.?values.orValue({}), s.?valuesFrom.orValue([]), s.?postRenderers.orValue([]),
          s.?chart.?spec.?version.orValue('*'), s.?chart.?spec.?valuesFiles.orValue([]),
          s.?chart.?spec.?chart.orValue(s.?chartRef.?name.orValue(''))]), inputs[0] != inputs[1])
      switch: spec.values or spec.chart
      uncertain: Helm deletes it unless the new chart and values still give it
      remedy: *keep
