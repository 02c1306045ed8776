# Only the specification was read (kubernetes-sigs/gateway-api), whose one finalizer holds a GatewayClass that is in use.
# What goes with a Gateway, or with an object that has another finalizer, depends on the implementation.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: gateway-api
spec:
  describes: { operator: Gateway API, release: v1.6.1, checked: Read }
  parent:
    kinds: ['*.gateway.networking.k8s.io']
    where: >-
      object.kind != 'Gateway'
      && object.metadata.?finalizers.orValue([]).all(f, f == 'gateway-exists-finalizer.gateway.networking.k8s.io')
  rules: []
