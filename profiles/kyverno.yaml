# Kyverno deletes what a synchronized rule generated when the policy or the rule goes (createURForDownstreamDeletion in
# kyverno/kyverno). 1.18.2 spares clones, which this profile lists all the same.
# Not predicted: that a synchronized object also goes with its trigger.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: kyverno
spec:
  describes: { operator: Kyverno, release: v1.19.0, checked: Read }
  parent:
    kinds: [ClusterPolicy.kyverno.io, Policy.kyverno.io]
    where: object.spec.?rules.orValue([]).exists(r, has(r.generate))
  rules:
    - name: generated
      children: &generated
        selector:
          matchExpressions:
            - { key: generate.kyverno.io/rule-name, operator: Exists }
      match: &policy
        - expression: >-
            cel.bind(ns, object.metadata.labels[?'generate.kyverno.io/policy-namespace'].orValue(''), {
              'kind': ns == '' ? 'ClusterPolicy' : 'Policy', 'namespace': ns,
              'name': object.metadata.labels[?'generate.kyverno.io/policy-name'].orValue('')})
      crossNamespace: true
      when: >-
        parent.spec.rules.exists(r, r.name == child.metadata.labels['generate.kyverno.io/rule-name']
          && r.?generate.?synchronize.orValue(false) && !r.generate.?orphanDownstreamOnPolicyDelete.orValue(false))
      switch: &switch the rule's synchronize or orphanDownstreamOnPolicyDelete
      remedy: &remedy Set orphanDownstreamOnPolicyDelete to true on the rule first.
    - name: removed-rule
      trigger: Edit
      children: *generated
      match: *policy
      crossNamespace: true
      when: >-
        oldParent.spec.rules.exists(r, r.name == child.metadata.labels['generate.kyverno.io/rule-name']
          && r.?generate.?synchronize.orValue(false) && !r.generate.?orphanDownstreamOnPolicyDelete.orValue(false)
          && !parent.spec.?rules.orValue([]).exists(kept, kept.name == r.name))
      switch: *switch
      remedy: *remedy
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: kyverno-generating-policies
spec:
  describes: { operator: Kyverno, release: v1.19.0, checked: Read }
  parent:
    kinds: [GeneratingPolicy.policies.kyverno.io, NamespacedGeneratingPolicy.policies.kyverno.io]
  rules:
    - name: generated
      children:
        selector:
          matchExpressions:
            - { key: generate.kyverno.io/policy-name, operator: Exists }
            - { key: generate.kyverno.io/rule-name, operator: DoesNotExist }
      match:
        - label: { key: generate.kyverno.io/policy-name }
      when: >-
        parent.spec.?evaluation.?synchronize.?enabled.orValue(false)
        && !parent.spec.evaluation.?orphanDownstreamOnPolicyDelete.?enabled.orValue(false)
      switch: spec.evaluation
---
# A clone has its source's kind and UID, and may have any name.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: kyverno-clone-sources
spec:
  describes: { operator: Kyverno, release: v1.19.0, checked: Read }
  parent:
    kinds: [Secret, ConfigMap]
    selector:
      matchExpressions:
        - { key: generate.kyverno.io/clone-source, operator: Exists }
  rules:
    - name: clones
      children:
        kinds: [Secret, ConfigMap]
        selector:
          matchExpressions:
            - { key: generate.kyverno.io/source-uid, operator: Exists }
      crossNamespace: true
      when: child.metadata.labels['generate.kyverno.io/source-uid'] == parent.metadata.uid
      switch: generate.kyverno.io/source-uid
      uncertain: Kyverno deletes it if the rule that cloned it synchronizes
