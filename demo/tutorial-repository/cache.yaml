# The custom resource of an imaginary operator, for which docs/tutorial.md makes a policy.
apiVersion: example.com/v1
kind: Cache
metadata:
  name: sessions
spec:
  size: 1Gi
