# Calico's controllers set no finalizer on a network policy or a network set (projectcalico/calico, kube-controllers).
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: calico
spec:
  describes: { operator: Calico, release: v3.32.1, checked: Read }
  parent:
    kinds: ['*.projectcalico.org', '*.crd.projectcalico.org']
    where: "!has(object.metadata.finalizers) && ['NetworkPolicy', 'NetworkSet'].exists(end, object.kind.endsWith(end))"
  rules: []
