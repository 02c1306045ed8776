# Symptom: a clone has its source's labels and annotations, so Argo CD prunes it, or deletes it with the source's
#   Application. Other generated objects are not shown at all.
# Policy: guards them, and shows them at the top level: a clone beside its source, any other beside the Kyverno policy.
#   With `synchronize` Kyverno undoes every foreign change, so such a policy is left alone until it sets `useServerSideApply`.
#   Add the other kinds that you generate.
# Read: Kyverno 1.19.0.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: kyverno
spec:
  parent:
    kinds: [ClusterPolicy.kyverno.io, Policy.kyverno.io]
    where: >-
      object.?spec.?useServerSideApply.orValue(false)
      || !object.?spec.?rules.orValue([]).exists(rule, rule.?generate.?synchronize.orValue(false))
  rules:
    - name: generated
      children:
        kinds: [Secret, ConfigMap, NetworkPolicy.networking.k8s.io, ResourceQuota, LimitRange]
        selector:
          matchExpressions:
            # A GeneratingPolicy, which is not covered, sets no rule name.
            - { key: generate.kyverno.io/rule-name, operator: Exists }
      match:
        - label: { key: generate.kyverno.io/policy-name }
      link: Tracking
      unselectedParent: Ignore
      recreated: Expected
