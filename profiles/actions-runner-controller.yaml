# Read in actions/actions-runner-controller, controllers/actions.github.com. A runner set owns its runners, but not its
# listener. It also removes its scale set from GitHub, which is no loss of data: the same manifest registers it again.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: actions-runner-controller
spec:
  describes: { operator: Actions Runner Controller, release: 0.14.2, checked: Read }
  parent:
    kinds: [AutoscalingRunnerSet.actions.github.com]
  rules:
    - name: listener
      children: { kinds: [AutoscalingListener.actions.github.com] }
      match:
        - label: { key: actions.github.com/scale-set-name, namespaceKey: actions.github.com/scale-set-namespace }
      crossNamespace: true
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: actions-runner-controller-listeners
spec:
  describes: { operator: Actions Runner Controller, release: 0.14.2, checked: Read }
  parent:
    kinds: [AutoscalingListener.actions.github.com]
  rules:
    - name: roles
      children: { kinds: [Role.rbac.authorization.k8s.io, RoleBinding.rbac.authorization.k8s.io] }
      match:
        - parentField:
            expression: "{'name': object.metadata.name, 'namespace': object.spec.autoscalingRunnerSetNamespace}"
      crossNamespace: true
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: actions-runner-controller-runners
spec:
  describes: { operator: Actions Runner Controller, release: 0.14.2, checked: Read }
  parent:
    kinds: [EphemeralRunner.actions.github.com, EphemeralRunnerSet.actions.github.com]
  rules:
    - name: job-containers
      children: { kinds: [Pod, Secret] }
      match:
        - label: { key: runner-pod }
