apiVersion: acid.zalan.do/v1
kind: postgresql
metadata:
  name: orders
spec:
  teamId: shop
  numberOfInstances: 2
  postgresql:
    version: '16'
  volume:
    size: 1Gi
