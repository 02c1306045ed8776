# Deleting a Cluster deletes the machines that it owns, and then its control plane and infrastructure (reconcileDelete in
# kubernetes-sigs/cluster-api). Pausing it only delays that.
apiVersion: kinship.dev/v1alpha1
kind: DeletionProfile
metadata:
  name: cluster-api
spec:
  describes: { operator: Cluster API, release: v1.14.0, checked: Read }
  parent:
    kinds: [Cluster.cluster.x-k8s.io]
  rules:
    - name: cluster
      outside: the workload cluster and all that runs in it
    - name: providers
      children: { kinds: ['*.controlplane.cluster.x-k8s.io', '*.infrastructure.cluster.x-k8s.io'] }
      match:
        - parentField: { path: spec.controlPlaneRef }
        - parentField: { path: spec.infrastructureRef }
