# Symptom: Argo CD shows an Object of Crossplane's provider-kubernetes with nothing under it, and lists what the Object
#   creates as an orphan.
# Policy: draws it under the Object, and leaves deleting it to Crossplane. A PVC or Secret is guarded and shown at the top
#   level. An Object that only observes, or that is for another cluster, gets no child. Add the other kinds that your
#   Objects create.
#   Argo CD draws children under a cluster-scoped Object only from 3.3. An older one then shows them nowhere, not even as
#   orphans, so there change `link: Owner` to `Tracking`.
# Read: provider-kubernetes 1.2.1.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: provider-kubernetes
spec:
  parent:
    kinds: [Object.kubernetes.crossplane.io, Object.kubernetes.m.crossplane.io]
    where: object.?spec.?managementPolicies.orValue(['*']).exists(action, action in ['*', 'Create'])
  rules:
    # Data gets no owner, which would have it deleted when it is restored from YAML into another cluster.
    - name: volumes
      children:
        kinds: [PersistentVolumeClaim, Secret]
      match:
        &manifest # The manifest in the spec may be for another cluster. The one in the status has the UID of the real object.
        - parentField:
            expression: >-
              !object.?status.?atProvider.?manifest.?metadata.?uid.hasValue() ? [] : [{
                'name': object.status.atProvider.manifest.metadata.name,
                'namespace': object.status.atProvider.manifest.metadata.?namespace.orValue(''),
                'uid': object.status.atProvider.manifest.metadata.uid
              }]
        # Until there is a status, the field manager of server-side apply names the Object.
        - expression: >-
            cel.bind(managers,
              object.metadata.?managedFields.orValue([]).map(entry, entry.?manager.orValue(''))
                .filter(manager, manager.startsWith('provider-kubernetes/')),
              size(managers) == 1 ? managers[0].split('/')[1] : '')
      link: Tracking

    - name: objects
      children:
        kinds:
          - Deployment.apps
          - StatefulSet.apps
          - DaemonSet.apps
          - CronJob.batch
          - Service
          - ServiceAccount
          - ConfigMap
          - Ingress.networking.k8s.io
          - NetworkPolicy.networking.k8s.io
          - PodDisruptionBudget.policy
          - HorizontalPodAutoscaler.autoscaling
          - Role.rbac.authorization.k8s.io
          - RoleBinding.rbac.authorization.k8s.io
          - ClusterRole.rbac.authorization.k8s.io
          - ClusterRoleBinding.rbac.authorization.k8s.io
        # A cluster-scoped child needs a condition. These are Kubernetes' own roles.
        where: "!object.metadata.name.startsWith('system:')"
      match: *manifest
      link: Owner
