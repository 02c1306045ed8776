# Symptom: a Kafka's PVCs have no owner, so Argo CD does not show them. Under label tracking it prunes them, if the
#   Application has the Kafka's name or its label was copied.
# Policy: guards them and shows them at the top level. Without server-side apply (the default from 0.51) the operator
#   strips foreign annotations, so the policy is off: put the guards in `template.persistentVolumeClaim` instead.
#   From 0.48, the gate +ServerSideApplyPhase1 turns it on. An image of unknown version counts as new enough.
# Read: Strimzi 0.47.0 to 1.2.0.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: strimzi
spec:
  parent:
    kinds: [Kafka.kafka.strimzi.io]
  rules:
    - name: volumes
      children:
        kinds: [PersistentVolumeClaim]
        selector:
          matchLabels: { strimzi.io/kind: Kafka }
      # An operator whose feature gate is off, by choice or by its version's default.
      unless:
        kinds: [Deployment.apps]
        where: >-
          object.spec.template.spec.containers.exists(c,
            c.?env.orValue([]).exists(e, e.?value.orValue('').contains('-ServerSideApplyPhase1'))
            || c.?image.orValue('').matches('strimzi[/-]operator:0[.]([0-9]|[1-4][0-9]|50)[.]')
              && !c.?env.orValue([]).exists(e, e.?value.orValue('').contains('+ServerSideApplyPhase1')))
      match:
        - label: { key: strimzi.io/cluster }
      link: Tracking
