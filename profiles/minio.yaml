# Claims stay. But a pool that leaves the spec is stopped, whether or not it was drained.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: minio
spec:
  describes: { operator: MinIO operator, release: v7.1.1, checked: Read }
  parent:
    kinds: [Tenant.minio.min.io]
  rules:
    - name: removed-pool
      trigger: Edit
      outside: access to the objects in the pool that leaves
      when: oldParent.spec.pools.exists(o, !parent.spec.pools.exists(p, p.name == o.name))
      uncertain: the pool may not have been decommissioned
