# Symptom: Argo CD does not show the copies that Reflector makes of a Secret or ConfigMap, and lists them as orphans.
# Policy: guards them and shows them at the top level of their source's Application. A mirror that you declare yourself is
#   left alone. Copies have no tracking label, so under label tracking there is nothing to do.
# Read: Reflector 10.0.63.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: reflector
spec:
  parent:
    kinds: [Secret, ConfigMap]
    where: object.metadata.?annotations[?'reflector.v1.k8s.emberstack.com/reflection-allowed'].orValue('').matches('^(?i)true$')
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
          object.metadata.?annotations[?'reflector.v1.k8s.emberstack.com/reflects'].orValue('').matches('^[^/]+/[^/]+$')
          && object.metadata.annotations[?'reflector.v1.k8s.emberstack.com/auto-reflects'].orValue('') != 'False'
      match:
        - expression: >-
            {'kind': object.kind,
             'namespace': object.metadata.annotations['reflector.v1.k8s.emberstack.com/reflects'].split('/')[0],
             'name': object.metadata.annotations['reflector.v1.k8s.emberstack.com/reflects'].split('/')[1]}
      link: Tracking
      crossNamespace: true
      recreated: Expected
