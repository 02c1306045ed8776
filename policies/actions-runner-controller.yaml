# Symptom: a scale set's listener, and the listener's Role and RoleBinding, get its labels but no owner. Argo CD does not
#   show them, or under label tracking prunes them again and again.
# Policy: draws the Role and RoleBinding under the scale set, and shows the listener at the top level. After 0.14.2 the
#   controller replaces a listener that gains an annotation, so with a later or unknown one it is only hidden from pruning.
# Read: Actions Runner Controller 0.14.2, and the commits after it.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: actions-runner-controller
spec:
  parent:
    kinds: [AutoscalingRunnerSet.actions.github.com]
  rules:
    - name: roles
      children:
        kinds: [Role.rbac.authorization.k8s.io, RoleBinding.rbac.authorization.k8s.io]
        selector:
          matchExpressions:
            - { key: actions.github.com/scale-set-name, operator: Exists }
        # The chart's own roles have the same label.
        where: object.metadata.name.endsWith('-listener')
      match:
        - label: { key: actions.github.com/scale-set-name }
      link: Owner
      recreated: Expected

    - name: listeners-up-to-0-14-2
      children:
        kinds: [AutoscalingListener.actions.github.com]
      unless:
        kinds: [Deployment.apps]
        where: >-
          (object.metadata.?labels[?'app.kubernetes.io/part-of'].orValue('') == 'gha-rs-controller'
            || object.spec.template.spec.containers.exists(c, c.?image.orValue('').contains('gha-runner-scale-set-controller')))
          && !object.spec.template.spec.containers.exists(c,
            c.?image.orValue('').matches('controller:0[.](([0-9]|1[0-3])[.][0-9]+|14[.][0-2])(@.*)?$'))
      match:
        - label: { key: actions.github.com/scale-set-name, namespaceKey: actions.github.com/scale-set-namespace }
      link: Tracking
      crossNamespace: true
      recreated: Expected

    - name: listeners
      children:
        kinds: [AutoscalingListener.actions.github.com]
      link: Protect
      recreated: Expected
