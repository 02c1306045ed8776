# Symptom: Argo CD shows a Release of Crossplane's provider-helm with nothing under it. Under label tracking it prunes the
#   release's objects if the release has the Application's name, which most charts put in `app.kubernetes.io/instance`.
# Policy: draws them under the Release, and leaves deleting them to Helm. PVCs and Secrets are guarded and shown at the top
#   level. Helm records only the release's name, so the Release must have that name too, as it does unless you set an
#   external name. Do not give one Release's name to another as its external name. Add the other kinds that your charts create.
#   Argo CD draws children under a cluster-scoped Release only from 3.3. An older one then shows them nowhere, not even as
#   orphans, so there change `link: Owner` to `Tracking`.
# Read: provider-helm 1.4.0.
apiVersion: kinship.dev/v1alpha1
kind: LinkagePolicy
metadata:
  name: provider-helm
spec:
  parent:
    kinds: [Release.helm.crossplane.io, Release.helm.m.crossplane.io]
    where: >-
      object.metadata.?annotations[?'crossplane.io/external-name'].orValue(object.metadata.name) == object.metadata.name
  rules:
    # Data gets no owner, which would have it deleted when it is restored from YAML into another cluster.
    - name: volumes
      children:
        kinds: [PersistentVolumeClaim, Secret]
        selector: &helm
          matchLabels: { app.kubernetes.io/managed-by: Helm }
        # Not a release of the same name that something else installed, while the Release is for another cluster.
        where: &provider >-
          object.metadata.?managedFields.orValue([]).exists(entry,
            entry.?manager.orValue('').matches('helm-provider|^provider-helm'))
      match: &release
        - annotation: { key: meta.helm.sh/release-name, namespaceKey: meta.helm.sh/release-namespace }
      link: Tracking
      crossNamespace: true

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
        selector: *helm
        where: *provider
      match: *release
      link: Owner
      crossNamespace: true
