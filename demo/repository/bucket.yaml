# A Crossplane claim.
apiVersion: storage.example.org/v1
kind: Bucket
metadata:
  name: invoices
spec:
  region: eu-west-1
