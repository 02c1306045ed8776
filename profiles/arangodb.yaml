# An ArangoDeployment owns its claims. A count that leaves the manifest keeps its value.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: arangodb
spec:
  describes: { operator: kube-arangodb, release: 1.4.4, checked: Read }
  parent:
    kinds: [ArangoDeployment.database.arangodb.com]
  rules:
    - name: scale-down
      trigger: Edit
      children:
        kinds: [PersistentVolumeClaim]
        selector: { matchLabels: { role: dbserver } }
      match:
        - label: { key: arango_deployment }
      when: cel.bind(n, oldParent.spec.?dbservers.?count.orValue(3), int(parent.spec.?dbservers.?count.orValue(n)) < int(n))
      uncertain: it chooses the servers that leave, and drains them first
---
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: arangodb-backups
spec:
  describes: { operator: kube-arangodb, release: 1.4.4, checked: Read }
  parent:
    kinds: [ArangoBackup.backup.arangodb.com]
  rules:
    - name: stored
      outside: the backup on the servers
