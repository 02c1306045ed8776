# Deleting an instance deletes the resources of its graph, but no external reference (reconcileDeletion in
# kubernetes-sigs/kro). For instances in a group of your own, copy the first profile and name that group.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: kro
spec:
  describes: { operator: kro, release: v0.9.3, checked: Read }
  parent:
    kinds: ['*.kro.run']
    where: object.kind != 'ResourceGraphDefinition'
  rules:
    - name: resources
      children: &resources
        selector:
          matchLabels: { kro.run/instance-group: kro.run }
      match: &labels
        - label:
            { key: kro.run/instance-name, namespaceKey: kro.run/instance-namespace, kindKey: kro.run/instance-kind }
      crossNamespace: true
    - name: other-graph
      trigger: Edit
      children: *resources
      match: *labels
      crossNamespace: true
      onlyWithData: true
      when: oldParent.?spec.orValue({}) != parent.?spec.orValue({})
      uncertain: kro prunes it if includeWhen, forEach or a computed name no longer gives it
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: kro-definitions
spec:
  describes: { operator: kro, release: v0.9.3, checked: Read }
  parent:
    kinds: [ResourceGraphDefinition.kro.run]
  lookups:
    - name: operator
      from:
        kinds: [Deployment.apps]
        selector:
          matchLabels: { app.kubernetes.io/part-of: kro }
  rules:
    - name: instances
      everyInstanceOf: parent.spec.schema.kind + '.' + parent.spec.schema.?group.orValue('kro.run')
      when: >-
        lookups.operator.spec.template.spec.containers.exists(c,
          c.?args.orValue([]).exists(a, a in ['--allow-crd-deletion', '--allow-crd-deletion=true']))
      switch: kro's flag --allow-crd-deletion
    - name: dropped-resources
      trigger: Edit
      children:
        selector:
          matchExpressions:
            - { key: kro.run/node-id, operator: Exists }
      crossNamespace: true
      when: >-
        child.metadata.labels[?'kro.run/instance-kind'].orValue('') == oldParent.spec.schema.kind
        && child.metadata.labels[?'kro.run/instance-group'].orValue('') == oldParent.spec.schema.?group.orValue('kro.run')
        && !parent.spec.?resources.orValue([]).exists(r, r.id == child.metadata.labels['kro.run/node-id'])
      switch: spec.resources
