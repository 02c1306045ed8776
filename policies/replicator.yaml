# Symptom: a pushed copy of a Secret or ConfigMap has its source's labels, so under label tracking Argo CD prunes it.
#   Otherwise it is not shown.
# Policy: guards the copies and shows them at the top level of their source's Application. A copy does not say where it
#   came from, so the source is the one object of that name that pushes copies; of two, neither is chosen.
# Read: kubernetes-replicator 2.12.4.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: replicator
spec:
  parent:
    kinds: [Secret, ConfigMap]
    where: >-
      object.metadata.?annotations[?'replicator.v1.mittwald.de/replicate-to'].hasValue()
      || object.metadata.?annotations[?'replicator.v1.mittwald.de/replicate-to-matching'].hasValue()
  ancestorKinds:
    [
      Certificate.cert-manager.io,
      ExternalSecret.external-secrets.io,
      SealedSecret.bitnami.com,
      ClusterExternalSecret.external-secrets.io,
      Ingress.networking.k8s.io,
      Gateway.gateway.networking.k8s.io,
      ListenerSet.gateway.networking.k8s.io,
    ]
  rules:
    - name: copies
      children:
        kinds: [Secret, ConfigMap]
        where: >-
          object.metadata.?annotations[?'replicator.v1.mittwald.de/replicated-from-version'].hasValue()
          && !object.metadata.annotations[?'replicator.v1.mittwald.de/replicate-from'].hasValue()
      match:
        - expression: "{'kind': object.kind, 'namespace': '*', 'name': object.metadata.name}"
      link: Tracking
      crossNamespace: true
      recreated: Expected
