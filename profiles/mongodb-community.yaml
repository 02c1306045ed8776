# A MongoDBCommunity has no finalizer, and its claims stay.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: mongodb-community
spec:
  describes: { operator: MongoDB Controllers, release: 1.10.0, checked: Read }
  parent:
    kinds: [MongoDBCommunity.mongodbcommunity.mongodb.com]
  rules: []
